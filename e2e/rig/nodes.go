package rig

import (
	"slices"
	"sync"
	"syscall"
)

// On makes the installation use a PostgreSQL database.
func (s *Server) On(database string) *Server {
	s.Env = append(s.Env, "SIGNOFF_DATABASE="+database)
	return s
}

// Node makes another server with the same folders and model, and does not start it.
func (s *Server) Node() *Server {
	node := &Server{t: s.t, token: s.token, Data: s.Data, Project: s.Project, Model: s.Model, Env: slices.Clone(s.Env)}
	s.t.Cleanup(node.finish)
	return node
}

// Nodes starts s and others like it, count in all, at the same moment.
func (s *Server) Nodes(count int) []*Server {
	s.t.Helper()
	nodes := []*Server{s}
	for len(nodes) < count {
		nodes = append(nodes, s.Node())
	}
	var starting sync.WaitGroup
	for _, node := range nodes {
		starting.Go(func() { node.Start() })
	}
	if starting.Wait(); s.t.Failed() {
		s.t.FailNow()
	}
	return nodes
}

// Pause freezes the server, as a suspended machine is.
func (s *Server) Pause() { must(s.t, s.process.Process.Signal(syscall.SIGSTOP)) }

// Resume ends a Pause.
func (s *Server) Resume() { must(s.t, s.process.Process.Signal(syscall.SIGCONT)) }
