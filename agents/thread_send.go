package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"signoff/agents/llm"
	"signoff/agents/spec"
	"signoff/store"
)

// Request is a person's message to an agent.
type Request struct {
	// ThreadID is empty to start a thread, with Agent and Input.
	ThreadID string
	// Agent changes the thread's agent from this message on.
	Agent string
	Input json.RawMessage
	Text  string
	Files []File
	// Mode is ModeChat if empty.
	Mode string
	// Model is SERVER:NAME. Empty is the agent's own, or else the default.
	Model string
	// AskReads makes read-only steps ask too.
	AskReads bool
	// Replace, if set, is the turn whose message this one replaces. It keeps its
	// files, and the turns after it leave the thread.
	Replace int

	By string
	// Origin is where the message came from, such as "chat" or "api".
	Origin string
}

// turnStart is all that is written to start a run in a thread.
type turnStart struct {
	thread     store.Thread
	newThread  bool
	lastTurn   int
	turn       int
	definition Definition
	// message is nil when the run resumes its turn.
	message *Message
	files   []File
	// retried is the run that a retry takes up. It must still be the thread's latest.
	retried string
}

// Send adds a message to a thread, and returns the run that answers it. The cards
// that the thread has open are withdrawn. While the agent is working, Send
// returns ErrConflict.
func (e *Engine) Send(ctx context.Context, req Request) (store.Run, error) {
	if err := req.check(); err != nil {
		return store.Run{}, err
	}
	start, err := e.draftTurn(ctx, req)
	if err != nil {
		return store.Run{}, err
	}
	start.message = &Message{Message: llm.Message{Role: llm.User, Text: req.Text}}
	if req.Replace != 0 {
		turns, err := e.Turns(ctx, start.thread.ID, req.Replace, 1)
		if err != nil {
			return store.Run{}, err
		}
		if len(turns) == 0 || turns[0].Number != req.Replace {
			return store.Run{}, Refuse(ErrInvalid, "this thread has no turn %d to replace", req.Replace)
		}
		start.turn, start.message.Files = req.Replace, turns[0].Request.Files
		start.thread.ContextFrom = 0
	}
	if err := e.attach(ctx, start, req); err != nil {
		return store.Run{}, err
	}
	if err := e.setup.Load().invokeSkill(ctx, start.definition.Agent, start.message); err != nil {
		return store.Run{}, err
	}
	if screen := e.setup.Load().Screens[start.thread.Agent]; screen != nil {
		if start.message.Screen, err = screen(ctx, req.By); err != nil {
			return store.Run{}, err
		}
	}
	return e.startRun(ctx, start, req)
}

func (req Request) check() error {
	switch {
	case strings.TrimSpace(req.Text) == "" && len(req.Files) == 0:
		return Refuse(ErrInvalid, "the message is empty: write some text, or attach a file")
	case req.Mode != "" && req.Mode != ModeChat && req.Mode != ModePlan:
		return Refuse(ErrInvalid, "mode is chat or plan, not %q", req.Mode)
	case len(req.Files) > MaxFiles:
		return Refuse(ErrTooLarge, "a message takes up to %d files, and this one has %d: send the rest with the next", MaxFiles, len(req.Files))
	}
	errs := []error{File{Name: "the message", Text: req.Text}.check()}
	for _, file := range req.Files {
		errs = append(errs, file.check())
	}
	return cmp.Or(errs...)
}

