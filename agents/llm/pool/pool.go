// Package pool makes several model servers look like one.
package pool

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/agents/llm"
)

// rest is how long a server that could not be reached is tried last.
const rest = 15 * time.Second

// Pool is an llm.Server. Each member keeps its own limit on concurrent replies.
type Pool struct {
	members []*member
	mu      sync.Mutex
}

type member struct {
	llm.Server
	name string
	// These are guarded by Pool.mu.
	replies   int
	restUntil time.Time
}

// New pools at least one server. Pools with the same names choose alike, so nodes need not confer.
func New(servers map[string]llm.Server) *Pool {
	p := &Pool{}
	for name, server := range servers {
		p.members = append(p.members, &member{Server: server, name: name})
	}
	slices.SortFunc(p.members, func(a, b *member) int { return cmp.Compare(a.name, b.name) })
	return p
}

// Address lists the members' addresses.
func (p *Pool) Address() string {
	var addresses []string
	for _, m := range p.members {
		addresses = append(addresses, m.Address())
	}
	return strings.Join(addresses, ", ")
}

// List names the models of the members that answer, and fails only if none does.
func (p *Pool) List(ctx context.Context) ([]string, error) {
	lists, errs := make([][]string, len(p.members)), make([]error, len(p.members))
	var asking sync.WaitGroup
	for i, m := range p.members {
		asking.Go(func() { lists[i], errs[i] = m.List(ctx) })
	}
	asking.Wait()
	if !slices.Contains(errs, nil) {
		return nil, allFailed(errs)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))), nil
}

// Model is that model on whichever member is chosen for a request.
func (p *Pool) Model(name string) llm.Model { return model{p, name} }

// order ranks the members by rendezvous hashing, so that losing one moves only its own threads.
// A request with no llm.Affinity goes to the least busy.
func (p *Pool) order(ctx context.Context) []*member {
	key, now := llm.Affinity(ctx), time.Now()
	seed := cmp.Or(key, rand.Text())
	p.mu.Lock()
	defer p.mu.Unlock()
	rank := func(m *member) string {
		load := 0
		if key == "" {
			load = m.replies
		}
		return fmt.Sprintf("%t %09d %x", m.restUntil.After(now), load, sha256.Sum256([]byte(m.name+"\n"+seed)))
	}
	return slices.SortedFunc(slices.Values(p.members), func(a, b *member) int { return cmp.Compare(rank(a), rank(b)) })
}

// try asks one member after another, until ask is settled or the fault is the request's own.
func (p *Pool) try(ctx context.Context, ask func(llm.Server) (settled bool, err error)) error {
	var errs []error
	for _, m := range p.order(ctx) {
		settled, err := p.use(m, ask)
		if settled || err == nil || ctx.Err() != nil || errors.Is(err, llm.ErrContextFull) || errors.Is(err, llm.ErrNoTools) {
			return err
		}
		errs = append(errs, err)
	}
	return allFailed(errs)
}

func (p *Pool) use(m *member, ask func(llm.Server) (bool, error)) (settled bool, err error) {
	p.mu.Lock()
	m.replies++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if m.replies--; errors.Is(err, llm.ErrUnreachable) {
			m.restUntil = time.Now().Add(rest)
		}
	}()
	return ask(m.Server)
}

func allFailed(errs []error) error {
	return fmt.Errorf("every server of the pool failed:\n%w", errors.Join(errs...))
}

type model struct {
	pool *Pool
	name string
}

func (m model) Info(ctx context.Context) (info llm.Info, err error) {
	err = m.pool.try(ctx, func(server llm.Server) (_ bool, err error) {
		info, err = server.Model(m.name).Info(ctx)
		return false, err
	})
	return info, err
}

// Stream changes server only before the first chunk, so no reply is pieced together from two.
func (m model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return func(yield func(llm.Chunk, error) bool) {
		err := m.pool.try(ctx, func(server llm.Server) (begun bool, _ error) {
			for chunk, err := range server.Model(m.name).Stream(ctx, req) {
				if err != nil {
					return begun, err
				}
				if begun = true; !yield(chunk, nil) {
					break
				}
			}
			return begun, nil
		})
		if err != nil {
			yield(llm.Chunk{}, err)
		}
	}
}
