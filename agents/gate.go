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
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// ruling is the gate's word on one call: it is refused, needs an answer, needs an
// approval, or may run.
type ruling struct {
	refusal  error
	question *tool.Question
	// obstacle is the failure of the tool's look ahead, if the question stands in for it.
	obstacle error
	policy.Verdict
	// grantable reports that a thread's grant could let the call run.
	grantable bool

	tool *tool.Tool
	tool.Prepared
	sentence, digest, shownGuard string
}

// tighten adds the verdict on one more form of the call.
func (r *ruling) tighten(verdict policy.Verdict) {
	if r.Verdict = r.And(verdict); r.Action == policy.Deny {
		r.refusal = fmt.Errorf("denied by policy: %s", r.Reason)
	}
}

// ending is how the step of a refused call ends.
func (r ruling) ending() stepEnded {
	end := stepEnded{Status: Failed, Error: r.refusal.Error()}
	if r.Action == policy.Deny {
		end.DeniedBy = r.Reason
	}
	return end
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
	verdict := s.Policy.Decide(c.asPolicySees(t.Name, t.ReadOnly, args))
	if verdict.Action == policy.Allow && t.ReadOnly && c.askReads {
		verdict = policy.Verdict{Action: policy.Ask, Reason: "This thread asks before read-only steps too."}
	}
	r := ruling{tool: t}
	r.tighten(verdict)
	return r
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
			err = errors.New(s.Secrets.Mask(err.Error()))
			// The planner has heard of the error, and found no better call.
			if c.Kind == ModePlan && !t.ReadOnly && len(call.Sources) > 0 && !call.HasSource() && ctx.Err() == nil {
				r = questionRuling(t, r.Args, &tool.Question{Text: "The model chose these values itself, and they do not work: " + err.Error() + ". Which do you mean?"})
				r.obstacle = err
				return r
			}
			return ruling{refusal: err}
		}
		if prepared.Args != nil && !bytes.Equal(prepared.Args, r.Args) {
			asked := r.Verdict
			r = checked(prepared.Args)
			r.Verdict = asked.And(r.Verdict)
		}
		for _, same := range prepared.AmountsTo {
			if verdict := s.Policy.Decide(c.asPolicySees(same.Tool, false, same.Args)); verdict.Ruled {
				verdict.Reason = fmt.Sprintf("this amounts to a call of %s, and %s", same.Tool, verdict.Reason)
				r.tighten(verdict)
			}
		}
		r.Targets, r.shownGuard = prepared.Targets, s.Secrets.Mask(prepared.Guard)
		r.Irreversible, r.Guard, r.Preview = prepared.Irreversible, prepared.Guard, maskPreview(s.Secrets, prepared.Preview)
	}
	if r.refusal == nil {
		r.sentence = cmp.Or(r.Preview.Sentence, t.Tell(r.Args))
		r.digest = digest(toolDigest(t), string(r.Args), r.Guard)
		if why := cmp.Or(call.WhyAsk(), c.whyAsk); why == "" || r.tool.ReadOnly {
			e.applyGrant(ctx, c, &r)
		} else if r.Action == policy.Allow {
			r.Action, r.Reason = policy.Ask, why
		}
	}
	return r
}

// try returns why a tool's look ahead refuses a call. A question is no refusal, and policy's word is for the gate to give.
func (e *Engine) try(ctx context.Context, c caller, name string, args json.RawMessage) error {
	s := e.settled(ctx, name)
	t, err := e.toolFor(s, c, name)
	if err != nil {
		return err
	}
	if args, err = t.Params.Check(args); err != nil {
		return err
	}
	if t.Prepare == nil || e.permit(s, c, name, args).refusal != nil {
		return nil
	}
	if _, err = e.prepare(ctx, c, "draft", t, args); err == nil || errors.As(err, new(*tool.Question)) {
		return nil
	}
	return errors.New(s.Secrets.Mask(err.Error()))
}

// rulesAtOnce reports that examining a call needs neither the tool's look ahead nor the store.
func (e *Engine) rulesAtOnce(c caller, name string) bool {
	t := e.Tool(name)
	return t != nil && t.Prepare == nil && (c.ThreadID == "" || t.ReadOnly && !c.askReads) && (c.node == nil || c.node.Undoes == nil)
}

func questionRuling(t *tool.Tool, args json.RawMessage, question *tool.Question) ruling {
	return ruling{
		tool: t, question: question, Verdict: policy.Verdict{Reason: "The call needs an answer from a person."},
		Prepared: tool.Prepared{Args: args}, sentence: t.Tell(args), digest: digest(toolDigest(t), string(args), question.Text),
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
