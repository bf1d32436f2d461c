package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"signoff/agents/tool"
)

// Message is what signoff ask sends. Thread is empty for a new one.
type Message struct{ Text, Agent, Mode, Thread, Input string }

// Ask sends a message, and follows its run.
func (s *Session) Ask(ctx context.Context, m Message) error {
	input, err := inputOf(nil, m.Input, nil)
	if err != nil {
		return err
	}
	if m.Thread == "" {
		var thread struct{ ID string }
		if _, err := s.call(ctx, http.MethodPost, "/threads", map[string]any{"agent": m.Agent, "input": input}, &thread); err != nil {
			return err
		}
		m.Thread = thread.ID
		say(s.Progress, "Thread %s\n", m.Thread)
	}
	r, err := s.run(ctx, http.MethodPost, "/threads/"+url.PathEscape(m.Thread)+"/messages", map[string]string{"text": m.Text, "mode": m.Mode})
	return s.follow(ctx, r, err)
}

// Run starts a workflow, and follows it. Each pair, NAME=VALUE, is laid over the JSON object, and read as its schema says.
func (s *Session) Run(ctx context.Context, workflow, object string, pairs []string, key string) error {
	var described struct{ Input *tool.Schema }
	path := "/workflows/" + url.PathEscape(workflow)
	if _, err := s.call(ctx, http.MethodGet, path, nil, &described); err != nil {
		return err
	}
	input, err := inputOf(described.Input, object, pairs)
	if err != nil {
		return err
	}
	r, err := s.run(ctx, http.MethodPost, path+"/runs", map[string]any{"input": input}, "Idempotency-Key", key)
	return s.follow(ctx, r, err)
}

func inputOf(schema *tool.Schema, object string, pairs []string) (json.RawMessage, error) {
	input, err := tool.DecodeArgs(json.RawMessage(object))
	if err != nil {
		return nil, fmt.Errorf("--input: %w", err)
	}
	typed := map[string]any{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not NAME=VALUE", pair)
		}
		var path tool.Path
		for part := range strings.SplitSeq(name, ".") {
			path = append(path, part)
		}
		path.Set(typed, value)
	}
	if schema != nil {
		schema.Coerce(typed)
	}
	for name, value := range typed {
		input[name] = value
	}
	return tool.Encode(input)
}

// Approvals lists the open cards. If somebody is there, it asks about each.
func (s *Session) Approvals(ctx context.Context) error {
	all := []json.RawMessage{}
	for after := ""; ; {
		var page struct {
			Items []json.RawMessage
			Next  string
		}
		if _, err := s.call(ctx, http.MethodGet, "/approvals?limit=500&after="+url.QueryEscape(after), nil, &page); err != nil {
			return err
		}
		if all, after = append(all, page.Items...), page.Next; after == "" {
			break
		}
	}
	if s.JSON {
		return json.NewEncoder(s.Out).Encode(map[string]any{"items": all, "next": ""})
	}
	if len(all) == 0 {
		say(s.Out, "No card is waiting.\n")
	}
	for _, raw := range all {
		var c card
		if err := json.Unmarshal(raw, &c); err != nil {
			return err
		}
		if showCard(s.Out, c); s.Answers != nil {
			if _, err := s.ask(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// Decide answers one card, and follows its run. A card's id names one call for good,
// so without a digest the card's own is sent.
func (s *Session) Decide(ctx context.Context, id string, d Decision) error {
	if d.Args != nil && !json.Valid(d.Args) {
		return errors.New("--args must be a JSON object")
	}
	if d.Digest == "" {
		var c card
		if _, err := s.call(ctx, http.MethodGet, "/approvals/"+url.PathEscape(id), nil, &c); err != nil {
			return err
		}
		d.Digest = c.Digest
	}
	r, err := s.decide(ctx, id, d)
	s.first(id)
	if err = s.follow(ctx, r, err); errors.Is(err, ErrWaiting) {
		say(s.Progress, "The decision is recorded, and %v\n", err)
		return nil
	}
	if err != nil && r.ID != "" && d.Decision == "reject" {
		say(s.Progress, "%v\n", err) // ending the run is what was asked for
		return nil
	}
	return err
}
