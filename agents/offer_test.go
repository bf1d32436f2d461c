package agents_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/tool/web"
	"signoff/skills"
)

// withLibrary gives the agent the allowed ones of: pdf, payroll, and so many fillers.
func withLibrary(fillers int, allowed ...string) func(*world) {
	files := fstest.MapFS{}
	add := func(name, description string) {
		files["all/"+name+"/SKILL.md"] = &fstest.MapFile{Data: fmt.Appendf(nil, "---\nname: %s\ndescription: %s\n---\nSteps of %[1]s.", name, description)}
	}
	add("pdf", "Fill in PDF forms.")
	add("payroll", "Work out wages.")
	for i := range fillers {
		add(fmt.Sprint("filler-", i), strings.Repeat("Some routine chore. ", 15))
	}
	return func(w *world) {
		w.setup.Tools, w.setup.Agents[0].Skills = nil, allowed
		w.setup.Skills = skills.Open(skills.Options{Sources: []skills.Source{{Name: "test", Dir: "all", FS: files}}})
	}
}

// offered names the tools in the model's last request.
func (w *world) offered() (names []string) {
	for _, each := range last(w.model.Requests()).Tools {
		names = append(names, each.Name)
	}
	return names
}

func TestAnAgentReachesOnlyTheSkillsThatItNames(t *testing.T) {
	w := newWorld(t, withLibrary(0, "pdf"))
	w.chat("/payroll hello")
	w.wantIn(w.told(), "- pdf: Fill in PDF forms.")
	w.equal(strings.Contains(w.told(), "wages") || strings.Contains(w.told(), "Steps of"), false)
	w.equal(w.offered(), "[read_skill read_skill_file list_skill_directory]")

	w.wantStates(w.chat("go", calls(`read_skill {"name":"pdf"}`, `read_skill {"name":"payroll"}`)), "succeeded: succeeded failed")
	w.wantIn(w.told(), "Steps of pdf.", `there is no skill "payroll"`)
	w.chat("/pdf this one")
	w.wantIn(w.told(), "Steps of pdf.", "this one")
}

func TestAnAgentWithoutSkillsIsToldOfNone(t *testing.T) {
	w := newWorld(t, withLibrary(0))
	w.chat("Fill in a PDF form")
	w.equal(len(w.offered()), 0)
	w.equal(strings.Contains(w.told(), "Skills"), false)
}

func TestAThousandSkillsFitASmallWindow(t *testing.T) {
	const window, bytesPerToken = 8192, 3
	w := newWorld(t, withLibrary(998, "*"))
	w.equal(must(w.setup.Servers["ollama"].Model(strings.TrimPrefix(w.setup.Model, "ollama:")).Info(w.ctx)).Window, window)
	r := w.chat("A routine chore: fill in this PDF form", calls(`search_skills {"query":"wages"}`), calls(`read_skill {"name":"payroll"}`))
	w.wantStates(r, "succeeded: succeeded succeeded")
	w.wantIn(w.told(), "- pdf: ", "1000 skills in all", "- payroll: Work out wages.", "Steps of payroll.")
	if size := len(must(tool.Encode(last(w.model.Requests())))); size > window*bytesPerToken/4 {
		t.Errorf("the request has %d bytes, over a quarter of the window", size)
	}
}

func TestALargeToolSetIsNarrowedAndTheRestStayGated(t *testing.T) {
	w := newWorld(t)
	do := func(context.Context, struct{}) (string, error) { return "done", nil }
	w.setup.Tools = []*tool.Tool{tool.Func("desk_refund", "Refund an order.", do)}
	for i := range 300 {
		w.setup.Tools = append(w.setup.Tools, tool.Func(fmt.Sprint("desk_chore", i), strings.Repeat("Something dull. ", 10), do))
	}
	w.setup.Agents[0].Tools = []string{"desk_*"}
	w.ok(w.Configure(w.setup))
	r := w.chat("Refund my order", calls(`desk_chore250 {}`))
	w.equal(w.offered(), "[desk_refund]")
	w.wantStates(w.decide(w.card(r), agents.Approve), "succeeded: succeeded")
}

func TestARunWaitsForToolsThatAreOnTheirWay(t *testing.T) {
	w := newWorld(t)
	complete := w.setup
	w.setup.Tools, w.setup.Settle = nil, func(context.Context) { _ = w.Configure(complete) }
	w.restart()
	r := w.chat("Scale to 3", calls(`scale {"replicas":3}`))
	w.equal(slices.Contains(w.offered(), "scale"), true)
	w.restart()
	w.wantStates(w.decide(w.card(r), agents.Approve), "succeeded: succeeded")
	w.equal(len(w.ran()), 1)
}

func TestGetRunsUnaskedPostAsksAndALostAnswerIsUnknown(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	w := newWorld(t, func(w *world) {
		w.setup.Tools = []*tool.Tool{must(web.New(web.Options{AllowHosts: []web.Host{must(web.ParseHost(server.Listener.Addr().String()))}}, nil))}
	})
	request := func(method, path string) *agents.Run {
		return w.chat("go", calls(fmt.Sprintf(`http_request {"method":%q,"url":%q}`, method, server.URL+path)))
	}
	w.wantStates(request("GET", "/"), "succeeded: succeeded")
	w.wantStates(request("GET", "/drop"), "succeeded: failed")
	card := w.card(request("POST", "/"))
	w.equal(posts.Load(), 0)
	w.wantStates(w.decide(card, agents.Approve), "succeeded: succeeded")

	r := w.decide(w.card(request("POST", "/drop")), agents.Approve)
	w.wantStates(r, "waiting: unknown")
	w.equal(w.card(r).Kind, agents.KindOutcome)
	w.equal(posts.Load(), 2)
}
