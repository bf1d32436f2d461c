package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"signoff/agents/tool/secret"
)

const (
	firstPause   = time.Second
	longestPause = time.Minute
	// checkEvery is how often a server at a URL is asked for its tools, as it can go without a sign.
	checkEvery = time.Minute
	// listPause keeps a server that announces changes without end from taking a processor.
	listPause = 100 * time.Millisecond
)

// server is one entry. Its goroutine, run, alone opens and closes its connections.
type server struct {
	manager  *Manager
	def      Definition
	identity string
	folder   string
	// secrets is the set that the server started with, which still masks a value that has since been replaced.
	secrets     *secret.Set
	credentials secret.Credentials
	output      tail

	ctx  context.Context
	stop context.CancelFunc
	// tried closes after the first attempt to connect.
	tried chan struct{}
	// settled closes with tried, or earlier if runs should wait no longer.
	settled chan struct{}
	// requests asks for a connection that has just been seen to work.
	requests     chan chan<- contact
	toolsChanged signal

	mutex     sync.Mutex
	state     State
	failure   string
	catalogue catalogue
}

// contact is a working connection and the tools it offers, or why there is none.
type contact struct {
	link      *link
	catalogue catalogue
	err       error
}

func newServer(m *Manager, def Definition, identity string, setup Setup) *server {
	s := &server{
		manager: m, def: def, identity: identity, folder: setup.Folder, secrets: setup.Secrets, state: Connecting,
		tried: make(chan struct{}), settled: make(chan struct{}),
		requests: make(chan chan<- contact), toolsChanged: make(signal, 1),
	}
	s.ctx, s.stop = context.WithCancel(m.ctx)
	if def.Disabled {
		s.state = Disabled
		s.stop()
	}
	return s
}

func (s *server) run() {
	if s.ctx.Err() != nil {
		return
	}
	now := s.refresh(nil)
	close(s.tried)
	for pause := firstPause; ; {
		var lost <-chan struct{}
		var due <-chan time.Time
		switch {
		case now.link == nil:
			due, pause = time.After(pause), min(2*pause, longestPause)
		case s.def.URL != "":
			due, lost = time.After(checkEvery), now.link.lost
		default:
			lost = now.link.lost
		}
		select {
		case <-s.ctx.Done():
			now.link.close()
			return
		case <-lost:
			if time.Since(now.link.opened) > longestPause {
				pause = firstPause
			}
			now = s.publish(contact{err: now.link.explain(errors.New("the connection was lost"))})
		case <-due:
			now = s.refresh(now.link)
		case <-s.toolsChanged:
			if time.Sleep(listPause); now.link != nil {
				now = s.refresh(now.link)
			}
		case reply := <-s.requests:
			replies := s.waiting(reply)
			now = s.refresh(now.link)
			for _, reply := range replies {
				reply <- now
			}
		}
	}
}

// waiting gathers the requests made so far, which one listing then answers.
func (s *server) waiting(replies ...chan<- contact) []chan<- contact {
	for {
		select {
		case reply := <-s.requests:
			replies = append(replies, reply)
		default:
			return replies
		}
	}
}

// refresh lists the tools over the old connection, or else over a new one.
func (s *server) refresh(old *link) contact {
	if old != nil {
		if listed, err := s.list(old); err == nil {
			return s.publish(contact{link: old, catalogue: listed})
		}
		if s.def.URL != "" {
			s.manager.running.Go(old.close) // its calls may take long to give up
		} else {
			old.close()
		}
	}
	fresh, err := s.connect()
	if err != nil {
		return s.publish(contact{err: err})
	}
	listed, err := s.list(fresh)
	if err != nil {
		return s.publish(contact{err: fresh.explain(fmt.Errorf("its tools cannot be listed: %w", err))})
	}
	return s.publish(contact{link: fresh, catalogue: listed})
}

func (s *server) publish(now contact) contact {
	state, failure := Connected, ""
	if now.err != nil {
		state, failure = Failed, s.describe(now.err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	changed := state != s.state || failure != s.failure
	if now.err == nil && now.catalogue.fingerprint != s.catalogue.fingerprint {
		s.catalogue, changed = now.catalogue, true
	}
	if s.state, s.failure = state, failure; changed {
		s.manager.changed.raise()
	}
	return now
}

// describe words an error without secrets, and without the URL, which may hold a key.
func (s *server) describe(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return s.mask(err.Error())
}

// reach gives a connection that has worked since it was called.
func (s *server) reach(ctx context.Context) (contact, error) {
	reply := make(chan contact, 1)
	for requests := s.requests; ; requests = nil {
		select {
		case requests <- reply:
		case now := <-reply:
			if now.err != nil {
				return now, fmt.Errorf("the MCP server %s cannot be reached: %s", s.def.Name, s.describe(now.err))
			}
			return now, nil
		case <-s.ctx.Done():
			return contact{}, fmt.Errorf("the MCP server %s has been stopped, or its entry has changed", s.def.Name)
		case <-ctx.Done():
			return contact{}, fmt.Errorf("the MCP server %s did not answer in time", s.def.Name)
		}
	}
}
