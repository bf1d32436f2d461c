package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/store"
)

const (
	// maxSqueezes is how often a request that the server finds too long is halved.
	maxSqueezes = 3
	// maxReplyBytes ends a stream that would never end by itself.
	maxReplyBytes = 4 << 20
)

// consultation is a copy of what working with a model needs of a run.
type consultation struct {
	engine *Engine
	// journal is nil if the model only reads ahead.
	journal    *journal
	caller     caller
	definition Definition
	scope      string
	model      string
	models     map[string]llm.Model
	opening    *Message
	soFar      []Message
	trimmed    Trimmed
	// steps counts the run's.
	steps int
	// discards is the journal's count at the start.
	discards int
}

// consult lets work talk to the run's model outside the lock, and then calls use.
// A failure of the model ends the run. If the run was cancelled, a step was
// rejected, a person ended the review or the engine is stopping, the work is dropped: it had no effect.
func (j *journal) consult(work func(context.Context, *plan.Session) error, use func() error) error {
	r := j.run
	c := &consultation{
		engine: j.engine, journal: j, steps: len(r.Steps), caller: r.caller(nil), definition: r.Definition, scope: r.promptScope(),
		model: r.Definition.Model, opening: r.opening, soFar: r.transcript(), trimmed: r.Trimmed, discards: j.discards,
	}
	for _, exchange := range r.Exchanges { // a run stays with the default that it began with
		if r.Definition.Agent.Roles[string(exchange.Role)] == "" {
			c.model = exchange.Model
		}
	}
	var failure error
	rejections := r.rejections
	if err := j.aside(j.engine.working, func(ctx context.Context) { failure = c.run(ctx, work) }); err != nil {
		return err
	}
	switch loop, _ := errors.AsType[*loopError](failure); {
	case j.run.stopping != nil || j.engine.working.Err() != nil || j.run.rejections != rejections || j.run.reviewEnded:
		return nil
	case loop != nil:
		return j.endLoop(loop)
	case failure != nil:
		if errors.Is(failure, llm.ErrNoModel) || errors.Is(failure, llm.ErrUnreachable) {
			j.engine.models.forget()
			j.engine.Publish(TopicModels)
		}
		return j.end(runEnded{Status: Failed, Error: j.engine.setup.Load().Secrets.Mask(failure.Error())})
	}
	return use()
}

func (c *consultation) run(ctx context.Context, work func(context.Context, *plan.Session) error) error {
	e := c.engine
	if settle := e.setup.Load().Settle; settle != nil {
		settle(ctx)
	}
	s := e.setup.Load()
	if c.caller.Origin == OriginSchedule || c.caller.Origin == OriginWebhook {
		ctx = llm.InBackground(ctx)
	}
	ctx = llm.WithAffinity(ctx, cmp.Or(c.caller.ThreadID, c.caller.ID))
	c.model = cmp.Or(c.model, e.defaultModel(ctx))
	for squeeze := 0; ; squeeze++ {
		info, err := c.openModels(ctx, s) // a server that refuses a request may have told its real window
		if err != nil {
			return err
		}
		session := c.session(s, info)
		prompt := c.definition.Prompt
		catalogue := s.offer(ctx, session, c.definition.Agent, c.definition.Request, info.Window>>squeeze, info.MaxTools)
		if catalogue.Prompt != "" {
			prompt += "\n\n" + catalogue.Prompt
		}
		if c.caller.Kind == ModePlan && info.Tools && !info.Small && len(session.Tools) > 0 {
			prompt = strings.TrimSpace(prompt + "\n\n" + plan.Briefing)
		}
		if err := c.fillWindow(ctx, session, prompt, catalogue.Tools, info.Window, squeeze); err != nil {
			return err
		}
		err = work(ctx, session)
		if !errors.Is(err, llm.ErrContextFull) || squeeze == maxSqueezes {
			return err
		}
	}
}

// openModels gives what all of the run's models can do, since its roles share one prompt.
func (c *consultation) openModels(ctx context.Context, s *setup) (shared llm.Info, err error) {
	names := []string{c.model}
	if c.caller.Kind == ModePlan {
		names = slices.AppendSeq(names, maps.Values(c.definition.Agent.Roles))
	}
	c.models, shared = map[string]llm.Model{}, llm.Info{Window: math.MaxInt, Tools: true, MaxTools: math.MaxInt}
	for _, full := range names {
		server, name, err := s.server(full)
		if err != nil {
			return shared, err
		}
		c.models[full] = server.Model(name)
		info, err := c.models[full].Info(ctx)
		if err != nil {
			return shared, err
		}
		shared.Window, shared.Tools = min(shared.Window, info.Window), shared.Tools && info.Tools
		shared.MaxTools = min(shared.MaxTools, cmp.Or(info.MaxTools, math.MaxInt))
		if full == c.modelFor(c.author()) {
			shared.Small, shared.Repairs, shared.Local = info.Small, info.Repairs, info.Local
		}
	}
	return shared, nil
}

