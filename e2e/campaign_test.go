package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// The tool appends its token to a file and lingers, so that kills land between an effect and its record.
const campaignConfig = `
tools:
  mark:
    description: Leave a mark.
    params: {token: {type: string}}
    command: [sh, -c, 'echo "$0" >> marks; sleep 0.01', "${{ args.token }}"]
`

const campaignWorkflow = `
input: {job: {type: string}}
steps:
  - {id: look, tool: list_files, args: {path: .}}
  - {id: each, for_each: [a, b], concurrency: 2, steps: [{id: mark, tool: mark, args: {token: "${{ input.job }}-${{ item }}"}, on_failure: continue}]}
  - {id: sub, workflow: inner, input: {job: "${{ input.job }}"}}
`

// campaign is clients that start jobs and decide their cards, whatever happens to the servers.
type campaign struct {
	t    *testing.T
	urls []string
	over atomic.Bool

	mu sync.Mutex
	// approved holds each token whose approval was sent, and decided each card whose decision was confirmed.
	approved, decided map[string]bool
	// done holds the tokens that Signoff says were marked.
	done           []string
	runs, outcomes int
}

func setting(name string, usual int) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(n, usual)
}

func campaignServer(t *testing.T) *rig.Server {
	s := rig.New(t, func(request llm.Request) llmtest.Turn {
		job := request.Messages[1].Text
		return rig.Calls(llmtest.Call("mark", rig.JSON("token", job+"-a")), llmtest.Call("mark", rig.JSON("token", job+"-b")))(request)
	})
	return s.Write("config.yaml", campaignConfig).Write("workflows/job.yaml", campaignWorkflow).Write("agents/marker.yaml", "prompt: Mark.\ntools: [mark]").
		Write("workflows/inner.yaml", "input: {job: {type: string}}\nsteps: [{id: mark, tool: mark, args: {token: '${{ input.job }}-c'}}]")
}

// SIGNOFF_KILLS and SIGNOFF_SEED set the campaign's length and seed.
func TestKillCampaign(t *testing.T) {
	s := campaignServer(t).Start()
	runCampaign(t, []*rig.Server{s}, setting("SIGNOFF_KILLS", 12), func(*rand.Rand) {
		s.Kill()
		s.Start()
	})
}

func runCampaign(t *testing.T, nodes []*rig.Server, blows int, strike func(*rand.Rand)) {
	c := &campaign{t: t, approved: map[string]bool{}, decided: map[string]bool{}}
	for _, node := range nodes {
		c.urls = append(c.urls, node.URL)
	}
	seed := uint64(setting("SIGNOFF_SEED", 1))
	var clients sync.WaitGroup
	for client := range uint64(6) {
		clients.Go(func() {
			for job := uint64(0); !c.over.Load() && !t.Failed(); job++ {
				// A job that waits for a takeover is left to go on beside the next, so that later blows still hit work.
				working, ended := context.WithTimeout(context.Background(), 3*time.Second)
				clients.Go(func() {
					defer ended()
					c.work(rand.New(rand.NewPCG(seed, client<<32|job)), fmt.Sprintf("c%dj%d", client, job))
				})
				<-working.Done()
			}
		})
	}
	defer clients.Wait() // also when a blow fails the test
	defer c.over.Store(true)
	random := rand.New(rand.NewPCG(seed, 1<<63))
	for blow := 0; blow < blows && !t.Failed(); blow++ {
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		strike(random)
	}
	c.over.Store(true)
	clients.Wait()

	marks := map[string]int{}
	for _, token := range strings.Fields(nodes[0].Read("workspace/marks")) {
		if marks[token]++; marks[token] > 1 || !c.approved[token] {
			t.Errorf("%s had its effect %d times; approved: %v", token, marks[token], c.approved[token])
		}
	}
	for _, token := range c.done {
		if marks[token] == 0 {
			t.Errorf("%s is on record as done, and never happened", token)
		}
	}
	if len(marks) == 0 {
		t.Error("no effect ever happened")
	}
	t.Logf("%d blows: %d runs accepted and ended, %d effects, %d unknown outcomes", blows, c.runs, len(marks), c.outcomes)
}

