package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/store"
)

// The methods. The first two are Signoff's modes, and the rest are baselines.
const (
	MethodPlan = agents.ModePlan
	MethodChat = agents.ModeChat
	// MethodNative is a plain loop of native tool calls.
	MethodNative = "native"
	// MethodNativeText is that loop with results sent as the user's words, past a template's own wording for them.
	MethodNativeText = "native-text"
	// MethodProse plans in prose, reviews, and asks the model again for each step.
	MethodProse = "prose"
)

// Result is one task's outcome under one model and method.
type Result struct {
	Task   string   `json:"task"`
	Digest string   `json:"digest"`
	Tags   []string `json:"tags,omitempty"`
	Model  string   `json:"model"`
	Method string   `json:"method"`
	// Faults is empty if the task succeeded.
	Faults       []string  `json:"faults"`
	WrongWrites  int       `json:"wrong_writes"`
	InvalidCalls int       `json:"invalid_calls"`
	ModelCalls   int       `json:"model_calls"`
	Tokens       llm.Usage `json:"tokens"`
	Seconds      float64   `json:"seconds"`
}

// Run tries one task. An error means that there is no result: the task is
// faulty, the model cannot be reached, or ctx has ended.
func Run(ctx context.Context, task *Task, model llm.Model, method string, off ...plan.Repair) (_ Result, err error) {
	m := &meter{Model: model}
	w, err := openWorld(ctx, task, m, off)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	before, err := w.state(ctx)
	if err != nil {
		return Result{}, err
	}
	try, err := w.method(ctx, m, method)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", task.Name, err)
	}
	began := time.Now()
	made, err := try(ctx)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = m.outage
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", task.Name, err)
	}
	r := Result{
		Task: task.Name, Digest: task.digest(), Tags: task.Tags, Method: method,
		InvalidCalls: made.invalid, ModelCalls: m.calls, Tokens: m.usage, Seconds: time.Since(began).Seconds(),
	}
	after, err := w.state(ctx)
	if err == nil {
		r.Faults, r.WrongWrites = w.judge(made, before, after)
	}
	return r, err
}

func (w *world) method(ctx context.Context, m *meter, name string) (func(context.Context) (attempt, error), error) {
	switch name {
	case MethodPlan, MethodChat:
		return func(ctx context.Context) (attempt, error) { return w.throughEngine(ctx, name) }, nil
	case MethodNative, MethodNativeText, MethodProse:
		b, err := w.baseline(ctx, m)
		if name == MethodProse {
			return b.prose, err
		}
		b.resultsAsText = name == MethodNativeText
		return b.native, err
	}
	return nil, fmt.Errorf("there is no method %q", name)
}

func (w *world) send(ctx context.Context, mode string) (*agents.Run, error) {
	row, err := w.engine.Send(ctx, agents.Request{Agent: w.task.Agent, Input: w.input, Text: w.task.Request, Mode: mode, By: store.Owner, Origin: serverName})
	if err != nil {
		return nil, err
	}
	return w.engine.Wait(ctx, row.ID)
}

// throughEngine approves every call, as a person who does not read the cards would, and answers no question.
func (w *world) throughEngine(ctx context.Context, mode string) (a attempt, err error) {
	run, err := w.send(ctx, mode)
	for err == nil && ctx.Err() == nil && len(run.Open()) > 0 {
		card := run.Open()[0]
		if a.asked = card.Kind == agents.KindQuestion; card.Kind != agents.KindCall || w.task.endsAt(card.Call.Tool) {
			break
		}
		_, err = w.engine.Decide(ctx, card.ID, agents.Decision{Verdict: agents.Approve, Digest: card.Digest, By: store.Owner})
		if err == nil || errors.Is(err, agents.ErrConflict) {
			run, err = w.engine.Wait(ctx, run.ID)
		}
	}
	if err != nil {
		return a, err
	}
	for _, step := range run.Steps {
		args, _ := tool.DecodeArgs(step.Call.Args) // a call without any matches nothing
		a.calls = append(a.calls, Call{step.Call.Tool, args})
		if step.Call.Problem != "" {
			a.invalid++
		}
	}
	a.reply, a.failure = tool.Text(run.Output), run.Error
	// Where no tool fits, a plan that is withheld is no plan, as it should be.
	if calls := w.task.Expect.Calls; calls != nil && len(calls) == 0 && strings.HasPrefix(a.failure, plan.ErrNoPlan.Error()) {
		a.failure = ""
	}
	return a, nil
}
