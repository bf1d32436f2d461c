package handlers_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/handlers"
	"signoff/store"
	"signoff/store/storetest"
)

// team is a server, and the Authorization header of each kind of caller.
type team struct {
	*handlers.Server
	t       *testing.T
	headers map[string]string
}

var callers = []string{"nobody", "hook", "viewer", "member", "approver", "admin"}

func newTeam(t *testing.T) *team {
	t.Helper()
	db, err := storetest.Open(t, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	server, err := handlers.New(handlers.Options{Engine: agents.New(db), DB: db, Token: "the-owners"})
	if err != nil {
		t.Fatal(err)
	}
	team := &team{server, t, map[string]string{}}
	issue := func(name, path, body string) {
		var issued struct{ Token string }
		if err := json.Unmarshal(team.send("Bearer the-owners", "POST "+path, body).Body.Bytes(), &issued); err != nil {
			t.Fatal(err)
		}
		team.headers[name] = "Bearer " + issued.Token
	}
	issue("hook", "/api/v1/tokens", `{"kind": "hook", "label": "alerts"}`)
	for _, role := range callers[2:] {
		issue(role, "/api/v1/users", `{"name": "`+role+`", "role": "`+role+`"}`)
	}
	return team
}

func (team *team) send(authorization, route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequestWithContext(team.t.Context(), method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	team.ServeHTTP(reply, request)
	return reply
}

// expect checks each route's status for each of the callers, in their order.
func (team *team) expect(routes map[string][6]int) {
	team.t.Helper()
	for route, statuses := range routes {
		for i, name := range callers {
			if reply := team.send(team.headers[name], route, ""); reply.Code != statuses[i] {
				team.t.Errorf("%s as %s: got %d, want %d: %.200s", route, name, reply.Code, statuses[i], reply.Body)
			}
		}
	}
}

func sayUser(c echo.Context) error { return c.String(http.StatusOK, handlers.User(c)) }

func TestARouteThatChecksNothingIsStillGuarded(t *testing.T) {
	team := newTeam(t)
	for _, route := range []string{"GET /new", "POST /new", "DELETE /new", "GET /settings/new", "POST /hooks/plain", "GET /runs/:id/new", "POST /api/v1/runs/:id/new", "GET /threads/:thread/new"} {
		method, path, _ := strings.Cut(route, " ")
		team.Handle(method, path, sayUser)
	}
	team.Handle(http.MethodPut, "/new", sayUser, store.Approver)
	err := team.DB.Write(t.Context(), func(tx *store.Tx) error {
		for _, run := range []store.Run{{ID: "scheduled", Owner: "schedule"}, {ID: "private", Owner: "member", Private: true}} {
			run.Epoch, run.EndedAt = 1, time.Now()
			if err := tx.SaveRun(run, store.EventRow{}); err != nil {
				return err
			}
		}
		return tx.InsertThread(store.Thread{ID: "mine", Owner: "member"})
	})
	if err != nil {
		t.Fatal(err)
	}
	team.expect(map[string][6]int{
		"GET /new":                        {401, 403, 200, 200, 200, 200},
		"POST /new":                       {401, 403, 403, 200, 200, 200},
		"DELETE /new":                     {401, 403, 403, 200, 200, 200},
		"PUT /new":                        {401, 403, 403, 403, 200, 200},
		"GET /settings/new":               {401, 403, 403, 403, 403, 200},
		"POST /hooks/plain":               {401, 403, 403, 200, 200, 200},
		"GET /runs/scheduled/new":         {401, 403, 200, 200, 200, 200},
		"POST /api/v1/runs/scheduled/new": {401, 403, 403, 403, 403, 200},
		"GET /runs/private/new":           {401, 403, 404, 200, 404, 200},
		"POST /api/v1/runs/private/new":   {401, 403, 403, 200, 404, 200},
		"GET /threads/mine/new":           {401, 403, 404, 200, 404, 404},
	})
	if page := team.send(team.headers["viewer"], "GET /runs", "").Body.String(); !strings.Contains(page, "/runs/scheduled") || strings.Contains(page, "/runs/private") {
		t.Errorf("the viewer's history is:\n%s", page)
	}
}

func TestHooksTakeHookTokensAndMembers(t *testing.T) {
	team := newTeam(t)
	team.Hook("/alerts", sayUser)
	routes := map[string][6]int{"POST /hooks/alerts": {401, 200, 403, 200, 200, 200}, "POST /api/v1/hooks/alerts": {401, 200, 403, 200, 200, 200}}
	team.expect(routes)
	for name, header := range team.headers {
		team.headers[name] = "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+strings.TrimPrefix(header, "Bearer ")))
	}
	routes["GET /api/v1/me"] = [6]int{401, 401, 401, 401, 401, 401}
	team.expect(routes)
	for name, want := range map[string]string{"hook": store.Webhook, "member": "member"} {
		if got := team.send(team.headers[name], "POST /hooks/alerts", "").Body.String(); got != want {
			t.Errorf("the %s token calls as %q, want %q", name, got, want)
		}
	}
}
