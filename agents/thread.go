package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"signoff/agents/llm"
	"signoff/agents/spec"
	"signoff/store"
)

const maxTitle = 120

// Turn is a person's message and what came of it.
type Turn struct {
	Number  int
	Request Message
	// Runs has more than one run where a retry took up a turn that had effects.
	Runs []*Run
	// Imported holds the rest of a turn that has no run.
	Imported []Message
}

// NewThread starts a thread with an agent, DefaultAgent if none is named. Input must fit the agent's schema.
func (e *Engine) NewThread(ctx context.Context, owner, agentName string, input json.RawMessage) (store.Thread, error) {
	thread, err := e.draftThread(owner, agentName, input)
	if err != nil {
		return thread, err
	}
	defer e.Publish(TopicThreads)
	return thread, e.db.Write(ctx, func(tx *store.Tx) error { return tx.InsertThread(thread) })
}

func (e *Engine) draftThread(owner, agentName string, input json.RawMessage) (store.Thread, error) {
	agent, err := e.Agent(cmp.Or(agentName, DefaultAgent))
	if err != nil {
		return store.Thread{}, err
	}
	input, err = checkInput(agent, input)
	return store.Thread{ID: store.NewID(), Owner: owner, Agent: agent.Name, Input: input, Mode: agent.Mode, UpdatedAt: time.Now()}, err
}

func checkInput(agent *spec.Agent, input json.RawMessage) (json.RawMessage, error) {
	if agent.Input == nil {
		if given := strings.Join(strings.Fields(string(input)), ""); given != "" && given != "{}" && given != "null" {
			return nil, Refuse(ErrInvalid, "the agent %s takes no input: leave it out", agent.Name)
		}
		return json.RawMessage("{}"), nil
	}
	checked, err := agent.Input.Check(input)
	if err != nil {
		return nil, Refuse(ErrInvalid, "the input does not fit the agent %s: %v", agent.Name, err)
	}
	return checked, nil
}

// Thread returns one thread.
func (e *Engine) Thread(ctx context.Context, id string) (store.Thread, error) {
	thread, err := e.db.Thread(ctx, id)
	return thread, missing(err, "thread", id)
}

// Threads lists threads, the most recently used first.
func (e *Engine) Threads(ctx context.Context, filter store.ThreadFilter, page store.Page) (store.List[store.Thread], error) {
	return e.db.Threads(ctx, filter, page)
}

// Messages lists what the person and the agent said in a thread, oldest first.
func (e *Engine) Messages(ctx context.Context, threadID string, page store.Page) (store.List[store.Message], error) {
	if _, err := e.Thread(ctx, threadID); err != nil {
		return store.List[store.Message]{}, err
	}
	return e.db.Messages(ctx, threadID, page)
}

// Turns returns up to count turns, oldest first, that end with turn number last.
// A last of zero means the thread's latest.
func (e *Engine) Turns(ctx context.Context, threadID string, last, count int) ([]*Turn, error) {
	latest, err := e.db.LastTurn(ctx, threadID)
	if err != nil {
		return nil, err
	}
	last = min(cmp.Or(last, math.MaxInt32), latest)
	first := max(last-count+1, 1)
	rows, err := e.db.TurnMessages(ctx, threadID, first, last)
	if err != nil {
		return nil, err
	}
	var turns []*Turn
	byNumber := map[int]*Turn{}
	for _, row := range rows {
		turn := byNumber[row.Turn]
		if turn != nil && row.RunID != "" {
			continue // its run tells it better
		}
		m, err := readMessage(row)
		switch {
		case err != nil:
			return nil, err
		case turn == nil && m.Role == llm.User:
			byNumber[row.Turn] = &Turn{Number: row.Turn, Request: m}
			turns = append(turns, byNumber[row.Turn])
		case turn != nil:
			turn.Imported = append(turn.Imported, m)
		}
	}
	runs, err := e.db.ThreadRuns(ctx, threadID, first, last)
	for _, row := range runs {
		if turn := byNumber[row.Turn]; turn != nil {
			run, err := e.load(ctx, row)
			if err != nil {
				return nil, err
			}
			turn.Runs = append(turn.Runs, run)
		}
	}
	return turns, err
}

// RenameThread sets a thread's title.
func (e *Engine) RenameThread(ctx context.Context, id, title string) error {
	if title = headline(title, maxTitle); title == "" {
		return Refuse(ErrInvalid, "a title cannot be empty")
	}
	defer e.Publish(TopicThreads, TopicTurns(id))
	return missing(e.db.Write(ctx, func(tx *store.Tx) error { return tx.RenameThread(id, title) }), "thread", id)
}

// DeleteThread cancels a thread's open run, and removes the thread with its files
// and model requests. The runs that had an effect or a decision stay in the history.
func (e *Engine) DeleteThread(ctx context.Context, id, by string) error {
	if open, err := e.db.OpenRun(ctx, id); err == nil {
		if _, err := e.Cancel(ctx, open.ID, by); err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
	rows, err := e.db.ThreadRuns(ctx, id, 0, math.MaxInt32)
	if err != nil {
		return err
	}
	var keep []string
	for _, row := range rows {
		run, err := e.load(ctx, row)
		if err != nil {
			return err
		}
		if run.HadEffect() || run.hadDecision() || run.hasChildren {
			keep = append(keep, run.ID)
		}
	}
	defer e.Publish(TopicThreads, TopicTurns(id), TopicRuns)
	err = e.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteThread(id, keep) })
	return missing(busy(err), "thread", id)
}

func (r *Run) hadDecision() bool {
	for _, card := range r.Approvals {
		if card.Verdict != "" {
			return true
		}
	}
	return false
}

// busy words a conflict over a thread.
func busy(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return Refuse(ErrConflict, "the agent is still working on this thread's last message: wait for it, or stop it first")
	}
	return err
}
