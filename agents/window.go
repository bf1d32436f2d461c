package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/store"
)

const (
	// bytesPerToken errs on the careful side for prose. Where it is still too
	// hopeful the server refuses, and the request is made again at half the size.
	bytesPerToken = 3
	// messageOverhead stands for a chat template's markup.
	messageOverhead = 24
	shortestExcerpt = 400
)

// fillWindow gives a session as much of the thread as fits three quarters of the
// window, and records what it left out. Turns are dropped in large strides, so
// that the prompt's start, and the server's cache of it, seldom changes.
func (c *consultation) fillWindow(ctx context.Context, session *plan.Session, prompt string, window, squeeze int) error {
	room := window*bytesPerToken*3/4 - len(prompt) - toolBytes(session.Tools)
	room = max(room>>squeeze, shortestExcerpt)

	thread, err := c.readThread(ctx)
	if err != nil {
		return err
	}
	longest := max(room/2, shortestExcerpt)
	if thread.size(longest) > room {
		for len(thread.turns) > 1 && thread.size(longest) > room*2/3 {
			thread.turns = thread.turns[1:]
		}
		for longest > shortestExcerpt && thread.size(longest) > room {
			longest = max(longest*2/3, shortestExcerpt)
		}
	}

	trimmed := Trimmed{Turns: thread.last - len(thread.turns)}
	if prompt != "" {
		session.Messages = []llm.Message{{Role: llm.System, Text: prompt}}
	}
	isChild := c.caller.ParentID != ""
	if session.Evidence = slices.Clone(c.definition.Evidence); !isChild {
		session.Evidence = []plan.Evidence{{Source: plan.FromPerson, Text: plainValues(c.definition.Input)}}
	}
	for i, m := range thread.messages() {
		shown, shortened := thread.show(m, longest)
		trimmed.Texts = trimmed.Texts || shortened
		session.Messages = append(session.Messages, shown)
		if i > 0 || !isChild { // a child's first message is not a person's
			session.Evidence = append(session.Evidence, thread.evidence(m)...)
		}
	}
	var request []string
	for _, m := range thread.turns[len(thread.turns)-1] {
		if m.Role == llm.User {
			text, _ := shorten(m.Text, longest, "")
			request = append(request, text)
		}
	}
	session.Request = strings.Join(request, "\n")

	if trimmed == c.trimmed {
		return nil
	}
	c.trimmed = trimmed
	_, err = c.record(entry{ContextTrimmed, "", &trimmed}, func(tx *store.Tx) error {
		return tx.SetContextFrom(c.caller.ThreadID, trimmed.Turns+1)
	})
	return err
}

// threadText is the part of a thread that a model may be shown.
type threadText struct {
	// opening is the thread's first message, which often holds the task. It is never dropped.
	opening Message
	// turns ends with the run's own, the last of which is number last.
	turns [][]Message
	last  int
	files map[string]string
}

func (c *consultation) readThread(ctx context.Context) (*threadText, error) {
	db, id, last := c.journal.engine.db, c.caller.ThreadID, c.caller.Turn
	if id == "" {
		request := Message{Message: llm.Message{Role: llm.User, Text: c.definition.Request}}
		return &threadText{opening: request, turns: [][]Message{append([]Message{request}, c.soFar...)}, last: 1}, nil
	}
	thread, err := db.Thread(ctx, id)
	if err != nil {
		return nil, err
	}
	first := min(max(thread.ContextFrom, 1), last)
	rows, err := db.TurnMessages(ctx, id, first, last)
	if err == nil && first > 1 {
		var opening []store.Message
		opening, err = db.TurnMessages(ctx, id, 1, 1)
		rows = append(opening[:min(len(opening), 1)], rows...)
	}
	if err != nil {
		return nil, err
	}
	t := &threadText{turns: make([][]Message, last-first+1), last: last, files: map[string]string{}}
	for i, row := range rows {
		m, err := readMessage(row)
		if err != nil {
			return nil, err
		}
		for _, name := range m.Files {
			if t.files[name], err = db.AttachmentText(ctx, id, name); err != nil {
				return nil, fmt.Errorf("read the attachment %s: %w", name, err)
			}
		}
		if i == 0 {
			t.opening = m
		}
		if row.Turn >= first {
			t.turns[row.Turn-first] = append(t.turns[row.Turn-first], m)
		}
	}
	t.turns[last-first] = append(t.turns[last-first], c.soFar...)
	return t, nil
}

func (t *threadText) messages() []Message {
	all := slices.Concat(t.turns...)
	if len(t.turns) < t.last {
		return append([]Message{t.opening}, all...)
	}
	return all
}

// size is how many bytes show gives for the whole, near enough.
func (t *threadText) size(longest int) (size int) {
	add := func(m *Message) {
		size += messageOverhead + min(len(m.Text), longest) + min(len(m.Instructions), longest) + len(m.Screen)
		for _, name := range m.Files {
			size += messageOverhead + min(len(t.files[name]), longest)
		}
		for _, call := range m.Calls {
			size += messageOverhead + min(len(call.Args), longest)
		}
	}
	if len(t.turns) < t.last {
		add(&t.opening)
	}
	for _, turn := range t.turns {
		for i := range turn {
			add(&turn[i])
		}
	}
	return size
}

// show is a message as the model gets it, with no part longer than longest.
func (t *threadText) show(m Message, longest int) (shown llm.Message, shortened bool) {
	excerpt := func(text, attachment string) string {
		text, cut := shorten(text, longest, attachment)
		shortened = shortened || cut
		return text
	}
	shown = m.Message
	shown.Text = excerpt(m.Text, m.Spill)
	if m.Instructions != "" {
		shown.Text = excerpt(m.Instructions, "") + "\n\n" + shown.Text
	}
	for _, name := range m.Files {
		shown.Text += fmt.Sprintf("\n\nAttached file %s%s:\n%s", attachmentFolder, name, excerpt(t.files[name], name))
	}
	if m.Screen != "" {
		shown.Text += "\n\n" + m.Screen
	}
	shown.Calls = slices.Clone(m.Calls)
	for i, call := range shown.Calls {
		if len(call.Args) > longest {
			shown.Calls[i].Args, shortened = shortenArgs(call.Args, longest), true
		}
	}
	return shown, shortened
}

// evidence is what a message adds to the sources. Errors do not count: they often
// repeat the very value that the model made up.
func (t *threadText) evidence(m Message) (evidence []plan.Evidence) {
	switch {
	case m.Role == llm.User:
		evidence = []plan.Evidence{{Source: plan.FromPerson, Text: m.Text}, {Source: plan.FromSelection, Text: m.Screen}, {Source: plan.FromResult, Text: m.Instructions}}
		for _, name := range m.Files {
			evidence = append(evidence, plan.Evidence{Source: plan.FromPerson, Text: attachmentFolder + name + "\n" + t.files[name]})
		}
	case m.Status == Succeeded:
		evidence = []plan.Evidence{{Source: plan.FromResult, Text: m.Text}}
	}
	return evidence
}