func (e *Engine) draftTurn(ctx context.Context, req Request) (start *turnStart, err error) {
	start = &turnStart{newThread: req.ThreadID == ""}
	if start.newThread {
		start.thread, err = e.draftThread(req.By, req.Agent, req.Input)
	} else if start.thread, err = e.Thread(ctx, req.ThreadID); err == nil {
		start.lastTurn, err = e.db.LastTurn(ctx, req.ThreadID)
	}
	if err != nil {
		return nil, err
	}
	thread := &start.thread
	agent, err := e.Agent(cmp.Or(req.Agent, thread.Agent))
	if err != nil {
		return nil, err
	}
	if agent.Name != thread.Agent || req.Input != nil {
		thread.Input = req.Input
	}
	if thread.Input, err = checkInput(agent, thread.Input); err != nil {
		return nil, err
	}
	d := Definition{Agent: agent, Input: thread.Input, Model: cmp.Or(req.Model, agent.Model), AskReads: req.AskReads}
	if d.Prompt, err = agent.Render(thread.Input, spec.Asker{User: req.By, Now: time.Now()}); err != nil {
		return nil, Refuse(ErrInvalid, "the prompt of the agent %s cannot be filled in: %v", agent.Name, err)
	}
	if d.Model != "" {
		if _, _, err := e.setup.Load().server(d.Model); err != nil {
			return nil, err
		}
	}
	d.Request, _ = shorten(req.Text, spillBytes, "")
	if req.Model != thread.Model || agent.Name != thread.Agent {
		thread.ContextFrom = 0 // there may be more room now
	}
	thread.Agent, thread.Model, thread.Mode, thread.AskReads = agent.Name, req.Model, cmp.Or(req.Mode, ModeChat), req.AskReads
	start.turn, start.definition = start.lastTurn+1, d
	return start, nil
}

func (e *Engine) attach(ctx context.Context, start *turnStart, req Request) error {
	if len(req.Files) == 0 && len(req.Text) <= spillBytes {
		return nil
	}
	names, err := e.fileNames(ctx, start.thread.ID)
	for _, file := range req.Files {
		file.Name = names.claim(file.Name)
		start.files, start.message.Files = append(start.files, file), append(start.message.Files, file.Name)
	}
	if len(req.Text) > spillBytes {
		start.message.Spill = names.claim(fmt.Sprintf("message-%d.txt", start.turn))
		start.files = append(start.files, File{Name: start.message.Spill, Text: req.Text})
	}
	return err
}

func (e *Engine) startRun(ctx context.Context, start *turnStart, req Request) (store.Run, error) {
	thread := &start.thread
	if !start.newThread {
		if open, err := e.db.OpenRun(ctx, thread.ID); err == nil {
			if err := e.stopIfWaiting(ctx, open.ID, "withdrawn by a new message"); err != nil {
				return store.Run{}, busy(err)
			}
		}
	}
	title := headline(req.Text, 2*maxTitle)
	if title == "" && start.message != nil {
		title = headline(strings.Join(start.message.Files, ", "), 2*maxTitle)
	}
	thread.Title, thread.UpdatedAt = headline(title, maxTitle), time.Now()
	run := &Run{Run: store.Run{
		ID: store.NewID(), Owner: req.By, Origin: req.Origin, Private: true, ThreadID: thread.ID, Turn: start.turn,
		Kind: thread.Mode, Agent: thread.Agent, Title: title, CreatedAt: thread.UpdatedAt,
	}}
	if run.Definition = start.definition; start.newThread && start.files == nil {
		run.opening = start.message
	}
	row, err := e.launch(run, func(tx *store.Tx) error { return start.write(tx, run.ID) })
	if err != nil {
		return row, missing(busy(err), "thread", thread.ID)
	}
	e.Publish(TopicThreads, TopicTurns(thread.ID))
	return row, nil
}

func (start *turnStart) write(tx *store.Tx, runID string) error {
	id := start.thread.ID
	var errs []error
	if start.newThread {
		errs = append(errs, tx.InsertThread(start.thread))
	} else if err := cmp.Or(tx.TouchThread(start.thread), tx.ExpectLastTurn(id, start.lastTurn)); err != nil {
		return err
	}
	if start.retried != "" {
		errs = append(errs, tx.ExpectRunBefore(id, runID, start.retried))
	}
	if start.message == nil {
		return errors.Join(append(errs, tx.DropReply(id))...)
	}
	if start.turn <= start.lastTurn {
		errs = append(errs, tx.DropTurns(id, start.turn))
	}
	for _, file := range start.files {
		errs = append(errs, tx.InsertAttachment(id, file.Name, file.Text))
	}
	rows, err := messageRows([]Message{*start.message}, start.turn, runID)
	return errors.Join(append(errs, err, tx.AppendMessages(id, rows))...)
}
