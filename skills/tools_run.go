package skills

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"signoff/agents/tool"
)

// job is a script or command that is ready to start.
type job struct {
	options *Options
	skill   *Skill
	limits  Limits
	// call is the tool's arguments in their final form.
	call any
	// name is what errors call it.
	name string
	// program is the operator's part of the command line, and args is the caller's.
	program, args []string
	// script is a path in the skill, and source its text. Both are empty for a command.
	script, source string
}

// runningTool derives both the card and the run from one plan, so the two cannot differ.
func runningTool[In any](l *Library, name, description string, limits Limits, sentence func(In) string,
	plan func(*Snapshot, context.Context, In) (*job, error),
) *tool.Tool {
	guarded := func(ctx context.Context, in In) (*job, string, error) {
		s := l.Snapshot()
		if !slices.Contains(s.options.toolNames(), name) {
			return nil, "", fmt.Errorf("%s has been turned off", name)
		}
		j, err := plan(s, ctx, in)
		if err != nil {
			return nil, "", err
		}
		guard, err := j.guard(ctx)
		return j, guard, err
	}
	prepare := func(ctx context.Context, in In) (tool.Prepared, error) {
		j, guard, err := guarded(ctx, in)
		if err != nil {
			return tool.Prepared{}, err
		}
		args, err := tool.Encode(j.call)
		return tool.Prepared{Args: args, Guard: guard, Preview: j.preview()}, err
	}
	run := func(ctx context.Context, in In) (outcome, error) {
		j, guard, err := guarded(ctx, in)
		if err != nil {
			return outcome{}, err
		}
		if approved := tool.CallOf(ctx).Guard; approved != "" && approved != guard {
			return outcome{}, fmt.Errorf("the skill %s has changed since this was approved, so nothing ran; ask again", j.skill.Name)
		}
		return j.run(ctx)
	}
	t := tool.Func(name, description, run, tool.WithSentence(sentence), tool.WithPrepare(prepare))
	t.Timeout = limits.timeout()
	// Func drops an output that comes with an error, and a failed script's is worth reading.
	t.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := json.Unmarshal(args, &in); err != nil {
			return nil, fmt.Errorf("the arguments do not fit %s: %w", name, err)
		}
		out, err := run(ctx, in)
		if out.Output == nil {
			return nil, err
		}
		encoded, encodeErr := tool.Encode(out)
		return encoded, cmp.Or(err, encodeErr)
	}
	return t
}

type scriptArgs struct {
	Name string   `json:"name"`
	Path string   `json:"path"`
	Args []string `json:"args,omitempty" jsonschema:"Its arguments, such as the user's file"`
}

func (a scriptArgs) sentence() string {
	return fmt.Sprintf("Run %s of the skill %s", commandLine(append([]string{cmp.Or(a.Path, "a-script")}, a.Args...)), a.Name)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func (s *Snapshot) planScript(ctx context.Context, in scriptArgs) (*job, error) {
	o := &s.options
	skill, err := s.locate(ctx, &in.Name, &in.Path)
	if err != nil {
		return nil, err
	}
	source, err := skill.ReadFile(in.Path)
	if err != nil {
		return nil, skill.explain(in.Path, err)
	}
	if !slices.ContainsFunc(o.Scripts.Extensions, func(allowed string) bool { return strings.EqualFold(allowed, extension(in.Path)) }) {
		return nil, fmt.Errorf("%s cannot be run: skills.scripts.extensions allows only %s", in.Path, strings.Join(o.Scripts.Extensions, ", "))
	}
	interpreter, err := o.Interpreter(extension(in.Path))
	if err != nil {
		return nil, err
	}
	return &job{options: o, skill: skill, limits: o.Scripts.Limits, call: in, name: in.Path, program: interpreter, args: in.Args, script: in.Path, source: source}, checkArgs(in.Args)
}

type commandArgs struct {
	Name    string   `json:"name"`
	Command []string `json:"command"`
}

func (a commandArgs) sentence() string {
	return fmt.Sprintf("Run %s in the skill %s", cmp.Or(commandLine(a.Command), "a command"), a.Name)
}

func (s *Snapshot) planCommand(ctx context.Context, in commandArgs) (*job, error) {
	o := &s.options
	skill, err := s.locate(ctx, &in.Name, new(string))
	if err != nil {
		return nil, err
	}
	// Models write a whole line as the one element. Without shell syntax it can mean only its words.
	if len(in.Command) == 1 && !strings.ContainsAny(in.Command[0], "\"'\\|&;<>$`\n") {
		in.Command = strings.Fields(in.Command[0])
	}
	for _, allowed := range o.Commands.Allow {
		words := strings.Fields(allowed)
		if len(words) == 0 || len(words) > len(in.Command) || !slices.Equal(words, in.Command[:len(words)]) {
			continue
		}
		program, err := o.Command(allowed)
		j := &job{options: o, skill: skill, limits: o.Commands.Limits, call: in, name: words[0], program: program, args: in.Command[len(words):]}
		return j, cmp.Or(err, checkArgs(j.args))
	}
	return nil, fmt.Errorf("this command is not allowed; give a list of words, with no shell syntax, that begins with one of: %s", strings.Join(o.Commands.Allow, ", "))
}

func checkArgs(args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return errors.New("an argument holds a NUL character, which no program can be given; remove it")
	}
	return nil
}

// commandLine is for people. It shows where each word ends.
func commandLine(words []string) string {
	shown := slices.Clone(words)
	for i, word := range shown {
		if quoted := strconv.Quote(word); word == "" || strings.Contains(word, " ") || len(quoted) != len(word)+2 {
			shown[i] = quoted
		}
	}
	return strings.Join(shown, " ")
}

func (j *job) preview() tool.Preview {
	reach := "It can read its skill and change the workspace, with no network."
	switch {
	case !Confined():
		reach = "It is NOT confined: it can do all that Signoff's own user can."
	case j.options.Sandbox.Network:
		reach = "It can read its skill, change the workspace and use the network."
	}
	text := fmt.Sprintf("%s\nSource: %s. %s", commandLine(j.argv(".", j.args)), j.skill.Source, reach)
	if j.script != "" {
		text += "\n\n" + strings.ToValidUTF8(j.source, "\uFFFD")
	}
	return tool.Preview{Text: text}
}

// guard covers the text shown, how it will run, and every file of the skill, since a script may import any.
func (j *job) guard(ctx context.Context) (string, error) {
	files, err := j.skill.Files()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %v %v\n", j.skill.dir, j.program, j.source, j.options.Sandbox, Confined())
	return inside(j.skill, func(folder fs.FS) (string, error) {
		for _, f := range files {
			_, _ = fmt.Fprintf(sum, "%q %d\n", f.Path, f.Size)
			file, err := folder.Open(f.Path)
			if err == nil {
				_, err = io.Copy(sum, file)
				err = cmp.Or(err, file.Close(), ctx.Err())
			}
			if err != nil {
				return "", failure(f.Path, err)
			}
		}
		return fmt.Sprintf("%x", sum.Sum(nil)), nil
	})
}
