package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/store"
	"signoff/store/storetest"
)

const (
	systemPrompt = "You are under test."
	// patience only keeps a broken test from hanging.
	patience = 20 * time.Second
)

// world is an engine on real SQLite, with a scripted Ollama and tools that log their calls.
type world struct {
	*agents.Engine
	*desk
	t     *testing.T
	ctx   context.Context
	dir   string
	db    *store.DB
	model *llmtest.Model
	setup agents.Setup

	mu               sync.Mutex
	turns            []llmtest.Turn
	script, reviewer llmtest.Script
}

func newWorld(t *testing.T, adjust ...func(*world)) *world {
	t.Helper()
	w := &world{t: t, ctx: t.Context(), dir: t.TempDir(), desk: newDesk()}
	w.model = llmtest.New(w.reply)
	agent := &spec.Agent{Name: agents.DefaultAgent, Prompt: systemPrompt}
	w.setup = agents.Setup{Model: "ollama:" + llmtest.Name, Tools: w.tools(), Agents: []*spec.Agent{agent}}
	for _, each := range adjust {
		each(w)
	}
	for _, each := range w.setup.Tools {
		agent.Tools = append(agent.Tools, each.Name)
	}
	if w.setup.Servers == nil {
		w.setup.Servers = map[string]llm.Server{"ollama": must(ollama.New(ollama.Options{URL: w.model.Ollama(t)}))}
	}
	w.start()
	t.Cleanup(w.crash)
	return w
}

// smallModel turns the repairs on.
func smallModel(w *world) { w.model.Small = true }

func (w *world) start() {
	w.db = must(storetest.Open(w.t, w.dir))
	w.Engine = agents.New(w.db)
	w.ok(w.Configure(w.setup))
	w.ok(w.Start(w.ctx))
}

// crash takes the store from under the engine, so nothing more reaches the journal.
func (w *world) crash() {
	w.ok(w.db.Close())
	over, cancel := context.WithCancel(context.Background())
	cancel()
	w.Shutdown(over)
}

func (w *world) restart() {
	w.crash()
	w.start()
}

func (w *world) toolNamed(name string) *tool.Tool {
	return w.setup.Tools[slices.IndexFunc(w.setup.Tools, func(t *tool.Tool) bool { return t.Name == name })]
}

// reply gives the queued turns. The reviewer has no objection, and a planner with
// nothing queued has nothing to add.
func (w *world) reply(req llm.Request) llmtest.Turn {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case strings.Contains(string(req.Format), "part_missing") && w.reviewer != nil:
		return w.reviewer(req)
	case strings.Contains(string(req.Format), "part_missing"):
		return llmtest.Turn{Text: `{"verdict":"right","feedback":""}`}
	case w.script != nil:
		return w.script(req)
	case len(w.turns) > 0:
		turn := w.turns[0]
		w.turns = w.turns[1:]
		return turn
	case strings.HasPrefix(last(req.Messages).Text, "RESULT_OF_STEP_"):
		return llmtest.Turn{}
	}
	return llmtest.Turn{Text: "Finished."}
}

func (w *world) queue(turns ...llmtest.Turn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.turns = append(w.turns, turns...)
}

// calls is a turn of calls, each written as a tool's name, a space and its arguments.
func calls(written ...string) (turn llmtest.Turn) {
	for _, each := range written {
		name, args, _ := strings.Cut(each, " ")
		turn.Calls = append(turn.Calls, llmtest.Call(name, args))
	}
	return turn
}

func (w *world) post(req agents.Request) store.Run {
	w.t.Helper()
	req.By, req.Origin = "ada", "chat"
	row, err := w.Send(w.ctx, req)
	w.ok(err)
	return row
}

func (w *world) chat(text string, turns ...llmtest.Turn) *agents.Run {
	w.t.Helper()
	return w.followUp("", text, turns...)
}

