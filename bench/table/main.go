// Command table runs the benchmarks and the peers, and prints their figures as Markdown. make bench starts it.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	peersHome = ".tools/peers/"
	python    = peersHome + "venv/bin/python"
	// rawFile keeps every figure, in the form that benchstat reads.
	rawFile = ".tools/bench.txt"
)

var peers = []struct {
	name    string
	command []string
}{
	{"LangGraph.js", []string{"node", peersHome + "langgraph.js"}},
	{"LangGraph", []string{python, peersHome + "langgraph_peer.py"}},
	{"Agent Framework", []string{python, peersHome + "agent_framework_peer.py"}},
}

// groups each get a process of their own, so that a failure or a large heap does not reach the next.
var groups = []struct{ benchmarks, time string }{
	{"GoAPI", "1x"}, {"JSONAPI", "1x"}, {"ChatTurn", "1x"}, {"ChatTurnOverSockets|ClickToToolStart", "1x"}, {"Streams", "1x"},
	{"LongWorkflow|LongThread", "1x"}, {"History|Waiting", "200ms"}, {"BrowserOpen|BrowserTyping", "1x"},
	{"StartUp|CommandLine|MemoryAtRest", "1s"}, {"SkillsLoad|SkillsSearch|AlertStorm", "500ms"},
	{"CustomerFiles|ThreadFiles|AuditExport|Backup|Tool", "200ms"},
}

// figures holds values by benchmark and unit, and the benchmarks' names in order.
type figures struct {
	names  []string
	values map[[2]string]float64
}

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(\d.*)$`)

func parse(output string) figures {
	f := figures{values: map[[2]string]float64{}}
	for _, line := range resultLine.FindAllStringSubmatch(output, -1) {
		name := strings.ReplaceAll(line[1], "∕", "/")
		f.names = append(f.names, name)
		for fields := strings.Fields(line[2]); len(fields) >= 2; fields = fields[2:] {
			if value, err := strconv.ParseFloat(fields[0], 64); err == nil {
				f.values[[2]string{name, fields[1]}] = value
			}
		}
	}
	return f
}

func measureSignoff(raw io.Writer) (err error) {
	for _, group := range groups {
		command := exec.Command("go", "test", "-run", "^$", "-bench", "^Benchmark("+group.benchmarks+")$", "-benchtime", group.time, "./bench") //nolint:gosec // fixed arguments
		command.Stdout, command.Stderr = raw, os.Stderr
		if failure := command.Run(); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", group.benchmarks, failure))
		}
	}
	return err
}

// measurePeers writes each result as a benchmark's line.
func measurePeers(raw io.Writer) (err error) {
	for _, work := range [][2]string{{"idle", "64"}, {"files", "64"}, {"files", "1"}, {"chat", "1"}} {
		for i, peer := range peers {
			command := exec.Command(peer.command[0], peer.command[1], "--work", work[0], "--clients", work[1]) //nolint:gosec // fixed arguments
			// Tracing would slow a peer, and send its runs elsewhere.
			command.Env = append(os.Environ(), "LANGSMITH_TRACING=false", "LANGCHAIN_TRACING_V2=false", "PYTHONWARNINGS=ignore")
			command.Stderr = os.Stderr
			var result map[string]float64
			output, failure := command.Output()
			if failure = cmp.Or(failure, json.Unmarshal(output, &result)); failure == nil {
				_, failure = fmt.Fprintf(raw, "BenchmarkPeer/%s/%s/%d %.0f %f runs/s %f median-ms\n", work[0], work[1], i, result["runs"], result["runs_per_second"], result["median_ms"])
			}
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("%s, %s: %w", peer.name, work[0], failure))
			}
		}
	}
	return err
}

func main() {
	again := flag.Bool("again", false, "print the table from "+rawFile+", and measure nothing")
	flag.Parse()
	var failures error
	if !*again {
		var raw bytes.Buffer
		began, progress := time.Now(), io.MultiWriter(&raw, os.Stderr)
		failures = errors.Join(measurePeers(progress), measureSignoff(progress))
		failures = errors.Join(failures, os.WriteFile(rawFile, raw.Bytes(), 0o600))
		log.Printf("Measured in %s. Every figure is in %s.", time.Since(began).Round(time.Second), rawFile)
	}
	raw, err := os.ReadFile(rawFile)
	if err == nil {
		fmt.Printf("\n%s\n%s\n", parse(string(raw)).table(), conditions(string(raw)))
	}
	if err = errors.Join(failures, err); err != nil {
		log.Fatal(err)
	}
}

// conditions names the machine and the versions.
func conditions(raw string) string {
	says := func(command ...string) string {
		output, _ := exec.Command(command[0], command[1:]...).Output() //nolint:gosec // fixed arguments; a failure leaves a gap
		return strings.TrimSpace(string(output))
	}
	node := func(name string) string {
		return says("node", "-p", "require('./"+peersHome+"node_modules/"+name+"/package.json').version")
	}
	pip := func(name string) string {
		return says(python, "-c", "import importlib.metadata as m; print(m.version('"+name+"'))")
	}
	_, processor, _ := strings.Cut(raw, "\ncpu: ")
	processor, _, _ = strings.Cut(processor, "\n")
	return fmt.Sprintf("%s, %d cores, %s GiB, %s/%s, on %s. Signoff %s, built with %s.\n"+
		"LangGraph.js %s with its SQLite saver %s on Node.js %s. LangGraph %s with its SQLite saver %s, and Agent Framework %s, on %s.",
		strings.TrimSpace(processor), runtime.NumCPU(), says("node", "-p", "Math.round(os.totalmem() / 2 ** 30)"), runtime.GOOS, runtime.GOARCH, time.Now().Format(time.DateOnly),
		says("git", "describe", "--always", "--dirty"), runtime.Version(),
		node("@langchain/langgraph"), node("@langchain/langgraph-checkpoint-sqlite"), says("node", "-p", "process.versions.node"),
		pip("langgraph"), pip("langgraph-checkpoint-sqlite"), pip("agent-framework-core"), says(python, "--version"))
}
