package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

// The origins that the engine itself tells apart. Policy can match any.
const (
	OriginSchedule = "schedule"
	OriginWebhook  = "webhook"
	OriginUndo     = "undo"
)

const maxKeyBytes = 256

// Start asks for a run of a workflow.
type Start struct {
	Workflow string
	// Draft, if set, is run in place of a configured workflow. Check it first.
	Draft *workflow.Definition
	Input json.RawMessage
	// Key, if set, makes the same request of the same person give the same run.
	Key        string
	By, Origin string
	// Also, if set, writes in the transaction that creates the run.
	Also func(tx *store.Tx, runID string) error

	kept    map[string]keptResult
	sources map[string]plan.Source
}

// Workflows lists the workflows by name.
func (e *Engine) Workflows() []*workflow.Definition { return sortedValues(e.setup.Load().workflows) }

// Workflow returns one workflow.
func (e *Engine) Workflow(name string) (*workflow.Definition, error) {
	s := e.setup.Load()
	if d := s.workflows[name]; d != nil {
		return d, nil
	}
	return nil, Refuse(ErrNotFound, "there is no workflow %q; %s", name, spec.Suggest(name, slices.Sorted(maps.Keys(s.workflows))))
}

// Catalogue is what a workflow can name today.
func (e *Engine) Catalogue() workflow.Catalogue {
	s := e.setup.Load()
	return workflow.Catalogue{Tools: maps.Clone(s.tools), Agents: maps.Clone(s.agents), Workflows: maps.Clone(s.workflows)}
}

// StartWorkflow returns a new run once it is stored. Input that does not fit is refused before a run exists.
func (e *Engine) StartWorkflow(ctx context.Context, start Start) (row store.Run, err error) {
	d := start.Draft
	if d == nil {
		if d, err = e.Workflow(start.Workflow); err != nil {
			return row, err
		}
	}
	if len(start.Key) > maxKeyBytes {
		return row, Refuse(ErrInvalid, "an idempotency key may have %d bytes, and this one has %d", maxKeyBytes, len(start.Key))
	}
	bundle, err := e.setup.Load().bundle(d)
	if err != nil {
		return row, err
	}
	run, err := e.draftWorkflow(bundle, d.Name, start.Input)
	if err != nil {
		return row, Refuse(ErrInvalid, "%v", err)
	}
	run.Owner, run.Origin, run.Definition.Kept, run.Definition.Draft = start.By, start.Origin, start.kept, start.Draft != nil
	run.Definition.InputSources = start.sources
	if start.Key == "" && start.Also == nil {
		return e.launch(run, nil)
	}
	var claim store.Claim
	if start.Key != "" {
		claim = store.Claim{Key: digest("start", d.Name, start.By, start.Key), RunID: run.ID, Value: digest(string(run.Definition.Input))}
	}
	row, err = e.launch(run, func(tx *store.Tx) error {
		if start.Key != "" {
			if err := tx.InsertClaim(claim, ""); err != nil {
				return err
			}
		}
		if start.Also == nil {
			return nil
		}
		return start.Also(tx, run.ID)
	})
	if errors.Is(err, store.ErrClaimed) && start.Key != "" {
		return e.claimedRun(ctx, claim)
	}
	return row, err
}

func (e *Engine) claimedRun(ctx context.Context, wanted store.Claim) (store.Run, error) {
	held, err := e.db.Claim(ctx, wanted.Key)
	if err != nil {
		return store.Run{}, err
	}
	if held.Value != wanted.Value {
		return store.Run{}, Refuse(ErrConflict, "this idempotency key started the run %s with other input: use a new key", held.RunID)
	}
	return e.db.Run(ctx, held.RunID)
}

// draftWorkflow makes a run that is not yet stored.
func (e *Engine) draftWorkflow(bundle *Bundle, name string, input json.RawMessage) (*Run, error) {
	d := bundle.Workflows[name]
	input, err := workflow.CheckInput(d.Input, input)
	if err != nil {
		return nil, fmt.Errorf("the input does not fit the workflow %s: %w", name, err)
	}
	scope := &workflow.Scope{
		Arguments: workflow.Arguments{Input: input}, Step: func(string) workflow.Result { return workflow.Result{} },
		Call: func(function string, in workflow.Arguments) (json.RawMessage, error) {
			return e.callFunction(e.acting, name, function, in)
		},
	}
	if scope.State, err = evaluate(d.State, scope); err != nil {
		return nil, fmt.Errorf("the workflow %s cannot start: %w", name, err)
	}
	title, _ := evaluate(d.Title, scope) // a run does not fail for its title
	run := &Run{
		Run:        store.Run{ID: store.NewID(), Kind: KindWorkflow, Agent: name, Title: headline(cmp.Or(tool.Text(title), titleOf(d, input)), 2*maxTitle), CreatedAt: time.Now()},
		Definition: Definition{Bundle: bundle, Workflow: name, Input: input, Shared: scope.State},
	}
	return run, nil
}

func titleOf(d *workflow.Definition, input json.RawMessage) string {
	if d.Input == nil {
		return d.Name
	}
	return strings.TrimSuffix(d.Name+": "+d.Input.Tell(input), ": ")
}