// author is the role that makes the run's calls.
func (c *consultation) author() plan.Role {
	if c.caller.Kind == ModePlan {
		return plan.Planner
	}
	return plan.Assistant
}

func (c *consultation) modelFor(role plan.Role) string {
	if c.caller.Kind != ModePlan {
		return c.model
	}
	return cmp.Or(c.definition.Agent.Roles[string(role)], c.model)
}

func (c *consultation) session(s *setup, info llm.Info) *plan.Session {
	session := &plan.Session{
		NativeTools: info.Tools,
		Small:       info.Small,
		Rounds:      c.definition.rounds(),
		Succeeded:   map[string]bool{},
		Declined:    map[string]bool{},
		Ask:         c.ask,
		Denied: func(name string, args json.RawMessage) string {
			if refusal := c.engine.permit(s, c.caller, name, args).refusal; refusal != nil {
				return refusal.Error()
			}
			return ""
		},
		Try: func(ctx context.Context, name string, args json.RawMessage) error {
			return c.engine.try(ctx, c.caller, name, args)
		},
		Drafted: c.drafted,
		Reviewed: func(review plan.Review) {
			// A store that fails here fails the commit of the plan too, which is reported.
			_, _ = c.record(entry{PlanReviewed, "", &planReviewed{review}})
		},
	}
	if info.Repairs {
		session.Repairs = slices.DeleteFunc(plan.Repairs(), func(r plan.Repair) bool { return slices.Contains(s.RepairsOff, r) })
	}
	return session
}

// ask makes one request, with the request and its reply on record. The tokens in
// between go only to memory.
func (c *consultation) ask(ctx context.Context, role plan.Role, req llm.Request) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	j, e, model := c.journal, c.engine, c.modelFor(role)
	_, end := e.modelLoad.begin(model)
	defer end()
	parts, err := splitRequest(req)
	if err != nil {
		return llm.Reply{}, err
	}
	prompt := store.NewPrompt(parts)
	seq, err := c.record(entry{ModelAsked, "", &modelAsked{Role: role, Model: model, Prompt: prompt.Hash()}},
		func(tx *store.Tx) error { return tx.SavePrompt(c.scope, prompt) })
	if err != nil {
		return llm.Reply{}, err
	}
	live := &stream{exchange: seq}
	e.streams.Store(j.id, live)
	defer e.streams.Delete(j.id)
	defer e.relay.tell(nil, &delta{Run: j.id})

	streaming, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	topics := []string{TopicTokens(j.id), TopicTokens(c.caller.ThreadID)}
	size := 0
	reply, failure := llm.Collect(streaming, c.models[model], req, func(chunk llm.Chunk) {
		e.relay.tell(nil, &delta{Run: j.id, Exchange: seq, At: size, Text: chunk.Text, Thinking: chunk.Thinking, Draft: chunk.Draft})
		size = live.add(size, chunk)
		e.Publish(topics...)
		if size > maxReplyBytes {
			cut(fmt.Errorf("%w: %s wrote more than %d MB without ending", llm.ErrCutOff, model, maxReplyBytes>>20))
		}
	})
	replied := &modelReplied{Reply: reply}
	if failure != nil {
		failure = cmp.Or(context.Cause(streaming), failure)
		replied.Error = e.setup.Load().Secrets.Mask(failure.Error())
		if ctx.Err() != nil {
			replied.Error = "stopped before it was finished"
		}
	}
	_, err = c.record(entry{ModelReplied, "", replied})
	return reply, cmp.Or(failure, err)
}

// record is stage for work that runs outside the lock and has no effect.
func (c *consultation) record(each entry, also ...func(*store.Tx) error) (seq int, err error) {
	j := c.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(context.Background()); err != nil {
		return 0, err
	}
	if err := j.voided(c.discards); err != nil {
		return 0, err
	}
	defer j.flushSoon()
	err = j.stage([]entry{each}, also...)
	return len(j.run.Events), err
}
