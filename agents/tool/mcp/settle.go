package mcp

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// firstPatience is how long after its start Settle waits for a server that is not known to work.
const firstPatience = 8 * time.Second

// Settle is Await for a run that needs its tools. A card may be waiting on a server that
// worked when last started, so that one gets all of its attempt. Any other may
// hang, and holds runs up only for its first seconds.
func (m *Manager) Settle(ctx context.Context) {
	_ = m.await(ctx, func(s *server) <-chan struct{} { return s.settled }) // its error is that of ctx
}

// watchFirstAttempt closes settled, and notes in folder whether the server worked.
func (s *server) watchFirstAttempt(folder string) {
	note := filepath.Join(folder, "."+s.def.Prefix()+"worked")
	var giveUp <-chan time.Time
	if _, err := os.Stat(note); err != nil || folder == "" {
		giveUp = time.After(firstPatience)
	}
	select {
	case <-s.tried:
	case <-s.ctx.Done():
	case <-giveUp:
	}
	close(s.settled)
	select {
	case <-s.tried:
	case <-s.ctx.Done():
	}
	// A lost note only changes how long the next start is waited for.
	switch state := s.status().State; {
	case folder == "":
	case state == Connected:
		_ = os.MkdirAll(folder, 0o700)
		_ = os.WriteFile(note, nil, 0o600)
	case s.ctx.Err() == nil:
		_ = os.Remove(note)
	}
}
