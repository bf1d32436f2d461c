package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/files"
	"signoff/apps/customers"
	"signoff/apps/incidents"
	"signoff/skills"
	"signoff/store"
)

const serverName = "eval"

// world is one task's engine and data, all in a temporary folder. It has no
// command, MCP server, host or real channel.
type world struct {
	task      *Task
	dir       string
	db        *store.DB
	engine    *agents.Engine
	workspace *files.Workspace
	book      *customers.Book
	input     json.RawMessage

	// mu orders the writes, so that each one's effect is known.
	mu     sync.Mutex
	sent   map[string]string
	writes [][]key
}

func openWorld(ctx context.Context, task *Task, model llm.Model, off []plan.Repair) (_ *world, err error) {
	w := &world{task: task, sent: map[string]string{}}
	if w.dir, err = os.MkdirTemp("", "signoff-eval-"); err != nil {
		return nil, err
	}
	if err := w.open(ctx, model, off); err != nil {
		return nil, errors.Join(fmt.Errorf("set up the task %s: %w", task.Name, err), w.close())
	}
	return w, nil
}

func (w *world) folder(name string) string { return filepath.Join(w.dir, name) }

func (w *world) open(ctx context.Context, model llm.Model, off []plan.Repair) (err error) {
	given := w.task.Given
	if err = cmp.Or(writeFiles(w.folder("workspace"), given.Files), writeFiles(w.folder("skills"), given.Skills)); err != nil {
		return err
	}
	if w.db, err = store.Open(ctx, w.folder("data")); err != nil {
		return err
	}
	w.engine = agents.New(w.db)
	if w.workspace, err = files.Open(w.folder("workspace")); err != nil {
		return err
	}
	if err = w.openCustomers(ctx); err != nil {
		return err
	}
	library := skills.Open(skills.Options{
		Sources: append([]skills.Source{{Name: "task", Dir: w.folder("skills")}}, skills.DefaultSources("", "", "")...),
		Data:    w.folder("data"), Workspace: w.folder("workspace"), Scripts: skills.Scripts{Extensions: []string{".py", ".sh"}},
	})
	desk, err := w.openIncidents(ctx, library)
	if err != nil {
		return err
	}
	setup := agents.Setup{Servers: map[string]llm.Server{serverName: oneModel{model}}, Model: serverName + ":model", RepairsOff: off}
	if w.task.Tools != nil || w.task.Prompt != "" {
		setup.Agents, setup.Tools = w.task.ownAgent()
	} else {
		notify, err := w.notifyTools()
		if err != nil {
			return err
		}
		setup.Agents, setup.Skills = builtInAgents(), library
		setup.Tools = slices.Concat(w.workspace.Tools(), w.book.Tools(), desk.Tools(), notify)
		setup.Screens = map[string]agents.Screen{customers.Agent: w.book.Context}
	}
	if err := w.engine.Configure(setup); err != nil {
		return err
	}
	// These tools belong to this world alone, and the engine has not started.
	for _, t := range w.engine.Tools() {
		w.watch(t)
	}
	return w.engine.Start(ctx)
}

func writeFiles(folder string, texts map[string]string) error {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return os.CopyFS(folder, fsys)
}

func (w *world) openCustomers(ctx context.Context) (err error) {
	if w.book, err = customers.Open(ctx, w.db, func() {}); err != nil {
		return err
	}
	var selected []int64
	for _, c := range w.task.Given.Customers {
		if c, err = w.book.Add(ctx, c); err != nil {
			return err
		}
		if slices.Contains(w.task.Given.Selected, c.Name) {
			selected = append(selected, c.ID)
		}
	}
	return w.book.Select(ctx, store.Owner, selected...)
}

// openIncidents comes before the engine has a workflow, so no triage starts.
func (w *world) openIncidents(ctx context.Context, library *skills.Library) (*incidents.Desk, error) {
	const shiftDays = 7
	given := w.task.Given
	desk, err := incidents.Open(ctx, incidents.Options{DB: w.db, Engine: w.engine, Skills: library.Snapshot, Channels: func() []string { return given.Channels }})
	if err != nil {
		return nil, err
	}
	for _, report := range given.Incidents {
		incident, err := desk.Report(ctx, report, store.Owner, serverName)
		if err != nil {
			return nil, err
		}
		w.input = fmt.Appendf(nil, `{"incident":%d}`, incident.ID)
	}
	if given.Rota != "" {
		err = desk.SaveRota(ctx, given.Rota, shiftDays, 0)
	}
	return desk, err
}

func builtInAgents() (all []*spec.Agent) {
	general, _ := fs.Sub(agents.Builtin(), "builtin") // a fixed name, which is valid
	for _, folder := range []fs.FS{general, customers.Agents(), incidents.Agents()} {
		loaded, _ := spec.LoadAgents(folder, ".", spec.BuiltIn) // the server checks these as it starts
		all = append(all, loaded...)
	}
	return all
}

func (t *Task) ownAgent() ([]*spec.Agent, []*tool.Tool) {
	agent := &spec.Agent{Name: agents.DefaultAgent, Prompt: strings.ReplaceAll(t.Prompt, "{{", `\{{`)}
	var tools []*tool.Tool
	for _, s := range t.Tools {
		agent.Tools = append(agent.Tools, s.Name)
		tools = append(tools, &tool.Tool{
			Name: s.Name, Description: s.Description, Params: s.Params, ReadOnly: s.ReadOnly && s.Result != nil,
			Run: func(context.Context, json.RawMessage) (json.RawMessage, error) { return s.Result, nil },
		})
	}
	return []*spec.Agent{agent}, tools
}

func (w *world) close() error {
	var errs []error
	if w.engine != nil {
		over, cancel := context.WithCancel(context.Background())
		cancel()
		w.engine.Shutdown(over)
		errs = append(errs, w.db.Close())
	}
	if w.workspace != nil {
		errs = append(errs, w.workspace.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(w.dir))...)
}
