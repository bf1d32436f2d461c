package agents

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/agents/workflow"
	"signoff/store"
)

// caller is what the gate needs of a run. It is a copy, and so safe outside the lock.
type caller struct {
	store.Run
	// agent is nil for a workflow's own step, which has node.
	agent    *spec.Agent
	node     *workflow.Step
	askReads bool
}

// caller takes the step that calls, or nil.
func (r *Run) caller(s *Step) caller {
	c := caller{Run: r.Run, agent: r.Definition.Agent, askReads: r.Definition.AskReads}
	if s != nil {
		c.node = s.Node
	}
	return c
}

// ruling is the gate's word on one call: it is refused, needs an answer, needs an
// approval, or may run.
type ruling struct {
	refusal  error
	question *tool.Question
	ask      bool
	why      string
	terms    policy.Terms
	// ruled reports that a rule decided, and grantable that a thread's grant could.
	ruled, grantable bool

	tool *tool.Tool
	tool.Prepared
	sentence, digest, shownGuard string
}

// toolFor returns the tool as this caller may use it.
func (e *Engine) toolFor(s *setup, c caller, name string) (*tool.Tool, error) {
	t := s.tools[name]
	if c.agent != nil {
		t = s.granted(c.agent, name)
	}
	switch {
	case c.agent != nil && t == nil:
		return nil, fmt.Errorf("the agent %s has no tool %q", c.agent.Name, name)
	case t == nil:
		return nil, fmt.Errorf("there is no tool %q any more", name)
	case c.node != nil && c.node.Undoes != nil:
		return e.undoTool(t, c.node.Undoes)
	case c.node != nil && c.node.Timeout > 0:
		limited := *t
		limited.Timeout = c.node.Timeout
		return &limited, nil
	}
	return t, nil
}

func (c caller) asPolicySees(t *tool.Tool, args json.RawMessage) policy.Call {
	call := policy.Call{Tool: t.Name, Args: args, ReadOnly: t.ReadOnly, Origin: c.Origin}
	switch {
	case c.agent != nil:
		call.Agent = c.agent.Name
	case c.node.Undoes != nil:
		call.Agent, call.Workflow = c.node.Undoes.Agent, c.node.Undoes.Workflow
	default:
		call.Workflow = c.Agent
	}
	return call
}

// permit is the allow / ask / deny check. Nothing runs without it, not even Prepare.
func (e *Engine) permit(s *setup, c caller, name string, args json.RawMessage) ruling {
	t, err := e.toolFor(s, c, name)
	if err != nil {
		return ruling{refusal: err}
	}
	if secret.HoldsMask(string(args)) {
		return ruling{refusal: errors.New("the arguments hold a masked secret, which would be used in place of the real value")}
	}
	t = t.For(args)
	verdict := s.Policy.Decide(c.asPolicySees(t, args))
	switch {
	case verdict.Action == policy.Deny:
		return ruling{refusal: fmt.Errorf("denied by policy: %s", verdict.Reason)}
	case verdict.Action == policy.Allow && t.ReadOnly && c.askReads:
		return ruling{tool: t, ask: true, why: "This thread asks before read-only steps too."}
	}
	return ruling{tool: t, ask: verdict.Action != policy.Allow, why: verdict.Reason, terms: verdict.Terms, ruled: verdict.Ruled}
}

