package e2e

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"signoff/agents/audit"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/store"
)

// queryFile runs a statement on a stopped server's database, and gives its first value.
func queryFile(t *testing.T, s *rig.Server, query string) (value string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.Data, store.FileName))
	equal(t, "opening", err, nil)
	defer func() { _ = db.Close() }()
	equal(t, query, db.QueryRow(query).Scan(&value), nil)
	return value
}

func TestABackupTakenWhileServingIsRestored(t *testing.T) {
	s := withFlows(rig.New(t, says("")), "").Start()
	ana := s.Add("ana", "approver")
	s.Decide(resize(s, 1).Approvals[0], "approve")
	waiting := resize(s, 2)

	folder := filepath.Join(t.TempDir(), "copy")
	backup, done := s.Command("backup", folder), make(chan error)
	go func() { done <- backup.Run() }()
	for busy := true; busy; {
		select {
		case err := <-done:
			equal(t, "the backup", err, nil)
			busy = false
		default:
			failRun(s)
		}
	}
	contains(t, refusedToStart(t, s, "backup", folder), "exists already")
	contains(t, refusedToStart(t, s, "backup", filepath.Join(s.Data, "copy")), "inside the data folder")
	contains(t, refusedToStart(t, s, "backup", "--data", t.TempDir(), folder+"2"), "no database to back up")
	left, _ := filepath.Glob(folder + "*")
	equal(t, "what is left", left, []string{folder})

	s.Kill()
	equal(t, "losing the data", os.RemoveAll(s.Data), nil)
	equal(t, "restoring", os.CopyFS(s.Data, os.DirFS(folder)), nil)
	equal(t, "it can still shrink", queryFile(t, s, "PRAGMA auto_vacuum"), "2")
	s.Start()
	equal(t, "the waiting run", ana.Decide(waiting.Approvals[0], "approve").Status, "succeeded")
	equal(t, "calls", scaleCalls(s), "1 2")
	equal(t, "the audit", len(rig.Items[audit.Entry](s, "/audit")), 2)
}

func TestRetentionIsOffUntilConfigured(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Ada Byron"}]}`))).Start()
	run := s.Decide(s.Ask("customers", "chat", "Add Ada Byron").Approvals[0], "approve")
	s.Kill()
	const days = "3 * 86400000000"
	queryFile(t, s, "UPDATE runs SET ended_at = ended_at - "+days+" RETURNING id")
	queryFile(t, s, "UPDATE threads SET updated_at = updated_at - "+days+" RETURNING id")
	equal(t, "recorded calls", queryFile(t, s, "SELECT count(*) FROM customer_calls"), "1")
	equal(t, "the old run", s.Start().Wait(run.ID).Status, "succeeded")

	s.Write("config.yaml", "retention: {days: 2}\n")
	rig.Eventually(t, "the run is pruned", func() bool { return s.Do("GET", "/api/v1/runs/"+run.ID, "").Status == 404 })
	contains(t, s.Do("GET", "/audit", "").Body, "Ada Byron", "approved by owner", "has been pruned")
	contains(t, s.Do("GET", "/api/v1/customers", "").Body, "Ada Byron")
	s.Kill()
	for _, table := range []string{"threads", "messages", "runs", "events", "approvals", "prompt_parts", "search_entries", "customer_calls"} {
		equal(t, table, queryFile(t, s, "SELECT count(*) FROM "+table), "0")
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	s := rig.New(t, says("")).Start()
	s.Kill()
	queryFile(t, s, "INSERT INTO engine_migrations (version_id, is_applied) VALUES (999, 1) RETURNING id")
	contains(t, refusedToStart(t, s), "version 999", "run a newer Signoff")
	equal(t, "the version afterwards", queryFile(t, s, "SELECT max(version_id) FROM engine_migrations"), "999")
}

func TestMetricsAndLogsCountAndQuoteNothing(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start("--log-format", "json")
	card := s.Ask("ops", "chat", "confidential").Approvals[0]
	scraper := s.Add("prometheus", "viewer")
	equal(t, "without a token", s.Do("GET", "/metrics", "", "Authorization", "Bearer confidential").Status, 401)
	contains(t, scraper.Do("GET", "/metrics", "").Body, "signoff_cards_open 1", `signoff_runs_open{status="waiting"} 1`, `code="401",route="/metrics"`, "go_goroutines")
	equal(t, "the run", s.Decide(card, "approve").Status, "succeeded")
	s.Do("POST", "/api/v1/threads?q=confidential", `{"confidential":1}`)
	rig.Eventually(t, "the end is counted", func() bool {
		return strings.Contains(scraper.Do("GET", "/metrics", "").Body, `signoff_run_duration_seconds_count{kind="chat",status="succeeded"} 1`)
	})
	equal(t, "the exit", s.Signal(syscall.SIGTERM), nil)

	for line := range strings.Lines(s.Log()) {
		equal(t, "JSON: "+line, json.Valid([]byte(line)), true)
		equal(t, "a secret in "+line, strings.Contains(line, "confidential") || strings.Contains(line, rig.Token), false)
	}
	contains(t, s.Log(), `"outcome":"approve","by":"owner"`, `"route":"/api/v1/threads","status":422`)
	equal(t, "run ends", strings.Count(s.Log(), `"msg":"a run ended"`), 1)

	quiet := rig.New(t, says("")).Start("--log-level", "error")
	quiet.Do("GET", "/nothing", "")
	quiet.Kill()
	equal(t, "the log of errors", quiet.Log(), "")
}
