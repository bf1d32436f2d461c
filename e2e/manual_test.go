package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/store/storetest"
	"signoff/store/storetest/pgserver"
)

// reader is somebody who follows one page of the manual. They have used Signoff before, and have the customer Di.
type reader struct {
	*rig.Server
	t    *testing.T
	home string
	// own pairs each placeholder and example address with what the test has in its place.
	own []string
}

var makeBuild = sync.OnceValues(func() ([]byte, error) { return inFolder(rig.Root(), "make", "build").CombinedOutput() })

// released is an installation of the binary that readers get. It is also far quicker than one with the race detector.
func released(t *testing.T) *rig.Server {
	if said, err := makeBuild(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	s := rig.New(t, manualModel)
	s.Binary = filepath.Join(rig.Root(), "signoff")
	return s
}

func newReader(t *testing.T) *reader {
	r := &reader{Server: released(t), t: t, home: t.TempDir()}
	r.Data = filepath.Join(r.home, ".signoff")
	r.Write("token", rig.Token).Start()
	rig.API[any](r.Server, http.MethodPost, "/customers/import", "name\nDi\n")
	r.own = []string{"http://127.0.0.1:8080", r.URL, "10.0.0.11:8080", "127.0.0.1:0", "OWNERS_TOKEN", rig.Token}
	return r
}

func manualModel(request llm.Request) llmtest.Turn {
	for _, message := range request.Messages {
		switch message.Text {
		case "Add Ada Byron":
			return rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Ada Byron"}]}`))(request)
		case "Write Ship on Friday to todo.md":
			return rig.Calls(llmtest.Call("write_file", `{"path":"todo.md","content":"Ship on Friday"}`))(request)
		}
	}
	return llmtest.Turn{Text: "In short."}
}

// shell runs a script as the reader. Go may use its caches, and no network.
func (r *reader) shell(script string) ending {
	r.t.Helper()
	script = strings.NewReplacer(r.own...).Replace(script)
	for _, address := range regexp.MustCompile(`(--public-url )?\w+://\S+|--addr \S+`).FindAllString(script, -1) {
		if !regexp.MustCompile(`^--public-url |[/@ ]127\.0\.0\.1:`).MatchString(address) || strings.Contains(address, ":8080") {
			r.t.Fatalf("%s is none of the test's servers", address)
		}
	}
	signoff := r.Command()
	command := exec.Command("bash", "-c", joined(r.t, "e2e/testdata/manual.sh")+script)
	command.Dir = r.Project
	command.Env = slices.Concat(
		slices.DeleteFunc(signoff.Env, func(v string) bool { return strings.HasPrefix(v, "SIGNOFF_TOKEN=") }),
		[]string{"HOME=" + r.home, "BINARY=" + signoff.Path, "CHECKOUT=" + rig.Root(), "GOPROXY=off", "GOSUMDB=off"},
	)
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOROOT"} {
		command.Env = append(command.Env, name+"="+strings.TrimSpace(finish(r.t, exec.Command("go", "env", name), "").out))
	}
	postgres, _ := pgserver.Programs() // the page that needs it says so
	settings, _ := os.UserConfigDir()  // Go keeps its counters there, from a process that can outlast the test
	command.Env = append(command.Env, "XDG_CONFIG_HOME="+settings, "PATH="+os.Getenv("PATH")+":"+postgres)
	return finish(r.t, command, "").want(r.t, 0)
}

// follow runs a page's script with Signoff stopped. Its commands may serve, on a port of their own.
func (r *reader) follow(script string) ending {
	r.t.Helper()
	r.Kill()
	r.URL = ""
	return r.shell(script)
}

func (r *reader) hasCustomers(names ...string) {
	r.t.Helper()
	var found []string
	for _, customer := range rig.Items[struct{ Name string }](r.Server, "/customers") {
		found = append(found, customer.Name)
	}
	equal(r.t, "the customers", found, names)
}

// pages gives what a page needs before its script, and what must be true after it. Any other page's script need only succeed.
var pages = map[string]func(r *reader, script string){
	"getting-started.md": func(r *reader, script string) {
		r.follow(script).want(r.t, 0, "No errors", "Ship on Friday")
		equal(r.t, "todo.md", r.Read("workspace/todo.md"), "Ship on Friday")
		r.shell("rm ~/.local/bin/signoff; make install 'PREFIX=~/.local'; ~/.local/bin/signoff version") // as zsh passes it
		if _, err := exec.LookPath("systemd-analyze"); err == nil {
			if said := r.shell("systemd-analyze verify --man=no ~/.local/lib/systemd/system/signoff.service").progress; strings.Contains(said, "signoff.service") {
				r.t.Error(said)
			}
		}
	},
	"api.md": func(r *reader, script string) {
		r.shell(script)
		r.hasCustomers("Di", "Ada Byron")
	},
	"workflows.md": func(r *reader, script string) {
		r.follow(script)
		equal(r.t, "the summary", r.Read("workspace/notes.md.summary"), "In short.")
	},
	"operations.md": func(r *reader, script string) {
		r.follow(script + "test -d ~/.signoff.old")
		r.Start()
		r.hasCustomers("Di")
	},
	"deployment.md": func(r *reader, script string) {
		address := storetest.Server(r.t, pgserver.Quick...).URL
		server := address[:strings.LastIndex(address, "/")]
		r.own = append(r.own, "postgres://signoff@db.internal", server, "postgres://signoff:PASSWORD@db.internal", server)
		r.follow("psql '" + address + "' -c 'CREATE DATABASE signoff'\n" + script)
		r.On(server + "/restored").Start()
		r.hasCustomers("Di")
	},
	"go.md": func(r *reader, script string) {
		r.follow(`ln -s "$CHECKOUT" ~/signoff`+"\n"+script+"go list -deps .").want(r.t, 0, "signoff/handlers")
	},
	"evaluation.md": func(r *reader, script string) {
		run := r.Decide(r.Ask("customers", "chat", "Add Ada Byron").Approvals[0], "approve")
		r.own = append(r.own, "RUN_ID", run.ID)
		r.follow(script)
	},
}

func TestTheManualsExamplesWork(t *testing.T) {
	for name, page := range manual(t) {
		examples := fenced.FindAllStringSubmatch(page, -1)
		if name = filepath.Base(name); examples == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			r, script := newReader(t), ""
			for _, example := range examples {
				if language, text := example[1], example[2]; language == "sh" {
					script += text
				} else {
					r.try(language, text)
				}
			}
			finish(t, r.Command("check", "--files-only"), "").want(t, 0)
			switch follow := pages[name]; {
			case follow != nil:
				follow(r, script)
			case script != "":
				r.follow(script)
			}
		})
	}
}
