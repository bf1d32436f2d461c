package agents

import (
	"context"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/skills"
	"signoff/store"
)

const (
	// messageOverhead stands for a chat template's markup.
	messageOverhead = 24
	shortestExcerpt = 400
	// summaryShare divides the room, to give the summary's.
	summaryShare = 6
)

// fillWindow gives a session as much of the thread as fits three quarters of the
// window, and records what it left out. Turns are dropped in large strides, so
// that the prompt's start, and the server's cache of it, seldom changes.
// The tools named in later are offered if the thread has a skill's instructions.
func (c *consultation) fillWindow(ctx context.Context, session *plan.Session, prompt string, later []string, window, squeeze int) error {
	room := window*bytesPerToken*3/4 - len(prompt) - toolBytes(session.Tools)
	room = max(room>>squeeze, shortestExcerpt)

	thread, err := c.readThread(ctx)
	if err != nil {
		return err
	}
	longest := thread.fit(room)
	summary, summarised := summarise(thread.dropped, room/summaryShare)
	trimmed := Trimmed{Turns: thread.last - len(thread.turns), Summarised: summarised}
	if prompt != "" {
		session.Messages = []llm.Message{{Role: llm.System, Text: prompt}}
	}
	isChild := c.caller.ParentID != ""
	if session.Evidence = slices.Clone(c.definition.Evidence); !isChild {
		session.Evidence = []plan.Evidence{{Source: plan.FromPerson, Text: plainValues(c.definition.Input)}}
	}
	for i, m := range thread.messages() {
		shown, shortened := thread.show(m, longest)
		if i == 0 && summary != "" {
			shown.Text += "\n\n" + summary
		}
		if trimmed.Texts = trimmed.Texts || shortened; shortened && m.Role == llm.Result {
			offerAlso(session, ReadResultTool)
		}
		session.Messages = append(session.Messages, shown)
		if m.Instructions != "" || m.Tool == skills.ReadTool && m.Status == Succeeded {
			for _, name := range later {
				offerAlso(session, name)
			}
		}
		if m.Role == llm.Result {
			session.Succeeded[m.CallID], session.Declined[m.CallID] = m.Status == Succeeded, m.Status == Rejected || m.Status == Skipped
		}
		if i > 0 || !isChild { // a child's first message is not a person's
			session.Evidence = append(session.Evidence, thread.evidence(m)...)
		}
	}
	for _, m := range slices.Concat(thread.dropped[len(thread.dropped)-summarised:]...) {
		if m.Role == llm.User {
			session.Evidence = append(session.Evidence, plan.Evidence{Source: plan.FromPerson, Text: m.Text})
		}
	}
	var request []string
	for _, m := range thread.turns[len(thread.turns)-1] {
		if m.Role == llm.User {
			text, _ := shorten(m.Text, longest, "")
			request = append(request, text)
		}
	}
	session.Request, session.Since = strings.Join(request, "\n"), len(thread.turns[len(thread.turns)-1])-1

	if trimmed == c.trimmed || c.journal == nil {
		return nil
	}
	c.trimmed = trimmed
	_, err = c.record(entry{ContextTrimmed, "", &trimmed}, func(tx *store.Tx) error {
		return tx.SetContextFrom(c.caller.ThreadID, trimmed.Turns+1)
	})
	return err
}

// offerAlso makes one of a session's spare tools known to its model.
func offerAlso(session *plan.Session, name string) {
	if i := slices.IndexFunc(session.Spare, func(t *tool.Tool) bool { return t.Name == name }); i >= 0 && len(session.Tools) > 0 {
		session.Tools, session.Spare = append(session.Tools, session.Spare[i]), slices.Delete(session.Spare, i, i+1)
	}
}
