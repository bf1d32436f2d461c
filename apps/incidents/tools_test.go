package incidents_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/apps/incidents"
)

func TestBookkeepingRepeatsSafelyAndSparesPeoplesChanges(t *testing.T) {
	desk, engine := newDesk(t)
	_, err := desk.Report(t.Context(), incidents.Report{Title: "Sign-in is slow"}, "ada", "form")
	must(t, err)
	must(t, desk.SaveRota(t.Context(), "Ada #pager\r\n\r\nBo\r\n", 7, 0))
	assign, done := engine.Tool("assign_incident"), tool.Done{Args: json.RawMessage(`{"incident":1}`)}
	call := func(key, guard string) error {
		ctx := tool.WithCall(t.Context(), tool.Call{Key: key, Guard: guard, KeepMemo: func(memo json.RawMessage) { done.Memo = memo }})
		_, err := assign.Run(ctx, done.Args)
		return err
	}
	expect := func(what, want string) {
		t.Helper()
		if got := list(t, desk)[0].Assignee; got != want {
			t.Fatalf("%s: the assignee is %q, want %q", what, got, want)
		}
	}
	prepared, err := assign.Prepare(t.Context(), done.Args)
	must(t, err)
	must(t, call("first", prepared.Guard))
	expect("after the call", "Ada")

	must(t, desk.Assign(t.Context(), 1, "Cy", "ada"))
	if call("stale", prepared.Guard) == nil {
		t.Error("a call ran under an outdated guard")
	}
	must(t, call("later", ""))
	must(t, call("first", prepared.Guard))
	if _, err := assign.Undo.Run(t.Context(), done); err == nil {
		t.Error("an undo ran over a person's change")
	}
	expect("after a person's change", "Cy")

	must(t, desk.Assign(t.Context(), 1, "Ada", "ada"))
	_, err = assign.Undo.Run(t.Context(), done)
	must(t, err)
	must(t, call("first", prepared.Guard))
	expect("after the undo, and a repeat of the call", "")

	if err := desk.SaveRota(t.Context(), "Di", 7, 0); !errors.Is(err, agents.ErrConflict) {
		t.Errorf("a save from an outdated page gave %v", err)
	}
}

func TestTheRotaTurns(t *testing.T) {
	since := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	rota := incidents.Rota{People: []incidents.Person{{Name: "Ada"}, {Name: "Bo"}, {Name: "Cy"}}, ShiftDays: 2, Since: since}
	for hours, want := range map[int]string{-50: "Ada", 0: "Ada", 47: "Ada", 48: "Bo", 96: "Cy", 144: "Ada", 4848: "Cy"} {
		now := since.Add(time.Duration(hours) * time.Hour)
		if got := rota.At(now); got.People[0].Name != want || got.At(now).People[0].Name != want {
			t.Errorf("after %d hours: got %v, want %s", hours, got, want)
		}
	}
}

func TestPrometheusFailuresNameTheirCause(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name, password, _ := r.BasicAuth(); {
		case r.URL.Path != "/prom/api/v1/query":
			t.Errorf("a request reached %s", r.URL)
		case name+password != "readeropen" || r.FormValue("query") == "denied":
			w.WriteHeader(http.StatusUnauthorized)
		case r.FormValue("query") == "moved":
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		case r.FormValue("query") == "huge":
			_, _ = io.WriteString(w, `{"status":"success","data":{"result":[`+strings.Repeat("{},", 2<<20))
		default:
			http.Error(w, `{"status":"error","error":"parse error"}`, http.StatusBadRequest)
		}
	}))
	defer server.Close()
	prometheus := incidents.Prometheus{URL: server.URL + "/prom/", Username: "reader", Password: "open"}
	for query, want := range map[string]string{"denied": "401", "moved": "302", "huge": "narrow the query", "up{": "parse error"} {
		if _, err := prometheus.Query(t.Context(), query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}
}
