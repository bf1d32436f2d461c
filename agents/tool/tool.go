// Package tool defines what an agent can do. Any typed Go function becomes a
// Tool through Func; the packages below this one hold the built-in tools.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"time"
)

// DefaultTimeout bounds a call whose tool sets no Timeout.
const DefaultTimeout = 30 * time.Second

// ErrOutcomeUnknown is wrapped by the error of a Run that lost touch with its
// effect, as when a connection breaks after the request has left. The step has
// not failed: a person must say what happened.
var ErrOutcomeUnknown = errors.New("the call may or may not have had its effect")

// The groups of tools. An agent lists a whole group as GROUP:*.
const (
	GroupCommands = "commands"
	GroupMCP      = "mcp"
	GroupSkills   = "skills"
)

// Tool is one action. The zero flags are the careful ones: it asks first, and
// is never repeated without a person's word.
type Tool struct {
	Name        string
	Description string
	Params      *Schema
	// Group is optional, and names the tool's kind.
	Group string

	// ReadOnly tools have no effect, so they run unasked.
	ReadOnly bool
	// ReadOnlyCall is optional. It picks out the calls that have no effect, for a
	// tool whose other calls do. Read it through For.
	ReadOnlyCall func(args json.RawMessage) bool
	// Idempotent tools may be called again with the same Call.Key after a crash.
	Idempotent bool
	Timeout    time.Duration
	// Behaviour is whatever else decides what the tool does, such as a command
	// line. It is digested, so changing it makes open approvals lapse.
	Behaviour string

	// Sentence words a call for people. It is optional, and must accept
	// arguments that are incomplete.
	Sentence func(args json.RawMessage) string
	// Prepare is an optional read-only look ahead, made before a person is
	// asked and again just before Run. Given its own Prepared.Args in an
	// unchanged world, it must return the same Args and Guard. It may return a
	// *Question.
	Prepare func(ctx context.Context, args json.RawMessage) (Prepared, error)
	// Run has the effect and returns a JSON value. An output that comes with an
	// error is recorded too.
	Run func(ctx context.Context, args json.RawMessage) (json.RawMessage, error)
	// Undo is nil if a call cannot be taken back.
	Undo *Undo
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Validate reports what keeps the tool from being offered to a model.
func (t *Tool) Validate() error {
	switch {
	case !validName.MatchString(t.Name):
		return fmt.Errorf("tool name %q: use 1 to 64 letters, digits, _ or -", t.Name)
	case t.Params == nil || t.Run == nil:
		return fmt.Errorf("tool %s: set both Params and Run", t.Name)
	}
	return nil
}

// For returns the tool as it is for one call: ReadOnly if that call has no effect.
func (t *Tool) For(args json.RawMessage) *Tool {
	if t.ReadOnlyCall == nil || !t.ReadOnlyCall(args) {
		return t
	}
	reading := *t
	reading.ReadOnly = true
	return &reading
}

// Repeatable reports whether an interrupted call may simply be made again.
func (t *Tool) Repeatable() bool { return t.ReadOnly || t.Idempotent }

// Call is what a running tool knows beside its arguments.
type Call struct {
	// Key is the same for every attempt at one step, and for no other step.
	Key string
	// RunID is empty outside a run.
	RunID string
	// User owns the run.
	User string
	// Guard is the approved Prepared.Guard, for a tool that can check it
	// atomically with its effect.
	Guard string
	// Attachments holds the thread's files. It is nil outside a thread.
	Attachments fs.FS
	// KeepMemo receives what Remember is given.
	KeepMemo func(json.RawMessage)
}

type callKey struct{}

// WithCall returns a context for Prepare or Run.
func WithCall(ctx context.Context, call Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// CallOf returns the Call that ctx belongs to, or the zero Call.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}
