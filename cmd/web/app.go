package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/files"
	"signoff/apps/customers"
	"signoff/cmd/web/config"
	"signoff/handlers"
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
	servers   modelServers
	config    atomic.Pointer[config.Config]
}

func (f *flags) workspaceFolder() string {
	return cmp.Or(f.Workspace, filepath.Join(f.Data, "workspace"))
}

// builtInTools takes parts that may be unopened, if only the tools' names are wanted.
func builtInTools(workspace *files.Workspace, book *customers.Book) []*tool.Tool {
	return slices.Concat(workspace.Tools(), book.Tools())
}

func (f *flags) loader() (*config.Loader, error) {
	general, problems := spec.LoadAgents(agents.Builtin(), "builtin", spec.BuiltIn)
	ofApps, more := spec.LoadAgents(customers.Agents(), ".", spec.BuiltIn)
	if err := spec.Problems(slices.Concat(problems, more)).Err(); err != nil {
		return nil, err
	}
	options := config.Options{Data: f.Data, Project: f.Project, Workspace: f.workspaceFolder(), File: f.Config, BuiltInAgents: slices.Concat(general, ofApps)}
	for _, t := range builtInTools(new(files.Workspace), new(customers.Book)) {
		options.BuiltInTools = append(options.BuiltInTools, t.Name)
	}
	return config.NewLoader(options)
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
	if a.db, err = store.Open(ctx, f.Data); err != nil {
		return nil, err
	}
	a.engine = agents.New(a.db)
	if a.workspace, err = files.Open(f.workspaceFolder()); err == nil {
		a.customers, err = customers.Open(ctx, a.db, func() { a.engine.Publish(customers.Topic) })
	}
	if err == nil {
		err = a.configure(loaded)
	}
	if err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	return a, nil
}

// configure puts a configuration in force.
func (a *app) configure(c *config.Config) error {
	servers, err := a.servers.update(c, a.flags.Model)
	if err != nil {
		return err
	}
	before := a.config.Swap(c)
	for _, problem := range c.Problems {
		if before == nil || !slices.Contains(before.Problems, problem) {
			slog.Warn(problem.String())
		}
	}
	return a.engine.Configure(agents.Setup{
		Servers: servers, Model: a.flags.Model, Agents: c.Agents, Policy: c.Policy, Secrets: c.Secrets,
		Tools:   slices.Concat(builtInTools(a.workspace, a.customers), c.Tools),
		Screens: map[string]agents.Screen{customers.Agent: a.customers.Context},
	})
}

// mount adds the pages of the apps.
func (a *app) mount(server *handlers.Server) {
	a.customers.Mount(server)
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
	return a.engine.Start(ctx)
}

func (a *app) close() {
	if err := errors.Join(a.workspace.Close(), a.db.Close()); err != nil {
		slog.Error("closing failed", "error", err)
	}
}
