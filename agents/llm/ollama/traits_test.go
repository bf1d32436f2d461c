package ollama_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/ollama"
)

// canned is a server that describes every model as shown, and gives one reply to every chat.
func canned(t *testing.T, shown, reply string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{"/api/show": shown, "/api/chat": reply}[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestSizeAndPlace(t *testing.T) {
	const counted = `{"model_info":{"general.parameter_count":8030261312}}`
	small := llm.Info{Small: true, Repairs: true, Local: true}
	for _, c := range []struct {
		name, shown string
		repairs     *bool
		want        llm.Info
	}{
		{"m", counted, nil, small},
		{"m", counted, new(false), llm.Info{Small: true, Local: true}},
		{"m", `{"details":{"parameter_size":"361.82M"}}`, nil, small},
		{"m", `{"details":{"parameter_size":"12.2B"}}`, nil, llm.Info{Local: true}},
		{"m", `{"details":{"parameter_size":"1T"}}`, new(true), llm.Info{Repairs: true, Local: true}},
		{"m", `{"details":{"parameter_size":"unknown"}}`, nil, llm.Info{Local: true}},
		{"wordcloud", `{}`, nil, llm.Info{Local: true}},
		{"m:cloud", `{}`, nil, llm.Info{}},
		{"m:120b-cloud", `{}`, nil, llm.Info{}},
		{"copy", `{"remote_host":"https://ollama.com:443"}`, nil, llm.Info{}},
	} {
		server, err := ollama.New(ollama.Options{URL: canned(t, c.shown, ""), Repairs: c.repairs})
		if err != nil {
			t.Fatal(err)
		}
		got, err := server.Model(c.name).Info(t.Context())
		got.Window = 0
		if err != nil || got != c.want {
			t.Errorf("%s, shown as %s, gave %+v, %v; want %+v", c.name, c.shown, got, err, c.want)
		}
	}
}
