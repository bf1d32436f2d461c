package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// of is NaN for a figure that was not measured, and so is all that is computed from it.
func (f figures) of(benchmark, unit string) float64 {
	if value, measured := f.values[[2]string{benchmark, unit}]; measured {
		return value
	}
	return math.NaN()
}

// show keeps about three digits.
func show(value float64, unit string) string {
	if math.IsNaN(value) {
		return "not measured"
	}
	decimals := min(max(2-int(math.Floor(math.Log10(max(math.Abs(value), 0.1)))), 0), 2)
	if value == math.Trunc(value) {
		decimals = 0
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + unit
}

// verdict takes how far a figure is on the good side of each of its targets.
func verdict(margins ...float64) string {
	switch least := slices.Min(margins); {
	case math.IsNaN(least):
		return "**failed**"
	case least < 0:
		return "**missed**"
	}
	return "met"
}

type table struct {
	figures
	lines []string
}

func (t *table) row(work, signoff, beside, ratio, target, result string) {
	t.lines = append(t.lines, "| "+strings.Join([]string{work, signoff, beside, ratio, target, result}, " | ")+" |")
}

// against compares with the fastest peer. Every peer must have been measured.
func (t *table) against(work, benchmark, peerWork, unit string, times float64) {
	own, label := t.of(benchmark, unit), " "+strings.TrimPrefix(unit, "median-")
	var beside []string
	ratio := math.Inf(1)
	for i, peer := range peers {
		theirs := t.of(fmt.Sprint("Peer/", peerWork, "/", i), unit)
		beside = append(beside, peer.name+" "+show(theirs, ""))
		if unit == "runs/s" {
			ratio = min(ratio, own/theirs)
		} else {
			ratio = min(ratio, theirs/own)
		}
	}
	target, result := show(times, "× as fast"), verdict(ratio-times)
	if times == 0 {
		target, result = "", ""
	}
	t.row(work, show(own, label), strings.Join(beside, ", "), show(ratio, "×"), target, result)
}

func (t *table) atMost(work string, value float64, unit string, limit float64) {
	t.row(work, show(value, unit), "", "", show(limit, unit), verdict(limit-value))
}

func (t *table) flat(work, benchmark, unit, label, ratioUnit string, limit float64) {
	ratio := t.of(benchmark, ratioUnit)
	t.row(work, show(t.of(benchmark, unit), label), "its early steps", show(ratio, "×"), "at most "+show(limit, "×"), verdict(limit-ratio))
}

// pages gives a row to all of a benchmark's pages that meet their targets, and one to each that does not.
func (t *table) pages(work, benchmark string) {
	const limit, target = 20, "20 ms, at most 2×"
	met, slowest, steepest := 0, 0.0, 0.0
	var missed table
	for _, name := range t.names {
		path, found := strings.CutPrefix(name, benchmark+"/10000/")
		if !found || path == "idle" {
			continue
		}
		large := benchmark + "/100000/" + path
		p95, ratio := t.of(large, "p95-ms"), t.of(large, "median-ms")/t.of(name, "median-ms")
		if result := verdict(limit-p95, 2-ratio); result != "met" {
			page, role, _ := strings.Cut(path, "#")
			missed.row(fmt.Sprintf("%s: `%s` for the %s, p95", work, page, cmp.Or(role, "owner")), show(p95, " ms"), "a tenth of the data", show(ratio, "×"), target, result)
			continue
		}
		met, slowest, steepest = met+1, max(slowest, p95), max(steepest, ratio)
	}
	if met == 0 {
		slowest, steepest = math.NaN(), math.NaN()
	}
	t.row(fmt.Sprintf("%s: the worst p95 of %d pages, lists and searches", work, met), show(slowest, " ms"), "a tenth of the data", show(steepest, "×"), target, verdict(slowest))
	t.lines = append(t.lines, missed.lines...)
}

var sized = regexp.MustCompile(`^(CustomerFiles|ThreadFiles|AuditExport|Backup|Tool/\w+)/(\d+)-(\w+)/(.*)$`)

// features gives a row to each feature and interface, with the large input beside the small one that comes before it.
func (t *table) features() {
	small := map[string]string{}
	for _, name := range t.names {
		if part := sized.FindStringSubmatch(name); part != nil {
			work := strings.NewReplacer("CustomerFiles", "Customers", "ThreadFiles", "Thread", "AuditExport", "Audit export", "Tool/", "A run of ", "/", ", ").Replace(part[1] + "/" + part[4])
			took := show(t.of(name, "median-ms"), " ms")
			if small[work] == "" {
				small[work] = fmt.Sprintf("%s for %s", took, part[2])
				continue
			}
			t.row(fmt.Sprintf("%s: %s %s", work, part[2], part[3]), took, small[work], "", "", "")
		}
	}
}

func (f figures) table() string {
	t := &table{f, []string{"| Work | Signoff | Beside | Ratio | Target | Result |", "|---|---|---|---|---|---|"}}
	t.against("Three idle steps, an approval and a fourth; 64 at once; Go API", "GoAPI/64-at-once", "idle/64", "runs/s", 10)
	t.against("Three reads, an approval and a write; 64 clients; JSON API", "JSONAPI/64-at-once", "files/64", "runs/s", 4)
	t.against("The same, one at a time", "JSONAPI/1-at-once", "files/1", "runs/s", 2)
	t.against("A chat turn with one tool call; Go API", "ChatTurn", "chat/1", "median-ms", 2)
	t.against("The same, with the client and the model over sockets", "ChatTurnOverSockets", "chat/1", "median-ms", 0)
	t.atMost("Approval to tool start, median", f.of("ClickToToolStart/0-others", "median-ms"), " ms", 5)
	t.atMost("The same beside 64 busy clients, p99", f.of("ClickToToolStart/64-others", "p99-ms"), " ms", 50)
	t.atMost("500 streams: token to client, p99", f.of("Streams", "p99-ms"), " ms", 50)
	t.atMost("500 streams: bytes for late tokens over early ones", f.of("Streams", "bytes-late/early"), "×", 1.25)
	t.pages("100,000 runs", "History")
	t.pages("100,000 open cards", "Waiting")
	t.atMost("Chromium: opening a thread of 2,000 messages", f.of("BrowserOpen/thread", "median-ms"), " ms", 300)
	t.atMost("Chromium: opening a grid of 100,000 customers", f.of("BrowserOpen/grid", "median-ms"), " ms", 300)
	t.atMost("Chromium: key to frame during a stream, p95", f.of("BrowserTyping", "p95-ms"), " ms", 50)
	for _, long := range [][2]string{{"A 1,000-step workflow's last steps", "LongWorkflow"}, {"A 200-turn thread's last turns", "LongThread"}} {
		t.flat(long[0]+": time", long[1], "ms/step", " ms each", "time-late/early", 1.5)
		t.flat(long[0]+": storage", long[1], "bytes/step", " bytes each", "bytes-late/early", 1.25)
	}
	more := func(unit string) float64 { return f.of("Waiting/100000/idle", unit) - f.of("Waiting/0/idle", unit) }
	t.atMost("100,000 open cards: more goroutines than with none", more("goroutines"), "", 0)
	t.atMost("100,000 open cards: processor time", f.of("Waiting/100000/idle", "cpu-%"), "%", 0.5)
	t.atMost("100,000 open cards: more memory than with none", more("MB"), " MB", 10)
	t.atMost("Memory at rest", f.of("MemoryAtRest", "MB"), " MB", 50)
	t.row("Of that, the binary's own pages, which the system can drop", show(f.of("MemoryAtRest", "binary-MB"), " MB"), "", "", "", "")
	t.atMost("Start-up", f.of("StartUp", "median-ms"), " ms", 100)
	t.atMost("A command-line call", f.of("CommandLine", "median-ms"), " ms", 50)
	t.atMost("Loading 1,000 skills", f.of("SkillsLoad/1000", "ns/op")/1e6, " ms", 100)
	t.atMost("Loading 10,000 skills", f.of("SkillsLoad/10000", "ns/op")/1e6, " ms", 1000)
	t.atMost("Searching 10,000 skills", f.of("SkillsSearch/search/10000", "ns/op")/1e6, " ms", 2)
	t.row("1,000 alerts at once, until all are stored", show(f.of("AlertStorm", "stored-ms"), " ms"), "", "", "", "")
	t.features()
	return strings.Join(t.lines, "\n") + "\n"
}
