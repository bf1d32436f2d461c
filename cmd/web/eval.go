package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/tool/files"
	"signoff/apps/customers"
	"signoff/apps/eval"
	"signoff/apps/incidents"
	"signoff/cmd/web/config"
	"signoff/store"
)

type evalCommand struct {
	Tasks   []string `arg:"" optional:"" type:"path" help:"Task files, or folders of them. Default: the built-in tasks."`
	Method  []string `default:"plan" enum:"plan,chat,native,native-text,prose" help:"Signoff's plan or chat mode, or the baselines native, native-text and prose. Separate several with commas."`
	Only    []string `placeholder:"NAME" help:"Only the tasks that have each of these as their name or a tag."`
	Without []string `placeholder:"REPAIR" help:"Turn these repairs off, to see what they are worth."`
	Every   uint16   `default:"1" placeholder:"N" help:"Only every Nth task."`
	Results string   `default:"signoff-eval.jsonl" type:"path" help:"File that keeps each result, and from which a stopped evaluation resumes."`
	Again   bool     `help:"Run the tasks that have a result too."`
	FromRun string   `placeholder:"ID" help:"Print this past run as a task file, and evaluate nothing."`
}

func (e evalCommand) Run(ctx context.Context, f *flags) error {
	loader, err := f.loader()
	if err != nil {
		return err
	}
	loaded, err := loader.Load()
	if err != nil {
		return err
	}
	if e.FromRun != "" {
		return printTask(ctx, f, loaded, e.FromRun)
	}
	tasks, err := e.tasks()
	if err != nil {
		return err
	}
	name, model, err := modelToEvaluate(ctx, loaded, f.Model)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Evaluating %s on %d tasks. Results go to %s; after Ctrl-C, the same command resumes.\n", name, len(tasks), e.Results)
	results, err := eval.Session{
		Tasks: tasks, Methods: e.Method, Model: model, ModelName: name, Without: e.Without,
		File: e.Results, Again: e.Again, Progress: os.Stderr,
	}.Run(ctx)
	if ctx.Err() != nil {
		err = errors.New("stopped early; the same command resumes")
	}
	if len(results) == 0 {
		return err
	}
	return errors.Join(err, eval.Report(os.Stdout, results))
}

func (e evalCommand) tasks() (chosen []*eval.Task, err error) {
	var tasks []*eval.Task
	if len(e.Tasks) == 0 {
		if tasks, err = eval.BuiltIn(); err != nil {
			return nil, err
		}
	}
	for _, path := range e.Tasks {
		more, err := eval.Load(os.DirFS(filepath.Dir(path)), filepath.Base(path))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, more...)
	}
	tasks = slices.DeleteFunc(tasks, func(t *eval.Task) bool {
		return slices.ContainsFunc(e.Only, func(word string) bool { return t.Name != word && !slices.Contains(t.Tags, word) })
	})
	for group := range slices.Chunk(tasks, max(int(e.Every), 1)) {
		chosen = append(chosen, group[0])
	}
	if len(chosen) == 0 {
		return nil, errors.New("no task was chosen: name a folder of .yaml files, or check --only")
	}
	return chosen, nil
}

// modelToEvaluate falls back on an installed model as the server does, and loads it so that no task's time includes that.
func modelToEvaluate(ctx context.Context, c *config.Config, chosen string) (string, llm.Model, error) {
	servers, err := new(modelServers).update(c, chosen)
	if err != nil {
		return "", nil, err
	}
	if chosen == "" {
		chosen = agents.ProbeModel(ctx, servers, "").Default // Info reports a server that is down
	}
	serverName, name, _ := strings.Cut(chosen, ":")
	server := servers[serverName]
	if server == nil || name == "" {
		return "", nil, fmt.Errorf("%q names no model on a known server: write SERVER:NAME, such as %s", chosen, agents.DefaultModel)
	}
	model := server.Model(name)
	_, err = model.Info(ctx)
	if installer, ok := server.(llm.Installer); ok && err == nil {
		err = installer.Preload(ctx, name)
	}
	return chosen, model, err
}

// printTask reads a copy of an SQLite database, since a server may hold the original.
func printTask(ctx context.Context, f *flags, c *config.Config, runID string) (err error) {
	source := *f
	if f.Database == "" {
		if source.Data, err = os.MkdirTemp("", "signoff-run-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(source.Data)) }()
		if err := store.Backup(ctx, f.Data, source.Data); err != nil {
			return err
		}
	}
	db, err := source.openStore(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	engine := agents.New(db)
	tools := slices.Concat(builtInTools(new(files.Workspace), new(customers.Book), new(incidents.Desk)), c.Tools)
	if err := engine.Configure(agents.Setup{Tools: tools}); err != nil {
		return err
	}
	task, err := eval.FromRun(ctx, engine, runID)
	if err == nil {
		_, err = os.Stdout.Write(task)
	}
	return err
}
