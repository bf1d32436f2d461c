package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestAReloadMidStreamLosesAndRepeatsNothing(t *testing.T) {
	var words []string
	for i := range 200 {
		words = append(words, fmt.Sprintf("w%d%s", i+1, map[bool]string{true: "\n\n", false: " "}[i%30 == 29]))
	}
	gates := map[int]chan struct{}{50: make(chan struct{}), 199: make(chan struct{})}
	s := rig.New(t, llmtest.Sequence(llmtest.Turn{Thinking: "Counting.", Chunks: words, Pause: func(ctx context.Context, chunk int) {
		if gate := gates[chunk]; gate != nil {
			select {
			case <-gate:
			case <-ctx.Done():
			}
		}
	}})).Start()
	tab := s.Open("/")
	shows := func(selector string, count int) {
		t.Helper()
		tab.AwaitText(selector, fmt.Sprintf("w%d", count))
		equal(t, "words", strings.Fields(tab.Text(selector)), strings.Fields(strings.Join(words[:count], "")))
	}
	tab.Type("#message", "Count\r")
	shows(".response > .stream", 50)
	tab.Type("#message", "half a thought")
	tab.Reload()
	shows(".response > .stream", 50)
	close(gates[50])
	shows(".response > .stream", 199)
	close(gates[199])
	shows(".reply", 200)
	equal(t, "the draft", tab.Values("#message"), []string{"half a thought"})
	equal(t, "folded thinking", tab.Text(".thinking"), "Thinking")
	equal(t, "model requests", len(s.Model.Requests()), 1)
}

func TestStopRetryAndResend(t *testing.T) {
	closed := make(chan struct{})
	s := rig.New(t, llmtest.Sequence(
		llmtest.Turn{Chunks: []string{"Once upon", " a time"}, Pause: func(ctx context.Context, chunk int) {
			if chunk == 1 {
				<-ctx.Done()
				close(closed)
			}
		}},
		llmtest.Turn{Status: 500, Error: "out of memory"},
		llmtest.Turn{Text: "A whole story.\n\n```go\nfunc main() {}\n```"},
		llmtest.Turn{Text: "A poem."},
	)).Start()
	tab := s.Open("/")
	tab.Audit()
	tab.Type("#message", "Tell a story\r")
	tab.AwaitText(".stream", "Once upon")
	tab.Type("#message", "Too soon\r")
	tab.AwaitText(".composer .callout", "still working")
	contains(t, tab.Values("#message")[0], "Too soon")
	tab.Click(".stop")
	<-closed
	tab.AwaitText(".response", "not complete")
	contains(t, tab.Text(".reply"), "Once upon")

	tab.Click("[action='/chat/retry'] button")
	tab.AwaitText(".response .callout.bad", "out of memory")
	tab.Click("[action='/chat/retry']:not([data-busy]) button")
	tab.AwaitText(".code .keyword", "func")
	contains(t, tab.Text(".response-foot"), "tokens in")
	tab.Audit()

	tab.Click(".request summary")
	tab.Type(".request textarea", "Write a poem")
	tab.Click(".request button")
	tab.AwaitText(".reply", "A poem.")
	equal(t, "the message", tab.Text(".bubble"), "Write a poem")
}

func TestUntrustedTextStaysText(t *testing.T) {
	var fetched atomic.Int64
	second := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer second.Close()
	text := fmt.Sprintf("<img src=%q id=planted>\n\n![leak](%s/a) <script>document.title='ran'</script> [x](javascript:alert(1))", second.URL, second.URL)
	s := rig.New(t, llmtest.Sequence(
		llmtest.Turn{Text: text, Calls: []llm.Call{llmtest.Call("read_file", `{"path":"a.md"}`), llmtest.Call("write_file", rig.JSON("path", "b.md", "content", text+"\u202e"))}},
	)).Write("workspace/a.md", text).Start()
	run := s.Ask("", "", text)
	tab := s.Open("/approvals")
	tab.AwaitText(".diff .unseen", "U+202E")
	for _, path := range []string{"/approvals", "/?thread=" + run.ThreadID, "/runs", "/runs/" + run.ID + "?request=2"} {
		tab.Go(path).AwaitText("main", "<img src=")
		tab.AwaitCount("main :is(img, script, [href^=javascript])", 0)
	}
	equal(t, "requests to the second listener", fetched.Load(), 0)
}

