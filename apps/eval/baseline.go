package eval

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/tool"
	"signoff/store"
)

// The caps on a baseline.
const (
	mostTurns   = 6
	mostReviews = 3
	mostSteps   = 8
)

// baseline works with the prompt and tools that the engine would send, and none of its checks and repairs.
type baseline struct {
	*world
	attempt
	model llm.Model
	// chat is the conversation so far.
	chat          llm.Request
	resultsAsText bool
	// over reports that the task has ended at a call.
	over bool
}

func (w *world) baseline(ctx context.Context, m *meter) (*baseline, error) {
	b := &baseline{world: w, model: m}
	m.setPeek(func(req llm.Request) { b.chat = llm.Request{Messages: req.Messages, Tools: req.Tools} })
	defer m.setPeek(nil)
	run, err := w.send(ctx, agents.ModeChat)
	if err == nil && run.Error != "" {
		err = errors.New(run.Error)
	}
	return b, err
}

func (b *baseline) say(role llm.Role, text string) {
	b.chat.Messages = append(b.chat.Messages, llm.Message{Role: role, Text: text})
}

func (b *baseline) ask(ctx context.Context, req llm.Request) llm.Reply {
	reply, err := llm.Collect(ctx, b.model, req, nil)
	if err != nil {
		b.failure, b.over = err.Error(), true
	}
	return reply
}

// native gives the model its results until it makes no more calls.
func (b *baseline) native(ctx context.Context) (attempt, error) {
	for range mostTurns {
		if !b.turn(ctx) || b.over {
			break
		}
	}
	return b.attempt, nil
}

// turn makes one request and runs its calls. It reports whether there were any.
func (b *baseline) turn(ctx context.Context) bool {
	reply := b.ask(ctx, b.chat)
	for i := range reply.Calls {
		reply.Calls[i].ID = fmt.Sprintf("call%05d", len(b.calls)+i)
	}
	b.chat.Messages = append(b.chat.Messages, llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls})
	b.reply = reply.Text
	for _, call := range reply.Calls {
		result := b.call(ctx, call)
		if b.resultsAsText {
			b.say(llm.User, "The call returned this:\n"+result)
		} else {
			b.chat.Messages = append(b.chat.Messages, llm.Message{Role: llm.Result, Text: result, CallID: call.ID, Tool: call.Name})
		}
	}
	return len(reply.Calls) > 0
}

// call runs a tool. An error goes back to the model, and a tool's own question to the person.
func (b *baseline) call(ctx context.Context, call llm.Call) string {
	args, _ := tool.DecodeArgs(call.Args) // Check reports the error
	b.calls = append(b.calls, Call{call.Name, args})
	b.over = b.over || b.task.endsAt(call.Name)
	if !slices.ContainsFunc(b.chat.Tools, func(t llm.Tool) bool { return t.Name == call.Name }) {
		b.invalid++
		return "Error: there is no such tool."
	}
	t := b.engine.Tool(call.Name)
	checked, err := t.Params.Check(call.Args)
	if err != nil {
		b.invalid++
		return "Error: " + err.Error()
	}
	output, err := b.run(ctx, t, checked)
	if _, ok := errors.AsType[*tool.Question](err); ok {
		b.asked, b.over = true, true
	}
	if err != nil {
		return "Error: " + err.Error()
	}
	return tool.Text(output)
}

func (b *baseline) run(ctx context.Context, t *tool.Tool, args json.RawMessage) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(tool.WithCall(ctx, tool.Call{Key: rand.Text(), User: store.Owner}), tool.DefaultTimeout)
	defer cancel()
	// In the engine these tools read the incident from their run's input.
	if t.Params.Root().Properties["incident"] != nil && b.input != nil {
		args = b.input
	}
	if t.Prepare != nil {
		prepared, err := t.Prepare(ctx, args)
		if err != nil {
			return nil, err
		}
		if prepared.Args != nil {
			args = prepared.Args
		}
	}
	return t.Run(ctx, args)
}

// prose is the usual planner design. Every role shares one conversation, so the server's cache serves it too.
func (b *baseline) prose(ctx context.Context) (attempt, error) {
	opening := b.chat.Messages
	b.say(llm.User, `Call nothing yet. Plan my request in words, in JSON: "steps" is a list of short sentences, one for each tool call that is needed, with its values. Leave it empty if no tool fits.`)
	var plan struct{ Steps []string }
	for round := 1; !b.over; round++ {
		b.typed(ctx, `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"string"}}},"required":["steps"]}`, &plan)
		if len(plan.Steps) == 0 || round == mostReviews {
			break
		}
		verdict := struct{ Approved bool }{true}
		b.say(llm.User, `Review that plan. Answer in JSON. "approved": does it do all that I asked and no more? "feedback": if not, what to change; else "".`)
		b.typed(ctx, `{"type":"object","properties":{"approved":{"type":"boolean"},"feedback":{"type":"string","maxLength":200}},"required":["approved","feedback"]}`, &verdict)
		if verdict.Approved {
			break
		}
		b.say(llm.User, "Write the plan again, with that feedback.")
	}
	if len(plan.Steps) == 0 {
		b.chat.Messages = opening
	}
	for i, step := range plan.Steps[:min(len(plan.Steps), mostSteps)] {
		if b.asked || b.failure != "" {
			break
		}
		b.say(llm.User, fmt.Sprintf("Make the call for step %d only: %s", i+1, step))
		b.turn(ctx)
	}
	if !b.over {
		closing := b.chat
		if len(plan.Steps) == 0 {
			closing.Tools = nil
		}
		if last := closing.Messages[len(closing.Messages)-1]; last.Role != llm.Assistant {
			b.reply = b.ask(ctx, closing).Text
		}
	}
	return b.attempt, nil
}

func (b *baseline) typed(ctx context.Context, format string, into any) {
	req := b.chat
	req.Format = json.RawMessage(format)
	reply := b.ask(ctx, req)
	b.say(llm.Assistant, reply.Text)
	_ = json.Unmarshal([]byte(reply.Text), into) // an unreadable reply leaves things as they were
}
