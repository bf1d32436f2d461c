package e2e

import (
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestTheDashboardIsWorkedByKeyboard(t *testing.T) {
	sizes := llmtest.Turn{Calls: []llm.Call{scale(1), scale(2), scale(3), scale(4), scale(5)}}
	s := withScale(rig.New(t, llmtest.Sequence(sizes, llmtest.Turn{Text: "Finished."}))).Start()
	tab := s.Open("/approvals")
	tab.AwaitText("main", "Nothing is waiting")
	run := s.Ask("ops", "chat", "Try each size")
	tab.AwaitCount(".card", 5)
	tab.Until(`document.title.startsWith("(5) ")`)
	contains(t, tab.Text(".card"), "ops", "Try each size", "model's own")
	tab.Audit()

	tab.Press("ja")
	tab.AwaitCount(".card", 4)
	tab.Press("rToo few")
	s.Decide(s.Wait(run.ID).Approvals[3], "skip")
	tab.AwaitCount(".card", 3)
	tab.Press(" still\r")
	tab.AwaitText("#recent", "Too few still")
	tab.Press("xjx")
	tab.Click("#bulk [value=approve]")
	tab.AwaitCount(".card", 0)

	var statuses []string
	for _, step := range s.Wait(run.ID).Steps {
		statuses = append(statuses, step.Status)
	}
	equal(t, "steps", statuses, []string{"succeeded", "rejected", "succeeded", "succeeded", "skipped"})
	tab.Go("/?thread="+run.ThreadID).AwaitCount(".step[data-status=succeeded]", 3)
}

func TestTwoTabsApproveOnce(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	run := s.Ask("ops", "chat", "Scale to 3")
	stale := s.Open("/approvals").WithoutScript()
	s.Kill()
	equal(t, "the card after a restart", s.Start().Wait(run.ID).Approvals, run.Approvals)
	live := s.Open("/approvals?agent=ops&tool=scale")
	live.Click(".card [value=approve]")
	live.AwaitCount(".card", 0)
	stale.Click(".card [value=approve]")
	stale.AwaitText("main", "Owner has already decided")
	s.Wait(run.ID)
	equal(t, "calls", scaleCalls(s), "3")
}

func TestAllShownStepsOfAPlanAreApprovedAtOnce(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(1), scale(2), scale(3)))).Start()
	run := s.Ask("ops", "plan", "Scale to 1, then 2, then 3")
	tab := s.Open("/runs/" + run.ID)
	tab.Click(".step:nth-child(2) [value=skip]")
	tab.AwaitText(".steps-head button", "Approve all 2")
	tab.Click(".steps-head button")
	tab.AwaitText(".facts", "Succeeded")
	equal(t, "calls", scaleCalls(s), "1 3")
}
