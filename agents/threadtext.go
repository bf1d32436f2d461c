package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/store"
)

// threadText is the part of a thread that a model may be shown.
type threadText struct {
	// opening is the thread's first message, which often holds the task. It is never dropped.
	opening Message
	// turns ends with the run's own, the last of which is number last.
	turns [][]Message
	last  int
	// dropped holds the latest of the turns before those.
	dropped [][]Message
	files   map[string]string
}

func (c *consultation) readThread(ctx context.Context) (*threadText, error) {
	e, id, last := c.engine, c.caller.ThreadID, c.caller.Turn
	db := e.db
	if id == "" || c.opening != nil {
		request := *cmp.Or(c.opening, &Message{Message: llm.Message{Role: llm.User, Text: c.definition.Request}})
		t := &threadText{opening: request, turns: [][]Message{append([]Message{request}, c.soFar...)}, last: 1}
		return t, e.noteUndos(ctx, id, t)
	}
	thread, err := db.Thread(ctx, id)
	if err != nil {
		return nil, err
	}
	first := min(max(thread.ContextFrom, 1), last)
	oldest := max(first-mostSummarised, 1)
	rows, err := db.TurnMessages(ctx, id, oldest, last)
	if err == nil && oldest > 1 {
		var opening []store.Message
		opening, err = db.TurnMessages(ctx, id, 1, 1)
		rows = append(opening[:min(len(opening), 1)], rows...)
	}
	if err != nil {
		return nil, err
	}
	t := &threadText{turns: make([][]Message, last-oldest+1), last: last, files: map[string]string{}}
	for i, row := range rows {
		m, err := readMessage(row)
		if err != nil {
			return nil, err
		}
		for _, name := range m.Files {
			if i > 0 && row.Turn < first {
				break
			}
			if t.files[name], err = db.AttachmentText(ctx, id, name); err != nil {
				return nil, fmt.Errorf("read the attachment %s: %w", name, err)
			}
		}
		if i == 0 {
			t.opening = m
		}
		if row.Turn >= oldest {
			t.turns[row.Turn-oldest] = append(t.turns[row.Turn-oldest], m)
		}
	}
	t.dropped, t.turns = slices.Clip(t.turns[:first-oldest]), t.turns[first-oldest:]
	t.turns[last-first] = append(t.turns[last-first], c.soFar...)
	return t, e.noteUndos(ctx, id, t)
}

func (t *threadText) messages() []Message {
	all := slices.Concat(t.turns...)
	if len(t.turns) < t.last {
		return append([]Message{t.opening}, all...)
	}
	return all
}

// size is the room that show takes for the whole, near enough.
func (t *threadText) size(longest int) (size int) {
	add := func(m *Message) {
		size += messageOverhead + weight(m.Text, longest) + weight(m.Instructions, longest) + len(m.Screen)
		size += weight(m.undone, longest)
		for _, name := range m.Files {
			size += messageOverhead + weight(t.files[name], longest)
		}
		for _, call := range m.Calls {
			size += messageOverhead + weight(string(call.Args[:min(len(call.Args), longest)]), longest)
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
	for _, m := range t.turns[len(t.turns)-1] { // servers leave the thinking of earlier turns out
		size += weight(m.Thinking, len(m.Thinking))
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
	if shown.Text = excerpt(m.Text, m.Spill); shortened && m.Role == llm.Result {
		shown.Text += fmt.Sprintf("\n[%s can search the whole result, whose id is %s.]", ReadResultTool, m.CallID)
	}
	if m.Instructions != "" {
		shown.Text = excerpt(m.Instructions, "") + "\n\n" + shown.Text
	}
	for _, name := range m.Files {
		shown.Text += fmt.Sprintf("\n\nAttached file %s%s:\n%s", attachmentFolder, name, excerpt(t.files[name], name))
	}
	if m.Screen != "" {
		shown.Text += "\n\n" + m.Screen
	}
	shown.Text += excerpt(m.undone, "")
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
			evidence = append(evidence,
				plan.Evidence{Source: plan.FromPerson, Text: attachmentFolder + name},
				plan.Evidence{Source: plan.FromAttachment, Text: t.files[name]})
		}
	case m.Status == Succeeded:
		evidence = []plan.Evidence{{Source: plan.FromResult, Text: m.Text}}
	}
	return evidence
}

// fit drops old turns until the rest fit room, and returns how long each text may then be.
func (t *threadText) fit(room int) (longest int) {
	longest = max(room/2, shortestExcerpt)
	left := func() int {
		if len(t.turns) < t.last {
			return room - room/summaryShare
		}
		return room
	}
	if t.size(longest) <= left() {
		return longest
	}
	for len(t.turns) > 1 && t.size(longest) > room/2 {
		t.dropped, t.turns = append(t.dropped, t.turns[0]), t.turns[1:]
	}
	t.dropped = t.dropped[max(len(t.dropped)-mostSummarised, 0):]
	for longest > shortestExcerpt && t.size(longest) > left() {
		longest = max(longest*2/3, shortestExcerpt)
	}
	return longest
}
