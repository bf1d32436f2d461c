package eval

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"

	"signoff/agents/tool"
	"signoff/agents/tool/notify"
	"signoff/apps/customers"
	"signoff/store"
)

// The kinds of state.
const (
	kindCustomers = "customers"
	kindSelected  = "selected"
	kindFiles     = "files"
	kindMessages  = "messages"
)

func kinds() []string { return []string{kindCustomers, kindSelected, kindFiles, kindMessages} }

type key struct{ kind, name string }

// state is all that tools can change: a customer's fields, true for one who is
// selected, a file's text, and the text sent to a channel.
type state map[key]any

func (w *world) state(ctx context.Context) (state, error) {
	s := state{}
	for query := (customers.Query{User: store.Owner}); ; {
		page, err := w.book.List(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Items {
			name := row.Name
			for s[key{kindCustomers, name}] != nil {
				name += " (again)"
			}
			s[key{kindCustomers, name}] = map[string]any{"email": row.Email, "company": row.Company, "city": row.City}
			if row.Selected {
				s[key{kindSelected, name}] = true
			}
		}
		if query.After = page.Next; page.Next == "" {
			break
		}
	}
	for channel, text := range w.sent {
		s[key{kindMessages, channel}] = text
	}
	workspace := os.DirFS(w.folder("workspace"))
	return s, fs.WalkDir(workspace, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := fs.ReadFile(workspace, name)
		s[key{kindFiles, name}] = string(text)
		return err
	})
}

// changed lists what differs, less the selection of a customer who is gone.
func (s state) changed(after state) []key {
	all := maps.Clone(s)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(k key) bool {
		return reflect.DeepEqual(s[k], after[k]) || k.kind == kindSelected && after[key{kindCustomers, k.name}] == nil
	})
}

// watch records what each call of a tool with effects changes.
func (w *world) watch(t *tool.Tool) {
	if t.ReadOnly {
		return
	}
	run := t.Run
	t.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		before, err := w.state(ctx)
		if err != nil {
			return nil, err
		}
		output, failure := run(ctx, args)
		after, err := w.state(ctx)
		if err != nil {
			return nil, err
		}
		w.writes = append(w.writes, before.changed(after))
		return output, failure
	}
}

// notifyTools is notify as models know it, but its messages stay in memory.
func (w *world) notifyTools() ([]*tool.Tool, error) {
	var channels []notify.Channel
	for _, name := range w.task.Given.Channels {
		channels = append(channels, notify.Channel{Name: name})
	}
	t, err := notify.New(channels, nil).Tool()
	if t == nil || err != nil {
		return nil, err
	}
	t.Prepare = nil
	t.Run = func(_ context.Context, args json.RawMessage) (json.RawMessage, error) {
		var message struct{ Channel, Text string }
		if err := json.Unmarshal(args, &message); err != nil {
			return nil, err
		}
		w.sent[message.Channel] += message.Text + "\n"
		return tool.Encode("Sent to " + message.Channel + ".")
	}
	return []*tool.Tool{t}, nil
}
