package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"signoff/e2e/rig"
)

func TestNothingAnswersWithoutSignIn(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	for _, route := range []string{
		"GET /", "GET /approvals", "GET /runs", "GET /runs/x", "GET /settings", "GET /customers", "GET /ws", "GET /threads/x/file",
		"POST /chat/send", "POST /approvals/x", "POST /approvals", "POST /models/pull", "POST /customers/samples",
		"GET /api/v1/runs", "POST /api/v1/threads", "GET /api/v1/approvals", "GET /api/v1/customers", "GET /api/v1/customers/export",
	} {
		method, path, _ := strings.Cut(route, " ")
		equal(t, route, s.Do(method, path, "", "Authorization", "").Status, 401)
		equal(t, route+" with a wrong token", s.Do(method, path, "", "Authorization", "Bearer wrong").Status, 401)
	}
	equal(t, "health", s.Do("GET", "/healthz", "", "Authorization", "").Status, 200)
}

func TestOtherSitesAreRefusedEvenWithTheToken(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	for _, header := range [][]string{{"Host", "other.example"}, {"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}} {
		for _, route := range []string{"GET /", "GET /ws", "GET /api/v1/runs", "POST /api/v1/threads"} {
			method, path, _ := strings.Cut(route, " ")
			equal(t, route+" with "+header[1], s.Do(method, path, "", header...).Status, 403)
		}
	}
	equal(t, "a cross-site form", s.Do("POST", "/customers/samples", "", "Sec-Fetch-Site", "cross-site").Status, 403)
	equal(t, "its own origin", s.Do("POST", "/api/v1/threads", "", "Origin", s.URL).Status, 200)
	contains(t, s.Do("GET", "/", "").Header.Get("Content-Security-Policy"), "default-src 'none'")

	s.Kill()
	s.Env = append(s.Env, "SIGNOFF_PUBLIC_URL=https://signoff.example")
	own := s.URL
	s.Start().URL = own
	equal(t, "the public name", s.Do("POST", "/api/v1/threads", "", "Host", "signoff.example", "Origin", "https://signoff.example").Status, 200)
}

func TestASignInLinkWorksOnce(t *testing.T) {
	s := rig.New(t, says("Hello."))
	s.Env = append(s.Env, "SIGNOFF_TOKEN=")
	s.Start()
	info, err := os.Stat(filepath.Join(s.Data, "token"))
	if err != nil || info.Mode().Perm() != 0o600 || strings.Contains(s.Link, strings.TrimSpace(s.Read("token"))) {
		t.Fatalf("the token is not private: %v %v %s", info, err, s.Link)
	}
	get := func(method, path, cookie string) rig.Reply {
		return s.Do(method, path, "", "Authorization", "", "Cookie", cookie)
	}
	link := strings.TrimPrefix(s.Link, s.URL)
	get("HEAD", link, "")
	equal(t, "a forged link", get("GET", link+"0", "").Status, 401)
	first := get("GET", link, "")
	contains(t, first.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax")
	cookie, _, _ := strings.Cut(first.Header.Get("Set-Cookie"), ";")

	s.Kill()
	s.Start()
	contains(t, get("GET", link, "").Body, "used already")
	equal(t, "the session after a restart", get("GET", "/", cookie).Status, 200)

	socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.URL, "http")+"/ws", http.Header{"Cookie": {cookie}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	_, _, err = socket.ReadMessage()
	equal(t, "the snapshot", err, nil)
	get("POST", "/logout", cookie)
	equal(t, "after signing out", get("GET", "/", cookie).Status, 401)
	for err == nil {
		_, _, err = socket.ReadMessage() // ends only if the server closes the socket
	}
}

func TestFollowingEveryLinkChangesNothing(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	run := s.Ask("ops", "chat", "Scale to 3")
	card := run.Approvals[0]
	for _, path := range []string{"/approvals/" + card.ID, "/api/v1/approvals/" + card.ID, "/runs/" + run.ID + "/cancel", "/threads/" + run.ThreadID + "/delete", "/approvals"} {
		for _, method := range []string{"HEAD", "GET"} {
			s.Do(method, path+"?decision=approve&digest="+card.Digest+"&card="+card.ID+":"+card.Digest, "")
		}
	}
	equal(t, "the run", s.Wait(run.ID), run)
	equal(t, "calls", scaleCalls(s), "")
}
