package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/outbox"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/files"
	"signoff/agents/tool/mcp"
	"signoff/agents/workflow"
	"signoff/apps/customers"
	"signoff/apps/eval"
	"signoff/apps/incidents"
	"signoff/cmd/web/config"
	"signoff/handlers"
	"signoff/skills"
	"signoff/store"
)

// app is Signoff's parts, wired together.
type app struct {
	flags     *flags
	loader    *config.Loader
	db        *store.DB
	engine    *agents.Engine
	workspace *files.Workspace
	customers *customers.Book
	incidents *incidents.Desk
	skills    *skills.Library
	mcp       *mcp.Manager
	outbox    *outbox.Outbox
	config    atomic.Pointer[config.Config]

	// configuring orders the changes that come from the files and from MCP servers.
	configuring sync.Mutex
	servers     modelServers
	models      map[string]llm.Server
}

func (f *flags) workspaceFolder() string {
	return cmp.Or(f.Workspace, filepath.Join(f.Data, "workspace"))
}

// builtInTools takes parts that may be unopened, if only the tools' names are wanted.
func builtInTools(workspace *files.Workspace, book *customers.Book, desk *incidents.Desk) []*tool.Tool {
	return slices.Concat(workspace.Tools(), book.Tools(), desk.Tools())
}

func (f *flags) loader() (*config.Loader, error) {
	builtIn, problems := spec.LoadAgents(agents.Builtin(), "builtin", spec.BuiltIn)
	for _, folder := range []fs.FS{customers.Agents(), incidents.Agents()} {
		ofApp, more := spec.LoadAgents(folder, ".", spec.BuiltIn)
		builtIn, problems = append(builtIn, ofApp...), append(problems, more...)
	}
	triage, err := incidents.Workflow()
	if err = cmp.Or(err, spec.Problems(problems).Err()); err != nil {
		return nil, err
	}
	return config.NewLoader(config.Options{
		Data: f.Data, Project: f.Project, Workspace: f.workspaceFolder(), File: f.Config,
		BuiltInAgents: builtIn, BuiltInWorkflows: []*workflow.Definition{triage},
		BuiltInTools: builtInTools(new(files.Workspace), new(customers.Book), new(incidents.Desk)),
	})
}

func openApp(ctx context.Context, f *flags) (_ *app, err error) {
	a := &app{flags: f}
	if a.loader, err = f.loader(); err != nil {
		return nil, err
	}
	loaded, err := a.loader.Load()
	if err = cmp.Or(err, a.loader.CheckWorkspace()); err != nil {
		return nil, err
	}
	if a.db, err = f.openStore(ctx); err != nil {
		return nil, err
	}
	a.engine = agents.New(a.db)
	a.outbox = outbox.New(a.db, a.engine)
	a.mcp = mcp.NewManager(a.mcpChanged)
	if a.workspace, err = files.Open(f.workspaceFolder()); err == nil {
		a.customers, err = customers.Open(ctx, a.db, func() { a.engine.Publish(customers.Topic) })
	}
	if err == nil {
		a.incidents, err = a.openIncidents(ctx)
	}
	if err == nil {
		err = a.configure(loaded)
	}
	if err != nil {
		a.mcp.Close()
		return nil, errors.Join(err, a.db.Close())
	}
	return a, nil
}

// mount adds the pages of the apps.
func (a *app) mount(server *handlers.Server) {
	a.customers.Mount(server)
	a.incidents.Mount(server)
	server.MountWorkflowPages(a.definitions())
	server.MountSkills(a.skills)
	server.MountEvalTasks(eval.FromRun)
	server.MountWorkspace(a.flags.workspaceFolder())
}

// start takes up the runs that were under way, and follows the configuration until ctx ends.
func (a *app) start(ctx context.Context) error {
	go func() {
		err := a.loader.Watch(ctx, func(c *config.Config) {
			if err := a.configure(c); err != nil {
				slog.Error("the new configuration is not in force", "error", err)
			}
		})
		if err != nil {
			slog.Warn("changes to the configuration need a restart", "error", err)
		}
	}()
	go a.watchSkills(ctx)
	go a.incidents.Watch(ctx)
	return a.engine.Start(ctx)
}

func (a *app) close() {
	a.mcp.Close()
	if err := errors.Join(a.workspace.Close(), a.db.Close()); err != nil {
		slog.Error("closing failed", "error", err)
	}
}

// openStore locks the data folder only on SQLite, so nodes may share one.
func (f *flags) openStore(ctx context.Context) (*store.DB, error) {
	if f.Database == "" {
		return store.Open(ctx, f.Data)
	}
	if err := os.MkdirAll(f.Data, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	return store.Connect(ctx, f.Database)
}

func (a *app) openIncidents(ctx context.Context) (*incidents.Desk, error) {
	return incidents.Open(ctx, incidents.Options{
		DB: a.db, Engine: a.engine,
		Skills:   func() *skills.Snapshot { return a.skills.Snapshot() },
		Channels: func() []string { return a.config.Load().Channels.Names() },
	})
}
