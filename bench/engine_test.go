package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/files"
	"signoff/agents/workflow"
	"signoff/e2e/rig"
	"signoff/store"
)

const fourSteps = "steps: [{id: a, tool: look}, {id: b, tool: look}, {id: c, tool: look}, {id: d, tool: act}]"

// note is what the files a, b and c hold, for the peers too.
var note = strings.Repeat("A line of a note.\n", 50)

func writeNotes(b *testing.B, folder string) string {
	for _, name := range []string{"a", "b", "c"} {
		check(b, os.WriteFile(filepath.Join(folder, name), []byte(note), 0o600))
	}
	return folder
}

var readA = rig.Calls(llmtest.Call("read_file", `{"path":"a"}`))

// embedded is an engine in this process.
type embedded struct {
	*agents.Engine
	db        *store.DB
	workspace string
	close     func()
}

// embed opens an engine on dir. It has the workflow "flow", an agent that reads a file at each message, the
// file tools, the given ones, and two that do nothing: look runs unasked, and act asks. A tool named mark is allowed.
func embed(b *testing.B, dir, yaml string, tools ...*tool.Tool) embedded {
	nothing := func(context.Context, struct{}) (bool, error) { return true, nil }
	flow, problems := workflow.Parse("flow.yaml", []byte(yaml))
	check(b, problems.Err())
	folder := writeNotes(b, b.TempDir())
	workspace, err := files.Open(folder)
	check(b, err)
	rules, err := policy.New([]policy.Rule{{Tool: "mark", Action: policy.Allow}})
	check(b, err)
	db, err := store.Open(b.Context(), dir)
	check(b, err)
	engine, err := agents.Open(b.Context(), db, agents.Setup{
		Tools:     append(append(tools, workspace.Tools()...), tool.Func("look", "", nothing, tool.ReadOnly()), tool.Func("act", "", nothing)),
		Workflows: []*workflow.Definition{flow}, Policy: rules,
		Servers: map[string]llm.Server{"test": llmtest.New(readA)}, Model: "test:scripted",
		Agents: []*spec.Agent{{Name: agents.DefaultAgent, Prompt: "Help.", Tools: []string{"read_file"}}},
	})
	check(b, err)
	e := embedded{engine, db, folder, sync.OnceFunc(func() {
		engine.Shutdown(context.Background())
		check(b, db.Close())
		check(b, workspace.Close())
	})}
	b.Cleanup(e.close)
	return e
}

func (e embedded) start(ctx context.Context) (store.Run, error) {
	return e.StartWorkflow(ctx, agents.Start{Workflow: "flow", By: store.Owner, Origin: agents.OriginGo})
}

// approveThrough runs the workflow, which must ask once and succeed.
func (e embedded) approveThrough(ctx context.Context) error {
	row, err := e.start(ctx)
	if err != nil {
		return err
	}
	result, err := agents.Resume[json.RawMessage](ctx, e.Engine, row.ID)
	if err != nil || !result.Waiting() {
		return fmt.Errorf("the run does not wait: %w", err)
	}
	if result, err = result.Decide(ctx, result.Open()[0], agents.Decision{Verdict: agents.Approve}); err != nil || result.Status != string(agents.Succeeded) {
		return fmt.Errorf("the run did not succeed: %w", err)
	}
	return nil
}

// turn sends a message, in a new thread if none is given. Its one tool call must succeed.
func (e embedded) turn(ctx context.Context, thread, text string) (threadID string, err error) {
	row, err := e.Send(ctx, agents.Request{ThreadID: thread, Text: text, By: store.Owner, Origin: agents.OriginGo})
	if err != nil {
		return "", err
	}
	run, err := e.Wait(ctx, row.ID)
	if err == nil && (run.Status != string(agents.Succeeded) || len(run.Steps) != 1 || run.Steps[0].Status != agents.Succeeded) {
		err = fmt.Errorf("the turn is %s with %d steps: %s", run.Status, len(run.Steps), run.Error)
	}
	return row.ThreadID, err
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for oneself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Three steps that do nothing, an approval and a fourth step.
func BenchmarkGoAPI(b *testing.B) {
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint(clients, "-at-once"), func(b *testing.B) {
			e := embed(b, b.TempDir(), fourSteps)
			load(b, clients, func() error { return e.approveThrough(b.Context()) })
		})
	}
}

// A turn with one tool call in a new thread, on a model in this process that answers at once.
func BenchmarkChatTurn(b *testing.B) {
	e := embed(b, b.TempDir(), fourSteps)
	load(b, 1, func() error {
		_, err := e.turn(b.Context(), "", "Read a")
		return err
	})
}
