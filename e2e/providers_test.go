package e2e

import (
	"fmt"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// hostedScript answers by the last thing that the person said, and thinks before each reply.
func hostedScript(req llm.Request) llmtest.Turn {
	turn, last := llmtest.Turn{Thinking: "Mal sehen."}, req.Messages[len(req.Messages)-1]
	switch {
	case last.Role == llm.Result:
		turn.Text = "Erledigt."
	case strings.Contains(last.Text, `"farbe"`):
		turn.Text = `{"farbe":"grün","anzahl":3}`
	case req.Format != nil:
		return rig.Calls()(req)
	case strings.Contains(last.Text, "Lieber b.txt"):
		turn.Calls = []llm.Call{llmtest.Call("write_file", `{"path":"b.txt","content":"Grüße"}`)}
	case strings.Contains(last.Text, "Schreib"):
		turn.Calls = []llm.Call{llmtest.Call("write_file", `{"path":"a.txt","content":"Grüße"}`)}
	case strings.Contains(last.Text, "Lies"):
		turn.Calls = []llm.Call{llmtest.Call("read_file", `{"path":"notiz.txt"}`)}
	default:
		turn.Text = "Hallo!"
	}
	return turn
}

func onHosted(t *testing.T, p llmtest.Provider) *rig.Server {
	s := rig.New(t, hostedScript)
	s.Env = append(s.Env, "HOSTED_KEY=sk-test", "SIGNOFF_MODEL=hosted:"+llmtest.Name)
	return s.Write("config.yaml", fmt.Sprintf(`
secrets: {key: {env: HOSTED_KEY}}
models:
  hosted: {api: %s, url: %q, key: "${{ secrets.key }}"}
`, p.API, p.Serve(t, s.Model)))
}

func ended(t *testing.T, run rig.Run, output string) {
	t.Helper()
	if run.Error != "" || string(run.Output) != output {
		t.Fatalf("the run is %s with %s and the error %q; want %s", run.Status, run.Output, run.Error, output)
	}
}

func onlyCard(t *testing.T, run rig.Run) rig.Approval {
	t.Helper()
	if len(run.Approvals) != 1 {
		t.Fatalf("the run is %s with %d cards and the error %q", run.Status, len(run.Approvals), run.Error)
	}
	return run.Approvals[0]
}

func TestEverydayJobsOnEachProvider(t *testing.T) {
	for _, p := range llmtest.Providers() {
		t.Run(p.Name, func(t *testing.T) {
			s := onHosted(t, p).Write("workspace/notiz.txt", "Freitag").Write("agents/maler.yaml", `
prompt: Du wählst Farben.
tools: [read_file]
output: {farbe: {type: string}, anzahl: {type: integer, minimum: 1}}
`).Start()
			ended(t, s.Ask("", "chat", "Hallo"), `"Hallo!"`)

			ended(t, s.Ask("", "chat", "Lies notiz.txt"), `"Erledigt."`)
			seen := s.Model.Requests()
			messages := seen[len(seen)-1].Messages
			contains(t, messages[len(messages)-1].Text, "Freitag")

			card := onlyCard(t, s.Ask("", "chat", "Schreib Grüße in a.txt"))
			rejection := rig.JSON("decision", "reject", "digest", card.Digest, "note", "Lieber b.txt")
			card = onlyCard(t, rig.API[rig.Run](s, "POST", "/approvals/"+card.ID+"?wait=5m", rejection))
			ended(t, s.Decide(card, "approve"), `"Erledigt."`)
			equal(t, "files", s.Read("workspace/a.txt")+"|"+s.Read("workspace/b.txt"), "|Grüße")

			planned := s.Decide(onlyCard(t, s.Ask("", "plan", "Schreib Grüße in a.txt")), "approve")
			equal(t, "the plan's error and file", planned.Error+s.Read("workspace/a.txt"), "Grüße")

			ended(t, s.Ask("maler", "chat", "Lies notiz.txt"), `{"anzahl":3,"farbe":"grün"}`)
		})
	}
}

func TestAnthropicNeedsOnlyItsEnvironment(t *testing.T) {
	s := rig.New(t, hostedScript)
	s.Env = append(s.Env, "ANTHROPIC_BASE_URL="+s.Model.Anthropic(t), "ANTHROPIC_API_KEY=sk-test")
	ended(t, s.Start("--model", "anthropic:"+llmtest.Name).Ask("", "chat", "Hallo"), `"Hallo!"`)
}
