package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
)

// Run is a run as the API gives it.
type Run struct {
	ID, Status, Error string
	ThreadID          string `json:"thread_id"`
	Output            json.RawMessage
	Steps             []Step
	Approvals         []Approval
}

// Step is a step as the API gives it.
type Step struct {
	ID, Tool, Status, Error string
	Args, Output            json.RawMessage
	Approval                *Approval
}

// Approval is a card as the API gives it.
type Approval struct {
	ID, Kind, Tool, Digest, Preview string
	RunID                           string `json:"run_id"`
	Args                            json.RawMessage
	Unsourced                       []string
}

// Reply is a response that has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

var client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 128},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Do sends a request with the owner's token, or the one given to As. Headers are pairs of name and value; an empty value removes one.
func (s *Server) Do(method, path, body string, headers ...string) Reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Del(pair[0]); pair[1] != "" {
			request.Header.Set(pair[0], pair[1])
		}
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	must(s.t, err)
	return Reply{response.StatusCode, response.Header, string(content)}
}

// API makes a call that must succeed, and decodes its answer.
func API[T any](s *Server, method, path, body string) (answer T) {
	s.t.Helper()
	reply := s.Do(method, "/api/v1"+path, body)
	if reply.Status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %s: %d %s", method, path, reply.Status, reply.Body)
	}
	must(s.t, json.Unmarshal([]byte(reply.Body), &answer))
	return answer
}

// Items lists the first page of a path.
func Items[T any](s *Server, path string) []T {
	s.t.Helper()
	return API[struct{ Items []T }](s, http.MethodGet, path, "").Items
}

// JSON encodes a request's body.
func JSON(pairs ...any) string {
	object := map[string]any{}
	for i := 0; i+1 < len(pairs); i += 2 {
		object[pairs[i].(string)] = pairs[i+1]
	}
	encoded, _ := json.Marshal(object) // tests pass what encodes
	return string(encoded)
}

// Ask sends a message in a new thread, and waits until the run waits or ends.
func (s *Server) Ask(agent, mode, text string) Run {
	s.t.Helper()
	thread := API[struct{ ID string }](s, http.MethodPost, "/threads", JSON("agent", agent))
	return API[Run](s, http.MethodPost, "/threads/"+thread.ID+"/messages?wait=5m", JSON("text", text, "mode", mode))
}

// Decide answers a card, and waits until its run waits or ends.
func (s *Server) Decide(card Approval, decision string) Run {
	s.t.Helper()
	return API[Run](s, http.MethodPost, "/approvals/"+card.ID+"?wait=5m", JSON("decision", decision, "digest", card.Digest))
}

// Wait returns a run once it waits or has ended.
func (s *Server) Wait(runID string) Run {
	s.t.Helper()
	return API[Run](s, http.MethodGet, "/runs/"+runID+"?wait=5m", "")
}

// Calls is a model that answers each message with these calls, and their results
// with "Finished.". As a reviewer it has no objection.
func Calls(calls ...llm.Call) llmtest.Script {
	return func(request llm.Request) llmtest.Turn {
		switch {
		case request.Format != nil:
			return llmtest.Turn{Text: `{"verdict":"right","feedback":""}`}
		case request.Messages[len(request.Messages)-1].Role == llm.User:
			return llmtest.Turn{Calls: calls}
		}
		return llmtest.Turn{Text: "Finished."}
	}
}

// Eventually waits for something that another process does.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}