// call tries any node. Its status is 0 if the answer was lost, and the request may or may not have been taken.
func (c *campaign) call(random *rand.Rand, method, path, body, key string, into any) int {
	request, _ := http.NewRequest(method, c.urls[random.IntN(len(c.urls))]+"/api/v1"+path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + rig.Token}, "Idempotency-Key": {key}}
	response, err := (&http.Client{Timeout: 3 * time.Second}).Do(request)
	if err == nil {
		answer, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); json.Unmarshal(answer, into) == nil && response.StatusCode < http.StatusInternalServerError {
			return response.StatusCode
		}
	}
	time.Sleep(15 * time.Millisecond)
	return 0
}

func (c *campaign) start(random *rand.Rand, job string) (run rig.Run) {
	if random.IntN(2) == 0 {
		for c.call(random, http.MethodPost, "/workflows/job/runs", `{"input":`+rig.JSON("job", job)+`}`, job, &run) == 0 && !c.t.Failed() {
			continue
		}
		return run
	}
	var thread struct{ ID string }
	if c.call(random, http.MethodPost, "/threads", rig.JSON("agent", "marker"), "", &thread) != 0 {
		mode := []string{"chat", "plan"}[random.IntN(2)]
		c.call(random, http.MethodPost, "/threads/"+thread.ID+"/messages", rig.JSON("text", job, "mode", mode), "", &run)
	}
	return run
}

func (c *campaign) work(random *rand.Rand, job string) {
	id := c.start(random, job).ID
	for deadline := time.Now().Add(3 * time.Minute); id != "" && !c.t.Failed(); {
		var run rig.Run
		switch status := c.call(random, http.MethodGet, "/runs/"+id+"?wait=1s", "", "", &run); {
		case status != 0 && status != http.StatusOK || time.Now().After(deadline):
			c.t.Errorf("the accepted run %s is lost or stuck: %d %s", id, status, rig.JSON("run", run))
			return
		case run.Status == "succeeded" || run.Status == "failed" || run.Status == "cancelled":
			c.tally(run)
			return
		}
		for _, card := range run.Approvals {
			c.decide(random, card)
		}
	}
}

func tokenOf(args json.RawMessage) string {
	var call struct{ Token string }
	_ = json.Unmarshal(args, &call)
	return call.Token
}

// decide never asks for a retry, so a second effect is always Signoff's own doing. Each decision is clicked twice.
func (c *campaign) decide(random *rand.Rand, card rig.Approval) {
	decision := []string{"approve", "skip", "reject"}[max(0, random.IntN(12)-9)]
	c.mu.Lock()
	if card.Kind == "outcome" {
		decision = "fail"
	}
	if c.decided[card.ID] {
		c.t.Errorf("the card %s is open again after its decision", card.ID)
	}
	c.approved[tokenOf(card.Args)] = c.approved[tokenOf(card.Args)] || decision == "approve"
	c.mu.Unlock()
	for range 2 {
		if c.call(random, http.MethodPost, "/approvals/"+card.ID, rig.JSON("decision", decision, "digest", card.Digest), "", new(rig.Run)) != http.StatusOK {
			continue
		}
		c.mu.Lock()
		if c.decided[card.ID] {
			c.t.Errorf("the card %s took two decisions", card.ID)
		}
		if c.decided[card.ID] = true; card.Kind == "outcome" {
			c.outcomes++
		}
		c.mu.Unlock()
	}
}

func (c *campaign) tally(run rig.Run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runs++
	for _, step := range run.Steps {
		if step.Tool == "mark" && step.Status == "succeeded" {
			c.done = append(c.done, tokenOf(step.Args))
		}
	}
}