func TestAPastedLogCanBeSearched(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("search_files", `{"query":"line 17321 "}`))).Start()
	tab := s.Open("/")
	rig.Eval[bool](tab, `(() => {
		const data = new DataTransfer();
		data.setData("text/plain", Array.from({length: 20000}, (_, i) => "line " + i + " says " + i * 7).join("\n"));
		return document.getElementById("message").dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, cancelable: true}));
	})()`)
	tab.AwaitText("#attached", "pasted.txt")
	tab.Type("#message", "Find it\r")
	tab.AwaitText(".reply", "Finished.")
	contains(t, string(rig.Items[rig.Run](s, "/runs")[0].Steps[0].Output), "says 121247")
}

func TestThreadsAreSearchedRenamedImportedAndDeleted(t *testing.T) {
	s := rig.New(t, says("Noted.")).Write("agents/scaler.yaml", "input: {service: {type: string}}\nprompt: You look after {{service}}.\n").Start()
	other := s.Ask("", "", "About turnips")
	tab := s.Open("/")
	tab.Click(".tile[href*=scaler]")
	tab.Type("[name='arg.service']", "billing")
	tab.Upload("#composer [type=file]", "notes.txt", "\ufeffparsnips")
	tab.Type("#message", "Read this\r")
	tab.AwaitText(".reply", "Noted.")
	sent := s.Model.Requests()[1].Messages
	contains(t, sent[0].Text+sent[1].Text, "You look after billing.", "notes.txt:\nparsnips")

	tab.Click(".menu summary")
	tab.Type("[name=title]", "Roots\r")
	tab.AwaitText("#thread-list", "Roots")
	tab.Type("#thread-search", "turnips")
	tab.AwaitCount("#thread-list > a", 1)
	equal(t, "found", tab.Text("#thread-list"), "About turnips")

	tab.Upload(".side-head [type=file]", "thread.json", s.Do("GET", "/api/v1/threads/"+other.ThreadID+"/export", "").Body)
	tab.AwaitCount("#thread-list > a", 3)
	tab.AwaitText("h1", "About turnips")
	rig.Eval[bool](tab, "(window.confirm = () => true)()")
	tab.Click(".menu summary")
	tab.Click(".menu .danger")
	tab.AwaitCount("#thread-list > a", 2)
	tab.Await("#welcome")
}

func TestTheFirstPageGetsAModel(t *testing.T) {
	s := rig.New(t, says("Ready."))
	s.Model.SetInstalled()
	tab := s.Start().Open("/")
	tab.AwaitText("#model-setup", "Get a model")
	tab.Audit()
	tab.Type("#model-setup input[name=name]", "missing\r")
	tab.AwaitText("#model-setup", "could not be downloaded")
	tab.Click("button[value='llama3.2:3b']")
	tab.AwaitCount("#model-setup .panel", 0)
	tab.AwaitText("#model", "llama3.2:3b")
	tab.Type("#message", "Hi\r")
	tab.AwaitText(".reply", "Ready.")
}

func TestTheFirstPageSaysThatOllamaIsDown(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer down.Close()
	s := rig.New(t, nil)
	s.Env = append(s.Env, "OLLAMA_HOST="+down.URL)
	contains(t, s.Start().Do("GET", "/", "").Body, "Start Ollama", "ollama serve")
	contains(t, s.Ask("", "", "Hi").Error, strings.TrimPrefix(down.URL, "http://"))
}
