package provider

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// Feature is something in a request that some models refuse, and that the request can do without.
type Feature struct {
	Name string
	// Refusal is a regular expression for the words in which servers turn it down.
	Refusal string
	// Transient marks a refusal that says nothing about later requests.
	Transient bool
}

// lesson is a feature that a model refuses, or one of the facts below.
type lesson struct{ model, name string }

const (
	noTools = "has no tools"
	thinks  = "thinks"
)

func (m *model) learn(name string) { m.server.lessons.Add(lesson{m.name, name}, true) }

func (m *model) learned(name string) bool {
	known, _ := m.server.lessons.Get(lesson{m.name, name})
	return known
}

// Attempt is the state of one request while its form is being found.
type Attempt struct {
	model *model
	// used is what the request now holds, and refused what its earlier forms were turned down for.
	used, refused []Feature
}

// Model is the model's name.
func (a *Attempt) Model() string { return a.model.name }

// HasParams reports whether the operator adds fields to the request.
func (a *Attempt) HasParams() bool { return len(a.model.server.link.Params) > 0 }

// Refuses reports whether the model has turned a feature down.
func (a *Attempt) Refuses(feature Feature) bool {
	sameName := func(other Feature) bool { return other.Name == feature.Name }
	return slices.ContainsFunc(a.refused, sameName) || a.model.learned(feature.Name)
}

// Use reports whether the request may hold a feature. If the server then objects to it, the request is made anew,
// and Use says no. A refusal that fits several features is blamed on the one that was used first.
func (a *Attempt) Use(feature Feature) bool {
	if a.Refuses(feature) {
		return false
	}
	a.used = append(a.used, feature)
	return true
}

// exchange gives up one feature for each refusal. What it gave up is remembered only once the server has
// accepted the rest, so an unrelated failure teaches nothing.
func (m *model) exchange(ctx context.Context, req llm.Request, emit func(llm.Chunk) error) (*llm.End, error) {
	attempt, api := &Attempt{model: m}, m.server.api
	for {
		attempt.used = nil
		exchange := api.Exchange(ctx, attempt, req)
		if len(req.Tools) > 0 {
			attempt.Use(richSchemas) // last, so that it is blamed only when nothing else is
		}
		res, err := m.server.link.Post(ctx, path.Join(api.Root, exchange.Path), api.Header, exchange.Body)
		if err == nil {
			defer func() { _ = res.Body.Close() }()
			attempt.remember()
			return exchange.Read(res, emit)
		}
		if !attempt.giveUp(err) {
			return nil, err
		}
	}
}

// giveUp drops the feature that err objects to, and reports whether there is one.
func (a *Attempt) giveUp(err error) bool {
	var refusal *remote.Refusal
	aboutForm := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}
	if !errors.As(err, &refusal) || !slices.Contains(aboutForm, refusal.Status) || errors.Is(err, llm.ErrContextFull) {
		return false
	}
	blamed := slices.IndexFunc(a.used, func(feature Feature) bool { return refusal.Says(feature.Refusal) })
	if blamed >= 0 {
		a.refused = append(a.refused, a.used[blamed])
	}
	return blamed >= 0
}

func (a *Attempt) remember() {
	for _, feature := range a.refused {
		if !feature.Transient {
			a.model.learn(feature.Name)
		}
	}
}

// Digest stands for some data in a name or an id.
func Digest(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }
