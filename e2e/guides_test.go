package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// guideFiles are the files that docs/workflows.md shows, by their path below .signoff.
func guideFiles(t *testing.T) map[string]string {
	page, err := os.ReadFile(filepath.Join(rig.Root(), "docs", "workflows.md"))
	files := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)```yaml\n# \\.signoff/(\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		files[match[1]] = match[2]
	}
	if err != nil || len(files) != 3 {
		t.Fatalf("found %d files in the guide: %v", len(files), err)
	}
	return files
}

func guideServer(t *testing.T) *rig.Server {
	s := rig.New(t, func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: "In short.\x1b[2J"} }).Write("workspace/notes.md", "Notes.\n")
	for name, content := range guideFiles(t) {
		s.Write(name, content)
	}
	return s
}

type ending struct {
	out, progress string
	status        int
}

func finish(t *testing.T, command *exec.Cmd, typed string) ending {
	t.Helper()
	var out, progress bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(typed), &out, &progress
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return ending{out.String(), progress.String(), command.ProcessState.ExitCode()}
}

func (e ending) want(t *testing.T, status int, words ...string) ending {
	t.Helper()
	for _, word := range append(words, "") {
		if e.status != status || !strings.Contains(e.out+e.progress, word) {
			t.Fatalf("want the status %d and %q, got %+v", status, word, e)
		}
	}
	return e
}

func TestTheWorkflowGuideRunsFromTheCommandLine(t *testing.T) {
	s := guideServer(t).Start()
	finish(t, s.Command("check"), "").want(t, 0, "No errors")
	finish(t, s.Command("run", "digest"), "").want(t, 1, "files")
	finish(t, s.Command("run", "digset"), "").want(t, 1, `did you mean "digest"`)
	finish(t, s.Command("run", "digest", "files=absent.md"), "").want(t, 1, "step each[0].notes failed")

	waiting := finish(t, s.Command("run", "digest", "files=notes.md", "--json"), "y\n").want(t, 3, "succeeded Read", "model's own values: content")
	var run rig.Run
	if err := json.Unmarshal([]byte(waiting.out), &run); err != nil || strings.Contains(waiting.progress, "\x1b") || s.Read("workspace/notes.md.summary") != "" {
		t.Fatalf("a pipe decided a card, or a model reached the terminal: %v, %+v", err, waiting)
	}
	finish(t, s.Command("approvals"), "").want(t, 0, run.Approvals[0].ID)
	finish(t, s.Command("approvals", "approve", run.Approvals[0].ID), "").want(t, 0, "1 summaries")
	finish(t, s.Command("approvals", "approve", run.Approvals[0].ID), "").want(t, 1, "already")

	undo := rig.API[rig.Run](s, http.MethodPost, "/runs/"+run.ID+"/steps/each%5B0%5D.save/undo?wait=1m", "")
	if before := s.Read("workspace/notes.md.summary"); s.Decide(undo.Approvals[0], "approve").Status != "succeeded" || before == "" || s.Read("workspace/notes.md.summary") != "" {
		t.Error("the summary was not written and undone")
	}

	finish(t, s.Command("run", "report", "--interactive"), "answer\nWeekly\ny\n").want(t, 0)
	if got := s.Read("workspace/report.md"); got != "# Weekly\nNotes.\n" {
		t.Errorf("the report is %q", got)
	}
}

func TestCommandsFindTheServerOrServeThemselves(t *testing.T) {
	s := guideServer(t)
	ask := func() {
		finish(t, withoutAddress(s.Command("ask", "Sum", "up", "-")), "piped text").want(t, 0, "In short.<U+001B>[2J")
	}
	ask()
	s.Start()
	ask()
	if threads := rig.Items[struct{ Title string }](s, "/threads"); len(threads) != 2 || threads[0].Title != "Sum up piped text" {
		t.Errorf("the threads are %v", threads)
	}
}

func TestAWebhooksWriteWaitsLikeAnyOther(t *testing.T) {
	flow := "input: {name: {type: string}}\nsteps: [{id: a, tool: write_file, args: {path: '${{ input.name }}', content: x}}]\n"
	s := rig.New(t, nil).Write("workflows/open.yaml", flow+"webhook: true").Write("workflows/closed.yaml", flow)
	if err := os.CopyFS(filepath.Join(s.Project, ".signoff", "workflows"), os.DirFS(filepath.Join(s.Data, "workflows"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(s.Project, ".signoff/workflows/open.yaml"), filepath.Join(s.Project, ".signoff/workflows/untrusted.yaml")); err != nil {
		t.Fatal(err)
	}
	token := "Bearer " + rig.API[struct{ Token string }](s.Start(), http.MethodPost, "/tokens", rig.JSON("kind", "hook", "label", "ci")).Token
	post := func(name, body string) int {
		return s.Do(http.MethodPost, "/hooks/workflows/"+name, body, "Authorization", token, "Idempotency-Key", "one").Status
	}
	body := rig.JSON("name", "a.txt", "extra", 1)
	if got := []int{post("closed", body), post("untrusted", body), post("open", `{"name":1}`), post("open", body), post("open", body)}; !slices.Equal(got, []int{404, 404, 422, 202, 202}) {
		t.Fatalf("the answers are %v", got)
	}
	runs := rig.Items[rig.Run](s, "/runs")
	if len(runs) != 1 || len(s.Wait(runs[0].ID).Approvals) != 1 || s.Read("workspace/a.txt") != "" {
		t.Fatalf("the runs are %+v", runs)
	}

	s.Write("workflows/open.yaml", strings.Replace(flow, "write_file", "wrtie_file", 1))
	finish(t, s.Command("check"), "").want(t, 1, `open.yaml:2: unknown tool "wrtie_file"; did you mean "write_file"?`)
	rig.Eventually(t, "the broken file is shown", func() bool { return strings.Contains(s.Do(http.MethodGet, "/settings", "").Body, "wrtie_file") })
	if run := rig.API[rig.Run](s, http.MethodPost, "/workflows/open/runs?wait=1m", `{"input":{"name":"b"}}`); run.Status != "waiting" {
		t.Errorf("the last good version gave %+v", run)
	}
}

func TestEditorSchemasAgreeWithTheReader(t *testing.T) {
	s, schemas := rig.New(t, nil), map[string]*jsonschema.Schema{"agent": {}, "workflow": {}}
	for kind, schema := range schemas {
		if err := json.Unmarshal([]byte(finish(t, s.Command("schema", kind), "").want(t, 0).out), schema); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range guideFiles(t) {
		var value any
		resolved, err := schemas[strings.TrimSuffix(filepath.Dir(name), "s")].Resolve(nil)
		if asJSON, _ := yaml.YAMLToJSON([]byte(content)); err != nil || json.Unmarshal(asJSON, &value) != nil || resolved.Validate(value) != nil {
			t.Errorf("%s does not fit its schema: %v", name, err)
		}
	}
	// The reader lists its keys when it meets one that is like none of them.
	for _, place := range []struct {
		file, content string
		schema        *jsonschema.Schema
	}{
		{"agents/a.yaml", "zzzzzzzzzz: 1", schemas["agent"]},
		{"agents/a.yaml", "input: {a: {zzzzzzzzzz: 1}}", schemas["agent"].Defs["property"]},
		{"workflows/a.yaml", "zzzzzzzzzz: 1", schemas["workflow"]},
		{"workflows/a.yaml", "steps: [{zzzzzzzzzz: 1}]", schemas["workflow"].Defs["step"]},
	} {
		out := finish(t, rig.New(t, nil).Write(place.file, place.content).Command("check"), "").out
		keys := slices.Compact(slices.Sorted(strings.SplitSeq(regexp.MustCompile(`choose from (.*)`).FindStringSubmatch(out)[1], ", ")))
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "required" }) // known only to be refused with a hint
		if want := slices.Sorted(maps.Keys(place.schema.Properties)); !slices.Equal(keys, want) {
			t.Errorf("the reader takes %v, and the schema %v", keys, want)
		}
	}
}

func example(t *testing.T, name string, script llmtest.Script, args ...string) *exec.Cmd {
	dir := t.TempDir()
	build := exec.Command("go", "build", "-trimpath", "-o", dir, "./docs/examples/"+name)
	build.Dir, build.Env = rig.Root(), append(os.Environ(), "CGO_ENABLED=0") // as a release is built, so that the two share a cache
	finish(t, build, "").want(t, 0)
	command := exec.Command(filepath.Join(dir, name), args...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "USER=a visitor", "OLLAMA_HOST=" + llmtest.New(script).Ollama(t)}
	return command
}

func TestTheGoExamplesRun(t *testing.T) {
	console := example(t, "console", func(request llm.Request) llmtest.Turn {
		if last := request.Messages[len(request.Messages)-1]; last.Role == llm.Result {
			return llmtest.Turn{Text: strings.Split(request.Messages[0].Text, "\n")[0] + last.Text}
		}
		return llmtest.Turn{Calls: []llm.Call{llmtest.Call("read_skill", `{"name":"csv-summary"}`)}}
	})
	finish(t, console, "Sum up a CSV file\n").want(t, 0, "You help a visitor", "summarize.py")

	review := example(t, "workflow", llmtest.Sequence(llmtest.Turn{Text: `{"urgent":true,"summary":"Checkout is down."}`}))
	finish(t, review, "y\n").want(t, 0, "paged: Checkout is down.", "Urgent:true")

	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	embedded := example(t, "embed", rig.Calls(llmtest.Call("turn_on", `{"room":"hall"}`)), free.Addr().String())
	log, _ := embedded.StderrPipe()
	if err := embedded.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = embedded.Process.Kill(), embedded.Wait() }()
	line, _ := bufio.NewReader(log).ReadString('\n')
	s := rig.New(t, nil)
	s.URL, s.Link = "http://"+free.Addr().String(), strings.TrimSpace(line[strings.Index(line, "http"):])
	rig.Eventually(t, "it listens", func() bool {
		connection, err := net.Dial("tcp", free.Addr().String())
		return err == nil && connection.Close() == nil
	})
	cookie, _, _ := strings.Cut(s.Do(http.MethodGet, strings.TrimPrefix(s.Link, s.URL), "", "Authorization", "").Header.Get("Set-Cookie"), ";")
	call := func(path, body string) (run rig.Run) {
		_ = json.Unmarshal([]byte(s.Do(http.MethodPost, "/api/v1"+path+"?wait=1m", body, "Authorization", "", "Cookie", cookie).Body), &run)
		return run
	}
	card := call("/threads/"+call("/threads", "").ID+"/messages", rig.JSON("text", "Light the hall")).Approvals[0]
	if run := call("/approvals/"+card.ID, rig.JSON("decision", "approve", "digest", card.Digest)); string(run.Steps[0].Output) != `"The lamp in the hall is on."` {
		t.Errorf("the run is %+v", run)
	}
}
