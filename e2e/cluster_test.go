package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/jackc/pgx/v5"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/store/storetest"
	"signoff/store/storetest/pgserver"
)

func cluster(t *testing.T, s *rig.Server, count int) ([]*rig.Server, *pgserver.Server) {
	t.Helper()
	database := storetest.Server(t, pgserver.Quick...)
	return s.On(database.URL).Nodes(count), database
}

func queryCount(t *testing.T, database *pgserver.Server, query string) (count int) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database.URL)
	equal(t, "connecting", err, nil)
	equal(t, query, conn.QueryRow(t.Context(), query).Scan(&count), nil)
	equal(t, "closing", conn.Close(t.Context()), nil)
	return count
}

// send is Ask that does not wait.
func send(s *rig.Server, agent, text string) rig.Run {
	thread := rig.API[struct{ ID string }](s, http.MethodPost, "/threads", rig.JSON("agent", agent))
	return rig.API[rig.Run](s, http.MethodPost, "/threads/"+thread.ID+"/messages", rig.JSON("text", text))
}

func TestNodesThatStartTogetherMigrateOnceAndShareAToken(t *testing.T) {
	s := rig.New(t, nil)
	s.Env = append(s.Env, "SIGNOFF_TOKEN=")
	nodes, database := cluster(t, s, 3)
	for _, table := range []string{"engine", "dialect", "customers", "incidents"} {
		equal(t, "repeated migrations", queryCount(t, database, "SELECT count(*) - count(DISTINCT version_id) FROM "+table+"_migrations"), 0)
	}
	for _, node := range nodes {
		equal(t, "readiness", node.As("").Do(http.MethodGet, "/readyz", "").Status, http.StatusOK)
		equal(t, "the token", node.As(strings.TrimSpace(s.Read("token"))).Do(http.MethodGet, "/api/v1/runs", "").Status, http.StatusOK)
	}
	command := s.Command("approvals", "--json")
	command.Env = slices.DeleteFunc(command.Env, func(v string) bool { return strings.HasPrefix(v, "SIGNOFF_ADDR=") }) // it finds the folder's server
	output, err := command.CombinedOutput()
	equal(t, "a command: "+string(output), err, nil)

	apart := s.Node()
	apart.Data = t.TempDir()
	apart.Start().Kill()
	contains(t, apart.Log(), "set SIGNOFF_TOKEN")
}

func TestABrowserOnOneNodeFollowsAnother(t *testing.T) {
	more := make(chan struct{})
	nodes, _ := cluster(t, rig.New(t, llmtest.Sequence(
		llmtest.Turn{Calls: []llm.Call{llmtest.Call("add_customers", `{"customers":[{"name":"Di Fox"}]}`)}},
		llmtest.Turn{Chunks: []string{"Di is ", "now ", "added."}, Pause: func(ctx context.Context, chunk int) {
			if chunk > 0 {
				select {
				case <-more:
				case <-ctx.Done():
				}
			}
		}},
	)), 2)
	working, watched := nodes[0], nodes[1]
	grid, cards := watched.Open("/customers"), watched.Open("/approvals")
	run := working.Ask("customers", "chat", "Add Di Fox")
	cards.AwaitText(".card", "Di Fox")
	chat := watched.Open("/?thread=" + run.ThreadID)
	approveOn(working, run)
	cards.AwaitCount(".card", 0)
	grid.AwaitCount(gridNames, 1)
	chat.AwaitText(".stream", "Di is")
	more <- struct{}{}
	chat.AwaitText(".stream", "Di is now")
	close(more)
	chat.AwaitText(".reply", "Di is now added.")
}

// approveOn does not wait for the call, which runs on that node.
func approveOn(node *rig.Server, run rig.Run) {
	card := run.Approvals[0]
	rig.API[rig.Run](node, http.MethodPost, "/approvals/"+card.ID, rig.JSON("decision", "approve", "digest", card.Digest))
}

