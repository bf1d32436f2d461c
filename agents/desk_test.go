package agents_test

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"signoff/agents/tool"
)

// desk is what the test tools act on.
type desk struct {
	lock sync.Mutex
	log  []string
	keys []string
	// version is the guard of remove.
	version int
	// during, if set, runs inside each call, after its effect.
	during func(ctx context.Context, call string) error
}

func newDesk() *desk { return &desk{} }

type (
	named struct {
		Name string `json:"name"`
	}
	sized struct {
		Replicas int64 `json:"replicas"`
	}
	person struct {
		Name string `json:"name" tool:"quoted"`
		City string `json:"city,omitempty" tool:"quoted"`
		Note string `json:"note,omitempty"`
	}
	removal struct {
		Name   string `json:"name,omitempty" tool:"quoted,filter"`
		Reason string `json:"reason,omitempty"`
		IDs    []int  `json:"ids,omitempty" tool:"hidden"`
	}
)

func (d *desk) tools() []*tool.Tool {
	return []*tool.Tool{
		tool.Func("look", "Read.", func(ctx context.Context, in named) (string, error) {
			return "notes on " + in.Name, d.act(ctx, "look "+in.Name)
		}, tool.ReadOnly()),
		tool.Func("write", "Write.", func(ctx context.Context, in named) (string, error) {
			return "wrote " + in.Name, d.act(ctx, "write "+in.Name)
		}),
		tool.Func("scale", "Scale.", func(ctx context.Context, in sized) (int64, error) {
			return in.Replicas, d.act(ctx, fmt.Sprint("scale ", in.Replicas))
		}),
		tool.Func("add", "Add a person.", func(ctx context.Context, in person) (string, error) {
			return "added", d.act(ctx, fmt.Sprintf("add %s/%s/%s", in.Name, in.City, in.Note))
		}),
		tool.Func("remove", "Remove a person.", func(ctx context.Context, in removal) (string, error) {
			return "removed", d.act(ctx, fmt.Sprint("remove ", in.IDs))
		}, tool.WithPrepare(d.resolve)),
	}
}

// resolve turns a name into ids, and keeps ids that it is given.
func (d *desk) resolve(_ context.Context, in removal) (tool.Prepared, error) {
	if in.IDs == nil {
		in.IDs = map[string][]int{"grace": {1}, "alan": {2}}[in.Name]
	}
	if in.IDs == nil {
		return tool.Prepared{}, &tool.Question{Text: "Who is " + in.Name + "?"}
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	args, err := tool.Encode(removal{IDs: in.IDs, Reason: in.Reason})
	return tool.Prepared{Args: args, Guard: fmt.Sprint(d.version), Preview: tool.Preview{Text: fmt.Sprint("version ", d.version)}}, err
}

func (d *desk) act(ctx context.Context, call string) error {
	d.lock.Lock()
	d.log, d.keys = append(d.log, call), append(d.keys, tool.CallOf(ctx).Key)
	during := d.during
	d.lock.Unlock()
	if during == nil {
		return nil
	}
	return during(ctx, call)
}

func (d *desk) ran() []string {
	d.lock.Lock()
	defer d.lock.Unlock()
	return slices.Clone(d.log)
}

func (d *desk) changeTarget() {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.version++
}

func (d *desk) inCalls(during func(context.Context, string) error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.during = during
}

// hang makes the next call wait for its context to end. The channel closes once it has had its effect.
func (d *desk) hang() <-chan struct{} {
	begun := make(chan struct{})
	d.inCalls(func(ctx context.Context, _ string) error {
		d.inCalls(nil)
		close(begun)
		<-ctx.Done()
		return ctx.Err()
	})
	return begun
}

// hold makes the next call ignore its context, and succeed once it is released.
func (d *desk) hold() (begun <-chan struct{}, release func()) {
	started, released := make(chan struct{}), make(chan struct{})
	d.inCalls(func(context.Context, string) error {
		d.inCalls(nil)
		close(started)
		<-released
		return nil
	})
	return started, func() { close(released) }
}

func (d *desk) failCalls(err error) {
	d.inCalls(func(context.Context, string) error { return err })
}
