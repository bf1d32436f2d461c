package e2e

import (
	"slices"
	"testing"

	"signoff/agents/llm/llmtest"
)

func TestThinkingGoesBackAcrossARestart(t *testing.T) {
	for _, p := range slices.DeleteFunc(llmtest.Providers(), func(p llmtest.Provider) bool { return !p.ReturnsThinking }) {
		t.Run(p.Name, func(t *testing.T) {
			s := onHosted(t, p).Start()
			card := onlyCard(t, s.Ask("", "chat", "Schreib Grüße in a.txt"))
			s.Kill()
			ended(t, s.Start().Decide(card, "approve"), `"Erledigt."`)
			seen := s.Model.Requests()
			messages := seen[len(seen)-1].Messages
			equal(t, "thinking", messages[len(messages)-2].Thinking, "Mal sehen.")
		})
	}
}
