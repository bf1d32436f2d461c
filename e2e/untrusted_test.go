package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// Every section at once, with secrets that are not set and servers that do not answer.
const exampleConfig = `secrets: {gateway_key: {env: GATEWAY_KEY}, slack: {file: FOLDER/slack}}
models:
  gateway: {api: openai, url: "http://HOST/v1", key: "${{ secrets.gateway_key }}"}
channels: {status: {url: "${{ secrets.slack }}"}}
tools:
  scale:
    description: Set a deployment's replica count.
    params:
      name: {type: string, pattern: "^[a-z0-9-]+$", quoted: true}
      replicas: {type: integer, minimum: 0}
    command: [kubectl, scale, "deploy/${{ args.name }}", "--replicas=${{ args.replicas }}"]
    read_only: false
    idempotent: false
    timeout: 30s
    env: {KUBECONFIG: FOLDER/cluster}
    preview: [kubectl, get, "deploy/${{ args.name }}"]
    guard: [kubectl, get, "deploy/${{ args.name }}", "-ojsonpath={.spec.replicas}"]
    undo: [kubectl, scale, "deploy/${{ args.name }}", "--replicas=${{ guard }}"]
mcp_servers:
  fs: {command: FOLDER/missing, args: [-y, "@modelcontextprotocol/server-filesystem", FOLDER], env: {}}
  tickets: {url: "http://HOST/mcp", headers: {}}
http:
  allow_hosts: ["HOST"]
skills:
  scripts: {extensions: [.py, .sh], timeout: 30s}
  commands: {allow: [git status, git log]}
policy:
  - {tool: scale, when: "args.replicas == 0", action: deny}
  - {tool: scale, action: ask, approvers: 2, expires: 1h}
`

const exampleWorkflow = `input: {service: {type: string}, replicas: {type: integer}}
steps:
  - id: notes
    tool: read_file
    args: {path: "${{ input.service }}.md"}
  - id: summary
    agent: summarizer
    input: {text: "${{ steps.notes.output }}"}
  - id: apply
    if: ${{ input.replicas > 0 }}
    tool: scale
    args: {name: "${{ input.service }}", replicas: "${{ input.replicas }}"}
output: ${{ steps.summary.output }}
`

const standInKubectl = `#!/bin/sh
case $1 in
get) tail -n 1 "$KUBECONFIG" ;;
scale) echo "${3#--replicas=}" >>"$KUBECONFIG" ;;
esac
`

// project is an installation whose agents and workflow are an untrusted project's.
type project struct {
	*rig.Server
	t      *testing.T
	second rig.Person
}

func startProject(t *testing.T, script llmtest.Script) project {
	s, absent := rig.New(t, script), httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(absent.Close)
	s.Write("config.yaml", strings.NewReplacer("FOLDER", s.Data, "HOST", absent.Listener.Addr().String()).Replace(exampleConfig))
	s.Write("cluster", "2\n").Write("workspace/web.md", "Notes.")
	for name, content := range map[string]string{
		"bin/kubectl":                     standInKubectl,
		".signoff/agents/scaler.yaml":     "description: Sizes a deployment.\ninput: {service: {type: string}}\nprompt: You look after {{service}}.\ntools: [scale]\n",
		".signoff/agents/summarizer.yaml": "input: {text: {type: string}}\nprompt: Sum up {{text}}\n",
		".signoff/workflows/resize.yaml":  exampleWorkflow,
	} {
		path := filepath.Join(s.Project, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s.Env = append(s.Env, "PATH="+filepath.Join(s.Project, "bin")+":"+os.Getenv("PATH"))
	finish(t, s.Command("check"), "").want(t, 0)
	return project{s.Start(), t, s.Add("bo", "approver")}
}

func (e project) approveTwice(run rig.Run) rig.Run {
	e.t.Helper()
	if len(run.Approvals) != 1 {
		e.t.Fatalf("no card in %+v", run)
	}
	card := run.Approvals[0]
	if half := e.Decide(card, "approve"); len(half.Approvals) != 1 || half.Approvals[0].ID != card.ID || half.Approvals[0].Digest != card.Digest {
		e.t.Fatalf("one vote gave %+v", half)
	}
	return e.second.Decide(card, "approve")
}

func (e project) want(run rig.Run, states, sizes string) {
	e.t.Helper()
	got := run.Status + ":"
	for _, step := range run.Steps {
		got += " " + step.Status
	}
	if had := strings.Join(strings.Fields(e.Read("cluster")), " "); got != states || had != sizes {
		e.t.Fatalf("the run is %q after the sizes %q, want %q after %q: %+v", got, had, states, sizes, run)
	}
}

func TestAnUntrustedProjectsWorkflowIsGuardedApprovedByTwoAndUndone(t *testing.T) {
	e := startProject(t, func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: "In short."} })
	start := func(replicas int) rig.Run {
		return rig.API[rig.Run](e.Server, http.MethodPost, "/workflows/resize/runs?wait=1m", fmt.Sprintf(`{"input":{"service":"web","replicas":%d}}`, replicas))
	}
	e.want(start(0), "succeeded: succeeded succeeded skipped", "2")
	run := start(9007199254740993)
	e.Write("cluster", "4\n")
	run = e.approveTwice(run)
	e.want(run, "waiting: succeeded succeeded waiting", "4")
	run = e.approveTwice(run)
	e.want(run, "succeeded: succeeded succeeded succeeded", "4 9007199254740993")
	undo := rig.API[rig.Run](e.Server, http.MethodPost, "/runs/"+run.ID+"/steps/apply/undo?wait=1m", "")
	e.want(e.approveTwice(undo), "succeeded: succeeded", "4 9007199254740993 4")
}

func TestAnUntrustedProjectsAgentCallsTheOperatorsTool(t *testing.T) {
	e := startProject(t, rig.Calls(llmtest.Call("scale", `{"name":"web","replicas":3}`)))
	sizes := "2"
	for _, mode := range []string{"chat", "plan"} {
		thread := rig.API[struct{ ID string }](e.Server, http.MethodPost, "/threads", `{"agent":"scaler","input":{"service":"web"}}`)
		run := rig.API[rig.Run](e.Server, http.MethodPost, "/threads/"+thread.ID+"/messages?wait=1m", rig.JSON("text", "Make it 3", "mode", mode))
		e.want(run, "waiting: waiting", sizes)
		card := run.Approvals[0]
		denied := rig.JSON("decision", "approve", "digest", card.Digest, "args", map[string]any{"name": "web", "replicas": 0})
		if reply := e.Do(http.MethodPost, "/api/v1/approvals/"+card.ID, denied); reply.Status != http.StatusUnprocessableEntity || card.Kind != "call" {
			t.Fatalf("a denied edit of %+v gave %+v", card, reply)
		}
		for words, field := range map[string][2]string{"Denied by policy": {"arg.replicas", "0"}, "another tool": {"tool", "write_file"}} {
			reply := e.Post("/approvals/"+card.ID, "decision", "approve", "digest", card.Digest, "edited", "1", field[0], field[1])
			if reply.Status != http.StatusUnprocessableEntity || !strings.Contains(reply.Body, words) {
				t.Fatalf("the page's edit %v gave %d, without %q: %s", field, reply.Status, words, reply.Body)
			}
		}
		sizes += " 3"
		e.want(e.approveTwice(run), "succeeded: succeeded", sizes)
	}
}