func (w *world) followUp(threadID, text string, turns ...llmtest.Turn) *agents.Run {
	w.t.Helper()
	w.queue(turns...)
	return w.settle(w.post(agents.Request{ThreadID: threadID, Text: text}).ID)
}

func (w *world) plan(text string, turns ...llmtest.Turn) *agents.Run {
	w.t.Helper()
	w.queue(turns...)
	return w.settle(w.post(agents.Request{Text: text, Mode: agents.ModePlan}).ID)
}

func (w *world) retry(r *agents.Run, turns ...llmtest.Turn) *agents.Run {
	w.t.Helper()
	w.queue(turns...)
	row, err := w.Retry(w.ctx, r.ThreadID, "", "ada", "chat")
	w.ok(err)
	return w.settle(row.ID)
}

// settle returns the run once it waits for a person or has ended.
func (w *world) settle(runID string) *agents.Run {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	r, err := w.Wait(ctx, runID)
	w.ok(errors.Join(err, ctx.Err()))
	return r
}

func (w *world) try(card *agents.Approval, d agents.Decision) error {
	d.Digest, d.By = card.Digest, "ada"
	_, err := w.Decide(w.ctx, card.ID, d)
	return err
}

func (w *world) decideWith(card *agents.Approval, d agents.Decision) *agents.Run {
	w.t.Helper()
	w.ok(w.try(card, d))
	return w.settle(card.RunID)
}

func (w *world) decide(card *agents.Approval, verdict agents.Verdict) *agents.Run {
	w.t.Helper()
	return w.decideWith(card, agents.Decision{Verdict: verdict})
}

func withArgs(verdict agents.Verdict, args string) agents.Decision {
	return agents.Decision{Verdict: verdict, Args: json.RawMessage(args)}
}

// card is the one card that the run waits for.
func (w *world) card(r *agents.Run) *agents.Approval {
	w.t.Helper()
	if len(r.Open()) != 1 {
		w.t.Fatalf("%d open cards, want 1; the run is %s (%s)", len(r.Open()), states(r), r.Error)
	}
	return r.Open()[0]
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// states spells a run's status and its steps': "waiting: succeeded waiting".
func states(r *agents.Run) string {
	text := r.Status + ":"
	for _, s := range r.Steps {
		text += " " + string(s.Status)
	}
	return text
}

func (w *world) wantStates(r *agents.Run, want string) {
	w.t.Helper()
	if got := states(r); got != want {
		w.t.Fatalf("the run is %q (%s), want %q", got, r.Error, want)
	}
}

func (w *world) wantRan(want ...string) {
	w.t.Helper()
	if got := w.ran(); !slices.Equal(got, want) {
		w.t.Fatalf("ran %q, want %q", got, want)
	}
}

func (w *world) wantRefused(err, kind error, words string) {
	w.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		w.t.Fatalf("got the error %v, want %q with %q", err, kind, words)
	}
}

func (w *world) wantIn(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Fatalf("%q is not in:\n%.2000s", part, text)
		}
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if g, s := plain(got), plain(want); g != s {
		w.t.Fatalf("got %s, want %s", g, s)
	}
}

func plain(value any) string {
	if raw, ok := value.(json.RawMessage); ok {
		return string(raw)
	}
	return fmt.Sprint(value)
}

// told is the last request that the model got, a line for each message. It fails
// the test unless each call in it has its result.
func (w *world) told() string {
	w.t.Helper()
	var lines []string
	unanswered := 0
	for _, m := range last(w.model.Requests()).Messages {
		if (m.Role == llm.Result) != (unanswered > 0) {
			w.t.Fatalf("calls and results do not pair up after:\n%s", strings.Join(lines, "\n"))
		}
		unanswered = max(unanswered-1, len(m.Calls))
		lines = append(lines, string(m.Role)+": "+m.Text)
	}
	return strings.Join(lines, "\n")
}

func (w *world) eventually(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("never happened: %s", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func last[T any](list []T) T { return list[len(list)-1] }