// examine takes a call through schema, policy and the tool's look ahead.
func (e *Engine) examine(ctx context.Context, c caller, stepID string, call plan.Call) ruling {
	s := e.settled(ctx, call.Tool)
	t, err := e.toolFor(s, c, call.Tool)
	switch {
	case call.Problem != "":
		return ruling{refusal: errors.New(call.Problem)}
	case err != nil:
		return ruling{refusal: err}
	case call.Question != "":
		return questionRuling(t, call.Args, &tool.Question{Text: call.Question})
	}
	checked := func(args json.RawMessage) ruling {
		args, err := t.Params.Check(args)
		if err != nil {
			return ruling{refusal: fmt.Errorf("the arguments do not fit %s: %w", t.Name, err)}
		}
		r := e.permit(s, c, t.Name, args)
		r.Args = args
		return r
	}
	r := checked(call.Args)
	if r.refusal == nil && t.Prepare != nil {
		prepared, err := e.prepare(ctx, c, stepID, t, r.Args)
		if question, ok := errors.AsType[*tool.Question](err); ok {
			return questionRuling(t, r.Args, maskQuestion(s.Secrets, question))
		}
		if err != nil {
			return ruling{refusal: errors.New(s.Secrets.Mask(err.Error()))}
		}
		if prepared.Args != nil && !bytes.Equal(prepared.Args, r.Args) {
			r = r.and(checked(prepared.Args))
		}
		r.Targets, r.shownGuard = prepared.Targets, s.Secrets.Mask(prepared.Guard)
		r.Irreversible, r.Guard, r.Preview = prepared.Irreversible, prepared.Guard, maskPreview(s.Secrets, prepared.Preview)
	}
	if r.refusal == nil {
		r.sentence = cmp.Or(r.Preview.Sentence, t.Describe(r.Args))
		r.digest = digest(toolDigest(t), string(r.Args), r.Guard)
		e.applyGrant(ctx, c, &r)
	}
	return r
}

// rulesAtOnce reports that examining a call needs neither the tool's look ahead nor the store.
func (e *Engine) rulesAtOnce(c caller, name string) bool {
	t := e.Tool(name)
	return t != nil && t.Prepare == nil && (c.ThreadID == "" || t.ReadOnly && !c.askReads) && (c.node == nil || c.node.Undoes == nil)
}

// and gives the stricter of two rulings on one call: a rule about a name holds, and so does one about the id it led to.
func (r ruling) and(final ruling) ruling {
	if r.ask && (!final.ask || r.ruled && !final.ruled) {
		final.ask, final.why, final.ruled = true, r.why, r.ruled
	}
	final.terms = final.terms.And(r.terms)
	return final
}

func questionRuling(t *tool.Tool, args json.RawMessage, question *tool.Question) ruling {
	return ruling{
		tool: t, question: question, why: "The call needs an answer from a person.",
		Prepared: tool.Prepared{Args: args}, sentence: t.Describe(args), digest: digest(toolDigest(t), string(args), question.Text),
	}
}

func (e *Engine) prepare(ctx context.Context, c caller, stepID string, t *tool.Tool, args json.RawMessage) (prepared tool.Prepared, err error) {
	ctx, cancel := e.callContext(ctx, c, stepID, t, "")
	defer cancel()
	defer recoverInto(&err)
	return t.Prepare(ctx, args)
}

func maskQuestion(secrets *secret.Set, q *tool.Question) *tool.Question {
	masked := &tool.Question{Text: secrets.Mask(q.Text)}
	for _, choice := range q.Choices {
		masked.Choices = append(masked.Choices, tool.Choice{Label: secrets.Mask(choice.Label), Args: secrets.MaskJSON(choice.Args)})
	}
	return masked
}

func maskPreview(secrets *secret.Set, p tool.Preview) tool.Preview {
	masked := tool.Preview{Sentence: secrets.Mask(p.Sentence), Text: secrets.Mask(p.Text), Diff: secrets.Mask(p.Diff)}
	for _, row := range p.Table {
		row = slices.Clone(row)
		for i := range row {
			row[i] = secrets.Mask(row[i])
		}
		masked.Table = append(masked.Table, row)
	}
	return masked
}

func toolDigest(t *tool.Tool) string {
	return digest(t.Name, t.Params.Digest(), t.Behaviour, strconv.FormatBool(t.ReadOnly), strconv.FormatBool(t.Idempotent))
}

// digest hashes parts with their lengths, so that no two lists give the same input.
func digest(parts ...string) string {
	input := make([]byte, 0, 256)
	for _, part := range parts {
		input = append(append(strconv.AppendInt(input, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(input)
	return hex.EncodeToString(sum[:])
}
