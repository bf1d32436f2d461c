package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// Setup is what a Manager runs.
type Setup struct {
	Servers []Definition
	Secrets *secret.Set
	// Reserved are the names of other tools, which no server's tool may take.
	Reserved []string
	// Folder holds the working folder of each server that has no Dir. It must not be
	// one that agents or a project can write, since programs such as npx obey files there.
	Folder string
}

var errClosed = errors.New("the MCP client has been closed")

// Manager keeps the servers connected. It is safe for concurrent use.
type Manager struct {
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	changed  signal
	reported chan struct{}

	mutex   sync.Mutex
	setup   Setup
	servers []*server
	// stopped holds, by name, a channel that closes when the latest server of that name has ended.
	stopped map[string]chan struct{}
}

// signal is a wake-up that never blocks its sender, and is never lost.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// NewManager makes a Manager with no servers. It calls onChange after the tools
// or a state have changed, from one goroutine of its own. onChange may call
// Configure, Tools and Status.
func NewManager(onChange func()) *Manager {
	m := &Manager{changed: make(signal, 1), reported: make(chan struct{}), stopped: map[string]chan struct{}{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.running.Go(func() {
		for {
			var idle chan struct{}
			if len(m.changed) == 0 {
				idle = m.reported
			}
			select {
			case <-m.ctx.Done():
				return
			case <-m.changed:
				onChange()
			case idle <- struct{}{}:
			}
		}
	})
	return m
}

// Configure starts the new and changed entries, and stops the others that are
// gone once their calls have ended. It does not wait for either.
func (m *Manager) Configure(setup Setup) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.ctx.Err() != nil {
		return
	}
	var servers []*server
	for _, def := range setup.Servers {
		identity := def.identity(setup.Secrets)
		if at := slices.IndexFunc(m.servers, func(s *server) bool { return s.identity == identity }); at >= 0 {
			servers = append(servers, m.servers[at])
		} else {
			servers = append(servers, m.start(def, identity, setup))
		}
	}
	for _, s := range m.servers {
		if !slices.Contains(servers, s) {
			s.stop()
		}
	}
	if !slices.Equal(servers, m.servers) || !slices.Equal(setup.Reserved, m.setup.Reserved) {
		m.changed.raise()
	}
	m.setup, m.servers = setup, servers
}

func (m *Manager) start(def Definition, identity string, setup Setup) *server {
	s := newServer(m, def, identity, setup)
	earlier, stopped := m.stopped[def.Name], make(chan struct{})
	m.stopped[def.Name] = stopped
	m.running.Go(func() { s.watchFirstAttempt(setup.Folder) })
	m.running.Go(func() {
		defer close(stopped)
		if earlier != nil {
			<-earlier // it may hold a port or a lock that this one needs
		}
		s.run()
	})
	return s
}

func (m *Manager) current() (Setup, []*server) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.setup, m.servers
}

// Tools lists the tools, each with a name of its own. A server that has been
// lost keeps its tools, and a call to one connects again.
func (m *Manager) Tools() []*tool.Tool {
	var tools []*tool.Tool
	for _, status := range m.Status() {
		tools = append(tools, status.Tools...)
	}
	return tools
}

// Await returns when each server's first attempt to connect has ended, well or
// badly, and onChange has been told. Its error is that of ctx.
func (m *Manager) Await(ctx context.Context) error {
	return m.await(ctx, func(s *server) <-chan struct{} { return s.tried })
}

func (m *Manager) await(ctx context.Context, ready func(*server) <-chan struct{}) error {
	for {
		_, servers := m.current()
		for _, s := range servers {
			select {
			case <-ready(s):
			case <-s.ctx.Done():
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if _, now := m.current(); slices.Equal(now, servers) {
			return m.awaitReport(ctx)
		}
	}
}

// awaitReport receives twice, since the first offer may be older than the last change.
func (m *Manager) awaitReport(ctx context.Context) error {
	for range 2 {
		select {
		case <-m.reported:
		case <-m.ctx.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Test has a server list its tools now, and connects first if need be. It calls no tool.
func (m *Manager) Test(ctx context.Context, name string) error {
	_, servers := m.current()
	at := slices.IndexFunc(servers, func(s *server) bool { return s.def.Name == name })
	switch {
	case m.ctx.Err() != nil:
		return errClosed
	case at < 0:
		return fmt.Errorf("there is no MCP server %q; declare it under mcp_servers in the configuration", name)
	case servers[at].def.Disabled:
		return fmt.Errorf("the MCP server %s is turned off in the configuration", name)
	}
	_, err := servers[at].reach(ctx)
	return err
}

// Close cuts off the calls in flight, and returns when every server's programs have ended.
func (m *Manager) Close() {
	m.mutex.Lock()
	m.cancel()
	m.mutex.Unlock()
	m.running.Wait()
}
