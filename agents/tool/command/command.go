// Package command makes a tool of a program. The program gets an argument list,
// never a shell, so no value can become a command.
package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// Definition is an entry under tools in the configuration. The elements of its
// argument lists and the values of Env may hold ${{ args.NAME }} and
// ${{ secrets.NAME }}.
type Definition struct {
	Name        string `json:"-"`
	Description string `json:"-"`
	// Params is nil for a tool that takes none.
	Params     *tool.Schema      `json:"-"`
	Command    []string          `json:"command"`
	ReadOnly   bool              `json:"read_only,omitempty"`
	Idempotent bool              `json:"idempotent,omitempty"`
	Timeout    time.Duration     `json:"timeout,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	// Preview's output is shown on the card.
	Preview []string `json:"preview,omitempty"`
	// Guard's output must not change between the approval and the call.
	Guard []string `json:"guard,omitempty"`
	// Undo takes a call back. It may also hold ${{ guard }}, Guard's output before that call.
	Undo []string `json:"undo,omitempty"`
}

// DefinitionError is a fault in one part of a Definition.
type DefinitionError struct {
	// Key is the part, as the configuration spells it.
	Key string
	Err error
}

func (e *DefinitionError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *DefinitionError) Unwrap() error { return e.Err }

// Command is a checked Definition.
type Command struct {
	tool      *tool.Tool
	workspace string
	secrets   *secret.Set

	command, preview, guard, undo []template
	env                           map[string]template
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// New checks def, whose programs will run in the folder workspace. It runs
// nothing and reads no secret.
func New(def Definition, workspace string, secrets *secret.Set) (*Command, error) {
	behaviour, err := tool.Encode(def)
	if err != nil {
		return nil, err
	}
	if def.Params == nil {
		if def.Params, err = tool.SchemaFor[struct{}](); err != nil {
			return nil, err
		}
	}
	c := &Command{workspace: workspace, secrets: secrets, env: map[string]template{}}
	c.tool = &tool.Tool{
		Name: def.Name, Description: def.Description, Params: def.Params, Group: tool.GroupCommands,
		ReadOnly: def.ReadOnly, Idempotent: def.Idempotent, Timeout: cmp.Or(def.Timeout, tool.DefaultTimeout),
		Behaviour: string(behaviour), Prepare: c.prepare, Run: c.run,
	}
	if err := cmp.Or(c.tool.Validate(), c.parse(def)); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Command) parse(def Definition) (err error) {
	if len(def.Command) == 0 {
		return &DefinitionError{"command", errors.New("give the program and its arguments as a list, such as [git, status]")}
	}
	if c.command, err = c.parseArgv(def.Command, false); err != nil {
		return &DefinitionError{"command", err}
	}
	if c.preview, err = c.parseArgv(def.Preview, false); err != nil {
		return &DefinitionError{"preview", err}
	}
	if c.guard, err = c.parseArgv(def.Guard, false); err != nil {
		return &DefinitionError{"guard", err}
	}
	for _, name := range slices.Sorted(maps.Keys(def.Env)) {
		if !variableName.MatchString(name) {
			return &DefinitionError{"env", fmt.Errorf("%q is no variable name; use letters, digits and _", name)}
		}
		if c.env[name], err = c.parseTemplate(def.Env[name], false); err != nil {
			return &DefinitionError{"env", err}
		}
	}
	if err := c.parseUndo(def); err != nil {
		return &DefinitionError{"undo", err}
	}
	return nil
}

// Tool returns the command as a tool. Its output is {exit_code, stdout, stderr}.
func (c *Command) Tool() *tool.Tool { return c.tool }

// Test reports programs that are not found and secrets that cannot be read. It runs nothing.
func (c *Command) Test() error {
	failures := map[string]error{}
	note := func(_ string, err error) {
		if err != nil {
			failures[err.Error()] = err
		}
	}
	for _, argv := range [][]template{c.command, c.preview, c.guard, c.undo} {
		if len(argv) > 0 {
			note(findProgram(argv[0][0].text))
		}
	}
	for _, t := range slices.Concat(c.command, c.preview, c.guard, c.undo, slices.Collect(maps.Values(c.env))) {
		for _, p := range t {
			if p.kind == fromSecrets {
				note(c.secrets.Value(p.text))
			}
		}
	}
	return errors.Join(slices.SortedFunc(maps.Values(failures), func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })...)
}

func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w; install it, or give its full path", name, errors.Unwrap(err))
	}
	return path, nil
}

func (c *Command) run(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
	out, err := c.execute(ctx, c.command, args)
	if err == nil && c.undo != nil && c.guard != nil {
		err = c.rememberState(ctx, args)
	}
	return result(out, err)
}

func result(out *Output, err error) (json.RawMessage, error) {
	if out == nil {
		return nil, err
	}
	encoded, encodeErr := tool.Encode(out)
	return encoded, cmp.Or(err, encodeErr)
}

func (c *Command) prepare(ctx context.Context, args json.RawMessage) (tool.Prepared, error) {
	var prepared tool.Prepared
	// Nobody should be asked to approve a call that cannot start.
	if _, err := c.invocation(c.command, args); err != nil {
		return prepared, err
	}
	// The guard goes first, so that a change during the preview makes the approval lapse.
	if c.guard != nil {
		now, err := c.readGuard(ctx, args)
		if err != nil {
			return prepared, err
		}
		// The guard's own command line is what it looks at. It is hashed, since it may hold a secret.
		target, _ := c.invocation(c.guard, args) // it has just run
		prepared.Guard, prepared.Targets = now.text, []string{fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", target.argv)))}
	}
	if c.undo != nil {
		_, err := c.undoArgv(args, prepared.Guard)
		prepared.Irreversible = err != nil
	}
	if c.preview != nil {
		out, err := c.execute(ctx, c.preview, args)
		if ctx.Err() != nil {
			return prepared, fmt.Errorf("preview: %w", ctx.Err())
		}
		// Programs such as diff exit with 1 and still have something to show.
		if out != nil {
			prepared.Preview.Text = strings.TrimRight(out.Stdout, "\n")
		}
		if err != nil {
			prepared.Preview.Text = strings.TrimLeft(prepared.Preview.Text+"\nPreview: "+err.Error(), "\n")
		}
	}
	return prepared, nil
}
