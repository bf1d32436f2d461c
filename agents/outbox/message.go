package outbox

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"signoff/agents"
	"signoff/agents/tool/notify"
	"signoff/store"
)

const (
	mostLines     = 5
	longestDetail = 200
)

// line tells one piece of news. Without details it holds only names.
func line(news agents.Announcement, details bool) string {
	text, detail := fmt.Sprintf("A run of %s failed, started by %s", news.Run.Agent, news.Run.Owner), news.Error
	if card := news.Card; card != nil {
		text, detail = Headline(card), card.Sentence
	}
	if details && !news.Run.Private && detail != "" {
		if runes := []rune(detail); len(runes) > longestDetail {
			detail = string(runes[:longestDetail]) + "…"
		}
		text += ": " + detail
	}
	return notify.Inert(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " "))
}

// Headline says what a card waits for, and tells nothing that a person or a model wrote.
func Headline(card *agents.Approval) string {
	what := card.Call.Tool + " waits for approval"
	switch card.Kind {
	case agents.KindQuestion:
		what = "A question waits for an answer"
	case agents.KindOutcome:
		what = card.Call.Tool + " was interrupted and needs a check"
	}
	return fmt.Sprintf("%s in %s, started by %s", what, card.Asker.Agent, card.Asker.Owner)
}

// message links to pages, which need a sign-in and change nothing.
func message(notices []store.Notice, baseURL string) string {
	baseURL = strings.TrimSuffix(baseURL, "/")
	if len(notices) == 1 {
		return "Signoff: " + notices[0].Text + "\n" + baseURL + "/runs/" + notices[0].RunID
	}
	lines := []string{fmt.Sprintf("Signoff: %d things need a look", len(notices))}
	for _, n := range notices[:min(len(notices), mostLines)] {
		lines = append(lines, "- "+n.Text)
	}
	if more := len(notices) - mostLines; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	if slices.ContainsFunc(notices, func(n store.Notice) bool { return n.CardID != "" }) {
		lines = append(lines, baseURL+"/approvals")
	}
	if slices.ContainsFunc(notices, func(n store.Notice) bool { return n.CardID == "" }) {
		lines = append(lines, baseURL+"/runs?status=failed")
	}
	return strings.Join(lines, "\n")
}
