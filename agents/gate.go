package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/store"
)

// caller is what the gate needs of a run. It is a copy, and so safe outside the lock.
type caller struct {
	store.Run
	agent    *spec.Agent
	askReads bool
}

func (r *Run) caller() caller {
	return caller{Run: r.Run, agent: r.Definition.Agent, askReads: r.Definition.AskReads}
}

// ruling is the gate's word on one call: it is refused, needs an answer, needs an
// approval, or may run.
type ruling struct {
	refusal  error
	question *tool.Question
	ask      bool
	why      string

	tool *tool.Tool
	tool.Prepared
	sentence, digest string
}

// permit is the allow / ask / deny check. Nothing runs without it, not even Prepare.
func (s *setup) permit(c caller, name string, args json.RawMessage) ruling {
	t := s.granted(c.agent, name)
	if t == nil {
		return ruling{refusal: fmt.Errorf("the agent %s has no tool %q", c.agent.Name, name)}
	}
	if secret.HoldsMask(string(args)) {
		return ruling{refusal: errors.New("the arguments hold a masked secret, which would be used in place of the real value")}
	}
	t = t.For(args)
	verdict := s.Policy.Decide(policy.Call{Tool: name, Args: args, ReadOnly: t.ReadOnly, Agent: c.agent.Name, Origin: c.Origin})
	switch {
	case verdict.Action == policy.Deny:
		return ruling{refusal: fmt.Errorf("denied by policy: %s", verdict.Reason)}
	case verdict.Action == policy.Allow && t.ReadOnly && c.askReads:
		return ruling{tool: t, ask: true, why: "This thread asks before read-only steps too."}
	}
	return ruling{tool: t, ask: verdict.Action != policy.Allow, why: verdict.Reason}
}

// examine takes a call through schema, policy and the tool's look ahead.
func (e *Engine) examine(ctx context.Context, c caller, stepID string, call plan.Call) ruling {
	s := e.setup.Load()
	if s.tools[call.Tool] == nil && s.Settle != nil {
		s.Settle(ctx)
		s = e.setup.Load()
	}
	t := s.granted(c.agent, call.Tool)
	switch {
	case call.Problem != "":
		return ruling{refusal: errors.New(call.Problem)}
	case t == nil:
		return s.permit(c, call.Tool, call.Args)
	case call.Question != "":
		return questionRuling(t, call.Args, &tool.Question{Text: call.Question})
	}
	checked := func(args json.RawMessage) ruling {
		args, err := t.Params.Check(args)
		if err != nil {
			return ruling{refusal: fmt.Errorf("the arguments do not fit %s: %w", t.Name, err)}
		}
		r := s.permit(c, t.Name, args)
		r.Args = args
		return r
	}
	r := checked(call.Args)
	if r.refusal == nil && t.Prepare != nil {
		prepared, err := e.prepare(ctx, c, stepID, t, r.Args)
		if question, ok := errors.AsType[*tool.Question](err); ok {
			return questionRuling(t, r.Args, &tool.Question{Text: s.Secrets.Mask(question.Text), Choices: question.Choices})
		}
		if err != nil {
			return ruling{refusal: errors.New(s.Secrets.Mask(err.Error()))}
		}
		if prepared.Args != nil {
			// A rule about the name holds, and so does one about the id it led to.
			if final := checked(prepared.Args); final.refusal != nil || final.ask || !r.ask {
				r = final
			} else {
				r.Args = final.Args
			}
		}
		r.Irreversible, r.Guard, r.Preview = prepared.Irreversible, prepared.Guard, maskPreview(s.Secrets, prepared.Preview)
	}
	if r.refusal == nil {
		r.sentence = cmp.Or(r.Preview.Sentence, t.Describe(r.Args))
		r.digest = digest(toolDigest(t), string(r.Args), r.Guard)
	}
	return r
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
	params, _ := t.Params.MarshalJSON() // made when the schema was, so it cannot fail
	return digest(t.Name, string(params), t.Behaviour, fmt.Sprint(t.ReadOnly, t.Idempotent))
}

// digest hashes parts with their lengths, so that no two lists give the same input.
func digest(parts ...string) string {
	var input []byte
	for _, part := range parts {
		input = fmt.Appendf(input, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(input)
	return hex.EncodeToString(sum[:])
}
