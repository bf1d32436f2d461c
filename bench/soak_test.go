package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"signoff/e2e/rig"
)

// BenchmarkSoak mixes workflows, chats, scripts, MCP calls, searches and live pages for as long as -benchtime says.
// It reads what the server holds after each round, and fails if the last third holds more than the second.
func BenchmarkSoak(b *testing.B) {
	const round, rest = 8 * time.Second, 2 * time.Second
	workspace := writeNotes(b, b.TempDir())
	s := rig.New(b, readA).Write("config.yaml", allowScripts+echoServer()).Write("workflows/flow.yaml", fileSteps).
		Write("skills/own/SKILL.md", "---\nname: own\ndescription: Says hello.\n---\nRun say.sh.").Write("skills/own/say.sh", "echo hello").
		Write("workflows/script.yaml", oneCall("execute_skill_script", `{"name":"own","path":"say.sh"}`)).
		Write("workflows/echo.yaml", oneCall("mcp_echo", `{"message":"hello"}`)).Start("--workspace", workspace)
	rig.Eventually(b, "the MCP server has connected", func() bool { return runOneCall(s, "echo", "hello") == nil })
	children := func() float64 {
		parents, err := exec.Command("ps", "-A", "-o", "ppid=").Output()
		check(b, err)
		return float64(len(slices.DeleteFunc(strings.Fields(string(parents)), func(parent string) bool { return parent != strconv.Itoa(s.PID()) })))
	}
	held := []struct {
		unit   string
		slack  float64
		read   func() float64
		rounds []float64
	}{
		{unit: "MB", slack: 8, read: func() float64 { return residentMB(b, s) }},
		{unit: "goroutines", slack: 4, read: func() float64 { return gauge(b, s, "go_goroutines") }},
		{unit: "open-files", slack: 4, read: func() float64 { return gauge(b, s, "process_open_fds") }},
		{unit: "processes", read: children},
	}
	runs := 0
	for b.Loop() {
		for until := time.Now().Add(round); time.Now().Before(until); time.Sleep(100 * time.Millisecond) {
			chat := s.Ask("", "chat", "Read a")
			expect(b, chat.Status == "succeeded", "the turn is %s: %s", chat.Status, chat.Error)
			socket := follow(b, s, "/?thread="+chat.ThreadID)
			check(b, copyNote(s, workspace, fmt.Sprint("copy", runs%100)))
			check(b, runOneCall(s, "script", "hello"))
			check(b, runOneCall(s, "echo", "hello"))
			get(b, s, "/runs?q=read", "Read a")
			check(b, socket.Close())
			runs += 4
		}
		time.Sleep(rest)
		for i := range held {
			held[i].rounds = append(held[i].rounds, held[i].read())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(runs), "runs")
	for _, h := range held {
		third := len(h.rounds) / 3
		expect(b, third > 0, "a soak needs -benchtime 30s or more")
		middle, last := slices.Max(h.rounds[third:2*third]), slices.Max(h.rounds[2*third:])
		b.Logf("%s after each round: %.0f", h.unit, h.rounds)
		b.ReportMetric(last, h.unit)
		if last > middle+h.slack {
			b.Errorf("%s rose from %.0f to %.0f", h.unit, middle, last)
		}
	}
}

// echoServer configures the reference MCP server, whose tool mcp_echo runs unasked.
func echoServer() string {
	program := filepath.Join(rig.Root(), "node_modules", "@modelcontextprotocol", "server-everything", "dist", "index.js")
	return fmt.Sprintf("mcp_servers: {mcp: {command: node, args: [%q], read_only: [echo]}}\n", program)
}