func TestCancelReachesAnotherNodesModelRequest(t *testing.T) {
	asked, closed := make(chan struct{}), make(chan struct{})
	nodes, _ := cluster(t, rig.New(t, llmtest.Sequence(llmtest.Turn{Pause: func(ctx context.Context, _ int) {
		close(asked)
		<-ctx.Done()
		close(closed)
	}})), 2)
	run := send(nodes[0], "", "Think")
	<-asked
	equal(t, "status", rig.API[rig.Run](nodes[1], http.MethodPost, "/runs/"+run.ID+"/cancel", "").Status, "cancelled")
	<-closed
}

func TestEachTickFiresOnceAndEachRunIsLoggedOnce(t *testing.T) {
	nodes, database := cluster(t, rig.New(t, nil).Write("workflows/tick.yaml", "schedule: {cron: '@every 1s'}\nsteps: [{id: look, tool: list_files, args: {path: .}}]"), 3)
	rig.Eventually(t, "seven ticks ran", func() bool {
		return queryCount(t, database, "SELECT count(*) FROM runs WHERE status = 'succeeded'") >= 7
	})
	runs := rig.Items[rig.Run](nodes[0], "/runs")
	var log string
	for _, node := range nodes {
		node.Kill()
		log += node.Log()
	}
	// Ticks are whole seconds, and a run that began late may share its second with the next tick's alone.
	seconds := queryCount(t, database, "SELECT max(created_at) / 1000000 - min(created_at) / 1000000 + 1 FROM runs")
	if fired := queryCount(t, database, "SELECT count(*) FROM runs"); fired > seconds+1 {
		t.Errorf("%d runs for %d ticks", fired, seconds)
	}
	equal(t, "log lines of the first run", strings.Count(log, "run="+runs[len(runs)-1].ID), 1)
}

func TestAccessHoldsAcrossNodes(t *testing.T) {
	nodes, _ := cluster(t, rig.New(t, nil), 2)
	session := nodes[0].As("").Post("/login", "token", rig.Token).Header.Get("Set-Cookie")
	_, secret, _ := strings.Cut(strings.Split(session, ";")[0], "=")
	cookie := func(node *rig.Server) string {
		return "signoff" + node.URL[strings.LastIndex(node.URL, ":")+1:] + "=" + secret
	}
	socket, status := rig.Dial(t, websocket.DefaultDialer, nodes[1].URL, "/approvals", http.Header{"Cookie": {cookie(nodes[1])}})
	equal(t, "the session on another node", status, http.StatusSwitchingProtocols)
	socket.Next()
	nodes[0].Do(http.MethodPost, "/logout", "", "Authorization", "", "Cookie", cookie(nodes[0]))
	socket.Until("")

	refused := func(node *rig.Server) bool {
		return node.As("wrong").Do(http.MethodGet, "/api/v1/runs", "").Status == http.StatusTooManyRequests
	}
	rig.Eventually(t, "one node refused the address", func() bool { return refused(nodes[0]) })
	if !slices.Contains([]bool{refused(nodes[1]), refused(nodes[1]), refused(nodes[1]), refused(nodes[1])}, true) {
		t.Error("the other node gave the address an allowance of its own")
	}
}

func TestADatabaseThatCannotBeUsedIsNamedWithoutItsPassword(t *testing.T) {
	database := storetest.Server(t, pgserver.Quick...)
	host := strings.Split(strings.Split(database.URL, "@")[1], "/")[0]
	refusal := func(address string, args ...string) string {
		output, err := rig.New(t, nil).On(address).Command(args...).CombinedOutput()
		if err == nil || strings.Contains(string(output), "hunter2") {
			t.Errorf("%v: %s", err, output)
		}
		return string(output)
	}
	contains(t, refusal("postgres://postgres:hunter2@"+host+"/missing"), "missing", host)
	contains(t, refusal(database.URL+"&search_path=missing"), "create the schema")
	database.Stop()
	for _, command := range []string{"serve", "check"} {
		contains(t, refusal("postgres://postgres:hunter2@"+host+"/postgres", command), "open the database", host)
	}
	contains(t, refusal("postgres://postgres:hunter2@"+host+"/postgres", "backup"), "pg_dump")
	for _, address := range []string{"mysql://me:hunter2@" + host, "postgres://me:hunter2%zz@" + host, "postgres://" + host + "/hunter2@" + host, "password=hunter2"} {
		contains(t, refusal(address), "not valid")
	}
}
