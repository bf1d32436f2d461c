package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// startHeldCall returns once an approved call has had its effect, and still runs.
func startHeldCall(t *testing.T) (s *rig.Server, run rig.Run, release func()) {
	s = withScale(rig.New(t, rig.Calls(scale(3)))).Write("workspace/hold", "").Start()
	run = s.Ask("ops", "chat", "Scale to 3")
	rig.API[rig.Run](s, "POST", "/approvals/"+run.Approvals[0].ID, rig.JSON("decision", "approve", "digest", run.Approvals[0].Digest))
	rig.Eventually(t, "the tool was called", func() bool { return scaleCalls(s) != "" })
	return s, run, func() { _ = os.Remove(filepath.Join(s.Data, "workspace", "hold")) }
}

func TestACallCutShortByAKillIsUnknown(t *testing.T) {
	s, run, release := startHeldCall(t)
	s.Kill()
	release()
	run = s.Start().Wait(run.ID)
	equal(t, "the step", run.Steps[0].Status, "unknown")
	equal(t, "the card", run.Approvals[0].Kind, "outcome")

	tab := s.Open("/approvals")
	tab.AwaitText(".card", "may still finish")
	tab.Click("button[value=done]")
	tab.AwaitText("#recent", "Marked as done by owner")
	equal(t, "the run", s.Wait(run.ID).Status, "succeeded")
	equal(t, "calls", scaleCalls(s), "3")
}

func TestSIGTERMLetsACallFinish(t *testing.T) {
	s, run, release := startHeldCall(t)
	equal(t, "signal", syscall.Kill(s.PID(), syscall.SIGTERM), nil)
	// A request that waits for a run is released as soon as the server is draining.
	equal(t, "the step while draining", s.Wait(run.ID).Steps[0].Status, "running")
	release()
	equal(t, "the exit", s.Signal(0), nil)
	equal(t, "the step", s.Start().Wait(run.ID).Steps[0].Status, "succeeded")
	equal(t, "calls", scaleCalls(s), "3")
}

func refusedToStart(t *testing.T, s *rig.Server, args ...string) string {
	t.Helper()
	output, err := s.Command(args...).CombinedOutput()
	if err == nil {
		t.Fatalf("signoff %v succeeded: %s", args, output)
	}
	return string(output)
}

func TestAWrongStartIsRefusedByName(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	contains(t, refusedToStart(t, s, "--addr", "127.0.0.1:0"), s.Data)
	contains(t, refusedToStart(t, s, "--data", t.TempDir()), "--addr")
	s.Kill()
	contains(t, refusedToStart(t, s, "--workspace", s.Data), "--workspace")
	contains(t, refusedToStart(t, s, "--model", "llama"), "SERVER:NAME")
	s.Write("config.yaml", "tools:\n  broken: [\n")
	contains(t, refusedToStart(t, s), "config.yaml:2:")
}

func TestCheckReportsFileAndLine(t *testing.T) {
	s := withScale(rig.New(t, says("Hello.")))
	equal(t, "a sound installation", s.Command("check").Run(), nil)
	s.Write("agents/typo.yaml", "prompt: Hello.\ntools: [scael]\n")
	contains(t, refusedToStart(t, s, "check"), `typo.yaml:2: unknown tool "scael"; did you mean "scale"?`)
}

func TestTheConfigurationReloadsOnSave(t *testing.T) {
	s := rig.New(t, rig.Calls(scale(3))).Start()
	tab := s.Open("/settings")
	withScale(s)
	tab.Click("button[value=scale]")
	tab.AwaitText(".toast", "were found")
	tab.AwaitText("main", "ops")
	card := s.Ask("ops", "chat", "Scale to 3").Approvals[0]

	s.Write("config.yaml", "tols: {}\n")
	tab.AwaitText(".callout.bad", "config.yaml:1:")
	tab.Audit()
	s.Decide(card, "approve")
	equal(t, "calls under the last good version", scaleCalls(s), "3")
}

func TestAnOpenAICompatibleServer(t *testing.T) {
	s := rig.New(t, says("Hello from the gateway."))
	s.Env = append(s.Env, "OPENAI_BASE_URL="+s.Model.OpenAI(t), "SIGNOFF_MODEL=openai:"+llmtest.Name)
	equal(t, "output", string(s.Start().Ask("", "", "Hi").Output), `"Hello from the gateway."`)
}

func TestARealModelChangesNothingUnasked(t *testing.T) {
	address, model := os.Getenv("SIGNOFF_TEST_OLLAMA"), os.Getenv("SIGNOFF_TEST_MODEL")
	llmtest.Real(t)
	s := rig.New(t, nil).Write("agents/writer.yaml", "prompt: You write files. Be brief.\ntools: [write_file]\n")
	s.Env = append(s.Env, "OLLAMA_HOST="+address)
	run := s.Start("--model", "ollama:"+model).Ask("writer", "plan", "Write hello to a.txt")
	if run.Status == "running" || strings.Contains(run.Error, "reachable") || s.Read("workspace/a.txt") != "" {
		t.Fatalf("the run is %+v, and the file holds %q", run, s.Read("workspace/a.txt"))
	}
	contains(t, s.Do("GET", "/runs/"+run.ID, "").Body, "Planner asked "+model)
}
