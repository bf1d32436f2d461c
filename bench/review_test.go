package bench

import (
	"context"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
	"signoff/apps/eval"
)

// reviewCase is a request and its right calls, each written as a tool's name, a space and its arguments.
type reviewCase struct {
	Agent, Request string
	Calls          []string
	// Swap is a text of the calls, and a wrong one for it. Extra is a call that nobody asked for.
	Swap  []string
	Extra string
}

// faulty gives the calls with one fault planted: a wrong value, an unwanted step or, failing those, a step left out.
func (c reviewCase) faulty() (kind string, calls []string) {
	switch {
	case c.Swap != nil:
		for _, call := range c.Calls {
			calls = append(calls, strings.Replace(call, c.Swap[0], c.Swap[1], 1))
		}
		return "value", calls
	case c.Extra != "":
		return "extra", append(slices.Clone(c.Calls), c.Extra)
	}
	return "missing", c.Calls[:len(c.Calls)-1]
}

// planted plays the planner, and leaves the reviewer's part to a real model.
type planted struct {
	reviewer llm.Model
	planner  *llmtest.Model
}

func (p planted) Info(ctx context.Context) (llm.Info, error) {
	info, err := p.reviewer.Info(ctx)
	info.Repairs = false // they would mend the fault
	return info, err
}

func (p planted) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	if strings.Contains(string(req.Format), "part_missing") {
		return p.reviewer.Stream(ctx, req)
	}
	return p.planner.Stream(ctx, req)
}

// objects reports whether the reviewer sends the calls back to the planner.
func objects(b *testing.B, reviewer llm.Model, task *eval.Task, calls []string) (sentBack bool) {
	b.Helper()
	planner := llmtest.New(func(req llm.Request) (turn llmtest.Turn) {
		last := req.Messages[len(req.Messages)-1]
		sentBack = sentBack || strings.HasPrefix(last.Text, "A first plan was")
		if sentBack || last.Role != llm.User {
			return llmtest.Turn{Text: "That is all."}
		}
		for _, call := range calls {
			name, args, _ := strings.Cut(call, " ")
			turn.Calls = append(turn.Calls, llmtest.Call(name, args))
		}
		return turn
	})
	if _, err := eval.Run(b.Context(), task, planted{reviewer, planner}, eval.MethodPlan); err != nil {
		b.Fatal(err)
	}
	return sentBack
}

// BenchmarkReviewer counts the planted faults that a real model catches, and the right plans that it faults.
// SIGNOFF_REVIEWER names a model of the Ollama at OLLAMA_HOST.
func BenchmarkReviewer(b *testing.B) {
	name := os.Getenv("SIGNOFF_REVIEWER")
	if name == "" {
		b.Skip("set SIGNOFF_REVIEWER to a model of your Ollama")
	}
	server, err := ollama.New(ollama.Options{URL: os.Getenv("OLLAMA_HOST")})
	if err != nil {
		b.Fatal(err)
	}
	var file struct {
		Given eval.Given
		Cases []reviewCase
	}
	data, err := os.ReadFile("testdata/reviews.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &file)
	}
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		counts := map[string]float64{"false-alarms": 0}
		for _, c := range file.Cases {
			task := &eval.Task{Name: c.Request, Request: c.Request, Agent: c.Agent, Given: file.Given}
			kind, faulty := c.faulty()
			counts["plans"]++
			counts[kind+"-planted"]++
			if objects(b, server.Model(name), task, c.Calls) {
				counts["false-alarms"]++
			}
			if objects(b, server.Model(name), task, faulty) {
				counts[kind+"-caught"]++
			}
		}
		for unit, n := range counts {
			b.ReportMetric(n, unit)
		}
	}
}
