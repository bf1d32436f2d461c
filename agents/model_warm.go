package agents

import (
	"context"
	"log/slog"
	"sync"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/store"
)

// A local server reads a prompt at tens of tokens a second, and keeps the last one that it has read.
// So most of the wait for a first reply can pass while the person is still typing.

// modelLoad counts this node's requests that are under way, by model.
type modelLoad struct {
	mu     sync.Mutex
	asking map[string]int
}

// begin notes a request, and reports whether it is the model's only one. Call end when it is over.
func (l *modelLoad) begin(model string) (alone bool, end func()) {
	add := func(n int) int {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.asking == nil {
			l.asking = map[string]int{}
		}
		l.asking[model] += n
		return l.asking[model]
	}
	return add(1) == 1, func() { add(-1) }
}

// Warm has a local model read all that would come before the message of req, whose Text it ignores.
// It returns at once and stores nothing. A hosted model, which would charge for it, is left alone.
func (e *Engine) Warm(ctx context.Context, req Request) error {
	req.Text = ""
	start, err := e.draftTurn(ctx, req)
	if err != nil {
		return err
	}
	run := &Run{Definition: start.definition, Run: store.Run{Owner: req.By, Origin: req.Origin, Kind: start.thread.Mode, Turn: start.turn}}
	c := &consultation{engine: e, caller: run.caller(nil), definition: run.Definition, model: run.Definition.Model}
	if start.turn > 1 {
		c.caller.ThreadID = start.thread.ID
		c.soFar = []Message{{Message: llm.Message{Role: llm.User}}} // stands for the message
	}
	e.inBackground(func() {
		if err := c.run(llm.InBackground(e.working), c.readAhead); err != nil && e.working.Err() == nil {
			slog.Debug("the model could not read ahead", "model", c.model, "error", err)
		}
	})
	return nil
}

func (c *consultation) readAhead(ctx context.Context, session *plan.Session) error {
	name := c.modelFor(c.author())
	info, err := c.models[name].Info(ctx)
	if err != nil || !info.Local {
		return err
	}
	req := session.Opening()
	req.MaxTokens, req.Exact = 1, true
	req.Messages[len(req.Messages)-1] = llm.Message{Role: llm.User, Text: "."}
	alone, end := c.engine.modelLoad.begin(name)
	defer end()
	if !alone {
		return nil // a guess must neither hold up real work nor push it out of the cache
	}
	_, err = llm.Collect(ctx, c.models[name], req, nil)
	return err
}
