package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestThePageShowsADraftAsItFormsAndAPersonCanEndItsReview(t *testing.T) {
	seen := make(chan struct{})
	model := llmtest.New(func(request llm.Request) llmtest.Turn {
		last := request.Messages[len(request.Messages)-1]
		switch {
		case strings.HasPrefix(last.Text, "RESULT_OF_STEP_"):
			return llmtest.Turn{Text: "Fertig."}
		case request.Format != nil:
			return llmtest.Turn{Text: "{", Pause: func(ctx context.Context, _ int) { <-ctx.Done() }}
		}
		call := llmtest.Call("write_file", `{"path":"/home/user/b.txt","content":"<b>Käse</b>"}`)
		return llmtest.Turn{Calls: []llm.Call{call}, Raw: `{"name": "write_file", "arguments": ` + string(call.Args) + `}`, Drafted: func(ctx context.Context) {
			select {
			case <-seen:
			case <-ctx.Done():
			}
		}}
	})
	model.Small = true
	s := rig.WithModel(t, model)
	tab := s.Start().Open("/")
	tab.Click("#composer [value=plan]")
	tab.Type("#message", "Schreib <b>Käse</b> in b.txt")
	tab.Click("#composer .send")
	tab.AwaitText(".sketch", "Write /home/user/b.txt")
	close(seen)
	tab.AwaitText("[id^=draft-]", "Write b.txt")
	tab.Audit()
	equal(t, "cards during the review", len(rig.Items[rig.Approval](s, "/approvals")), 0)

	tab.Click("[id^=end-review-] button")
	tab.AwaitText(".repair", "/home/user/b.txt")
	tab.Audit()
	contains(t, s.Do("GET", "/api/v1/approvals", "").Body, `"changes":[{"path":"path","was":"/home/user/b.txt","by":"folder"}]`)
	tab.Click("[value=approve]")
	tab.AwaitText(".summary", "1 change was made")
	equal(t, "the file", s.Read("workspace/b.txt"), "<b>Käse</b>")
}

func TestTypingHasTheModelReadAhead(t *testing.T) {
	s := rig.New(t, func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: "Hej."} }).Start()
	s.Open("/").Type("#message", "H")
	rig.Eventually(t, "the model reads the assistant's tools", func() bool {
		return slices.ContainsFunc(s.Model.ReadAhead(), func(r llm.Request) bool { return len(r.Tools) > 0 })
	})
	equal(t, "runs", len(rig.Items[rig.Run](s, "/runs")), 0)
}

func TestAStrongModelsCardHasNoChangesAndTheAssistantHasTheCommands(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(2)))).Start()
	run := s.Ask("assistant", "plan", "扩容到2个")
	contains(t, s.Do("GET", "/api/v1/runs/"+run.ID, "").Body, `"changes":[]`)
	equal(t, "the run", s.Decide(run.Approvals[0], "approve").Status, "succeeded")
}
