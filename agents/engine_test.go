package agents_test

import (
	"context"
	"iter"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
)

// slowInstaller takes a while to give up a download.
type slowInstaller struct{ llm.Server }

func (slowInstaller) Preload(context.Context, string) error { return nil }

func (slowInstaller) Pull(ctx context.Context, _ string) iter.Seq2[llm.Progress, error] {
	return func(yield func(llm.Progress, error) bool) {
		<-ctx.Done()
		time.Sleep(50 * time.Millisecond)
		yield(llm.Progress{}, ctx.Err())
	}
}

func TestShutdownWaitsForADownloadAndStartsNoOther(t *testing.T) {
	w := newWorld(t)
	w.setup.Servers = map[string]llm.Server{"ollama": slowInstaller{w.setup.Servers["ollama"]}}
	w.ok(w.Configure(w.setup))
	w.ok(w.Pull("ollama:large"))
	w.Shutdown(w.ctx)
	w.equal(w.Download().Active, false)
	w.wantRefused(w.Pull("ollama:large"), agents.ErrConflict, "stopping")
}
