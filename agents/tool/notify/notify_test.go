package notify_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"signoff/agents/tool"
	"signoff/agents/tool/notify"
	"signoff/agents/tool/secret"
)

func setUp(t *testing.T, handler http.HandlerFunc) (*notify.Channels, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	secrets, _ := secret.New(map[string]secret.Source{"hook": {Env: "HOOK"}})
	return notify.New([]notify.Channel{{Name: "status", URL: "${{ secrets.hook }}"}}, secrets), server.URL
}

func TestToolSendsWhereTheSecretLeadsNow(t *testing.T) {
	arrived := make(chan string, 2)
	channels, url := setUp(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived <- r.URL.Path + " " + string(body)
	})
	made, err := channels.Tool()
	if err != nil || made.Repeatable() || !strings.Contains(string(made.Params.Offered()), `"enum":["status"]`) {
		t.Fatalf("got %+v, %v", made, err)
	}
	args, guards := []byte(`{"channel":"status","text":"100% {{up}}"}`), map[string]bool{}
	for _, path := range []string{"/one", "/two"} {
		t.Setenv("HOOK", "generic+"+url+path)
		prepared, err := made.Prepare(t.Context(), args)
		if _, failure := made.Run(t.Context(), args); err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		if got := <-arrived; got != path+" 100% {{up}}" || guards[prepared.Guard] {
			t.Errorf("got %s under guard %s", got, prepared.Guard)
		}
		guards[prepared.Guard] = true
	}
}

func TestErrorsShowNoPartOfTheURL(t *testing.T) {
	channels, url := setUp(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/drop") {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, r.URL.String(), http.StatusForbidden)
	})
	gone := httptest.NewServer(nil)
	gone.Close()
	for hook, want := range map[string]string{
		"generic+" + url + "/private":      "403 Forbidden",
		"generic+" + url + "/drop/private": tool.ErrOutcomeUnknown.Error(),
		"generic+" + gone.URL + "/private": "connection refused",
		"generic+" + url + "/%zz/private":  "does not accept the url",
		url + "/private":                   "put generic+ before it",
		"private://x":                      "must start with a service",
		"":                                 "HOOK holds no value",
	} {
		t.Setenv("HOOK", hook)
		err := channels.Test(t.Context(), "status")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%s: got %v", hook, err)
		}
	}
}

func TestGivingUpOnASlowServiceIsUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	channels, url := setUp(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	t.Setenv("HOOK", "generic+"+url)
	if err := channels.Send(ctx, "status", "hello"); !errors.Is(err, tool.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	channels, url := setUp(t, func(http.ResponseWriter, *http.Request) { t.Error("a message was sent") })
	t.Setenv("HOOK", "generic+"+url)
	for _, c := range [][3]string{{"other", "x", "choose from status"}, {"status", " ", "is empty"}, {"status", strings.Repeat("x", 17<<10), "16 KiB"}} {
		if err := channels.Send(t.Context(), c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
	if made, err := notify.New(nil, nil).Tool(); made != nil || err != nil {
		t.Errorf("with no channel, got %v, %v", made, err)
	}
}
