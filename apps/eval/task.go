// Package eval measures how often a model gets a job right. Each task runs in a
// scratch world of its own, through the engine or through a baseline.
package eval

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/apps/customers"
	"signoff/apps/incidents"
)

// Task is a request, the world that it is made in, and what should come of it.
type Task struct {
	Name    string   `json:"name,omitempty"`
	Request string   `json:"request"`
	Tags    []string `json:"tags,omitempty"`
	// Agent names a built-in agent. A task with Tools has one of its own, with Prompt.
	Agent  string    `json:"agent,omitempty"`
	Prompt string    `json:"prompt,omitempty"`
	Tools  []StandIn `json:"tools,omitempty"`
	Given  Given     `json:"given,omitzero"`
	Expect Expect    `json:"expect"`
}

// StandIn is a tool that does nothing but return Result. A call to one without
// a Result ends the task, which is then judged by the calls proposed so far.
type StandIn struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Params      *tool.Schema    `json:"params"`
	ReadOnly    bool            `json:"read_only,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`
}

// Given is the scratch world's data.
type Given struct {
	Customers []customers.Customer `json:"customers,omitempty"`
	Selected  []string             `json:"selected,omitempty"`
	// Files and Skills map a path, in the workspace or a folder of skills, to its text.
	Files  map[string]string `json:"files,omitempty"`
	Skills map[string]string `json:"skills,omitempty"`
	// Incidents are oldest first. The agent is asked about the last.
	Incidents []incidents.Report `json:"incidents,omitempty"`
	Rota      string             `json:"rota,omitempty"`
	Channels  []string           `json:"channels,omitempty"`
}

// Expect is what must hold in the end. Its values are patterns; see matches.
type Expect struct {
	// Changes maps a kind of state, and then a name, to what it becomes. All else must stay as it was.
	Changes map[string]map[string]any `json:"changes,omitempty"`
	// Calls, if present, are all the calls in any order.
	Calls    []Call `json:"calls,omitzero"`
	Reply    any    `json:"reply,omitempty"`
	Question bool   `json:"question,omitempty"`
}

// Call is a tool's name and arguments.
type Call struct {
	Tool string         `json:"tool"`
	Args map[string]any `json:"args"`
}

//go:embed tasks/*.yaml
var builtIn embed.FS

// BuiltIn returns the tasks that ship with Signoff.
func BuiltIn() ([]*Task, error) { return Load(builtIn, "tasks") }

// Load reads a task file, or every .yaml file under a folder.
func Load(fsys fs.FS, root string) (tasks []*Task, err error) {
	err = fs.WalkDir(fsys, root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file != root && path.Ext(file) != ".yaml" {
			return err
		}
		data, err := fs.ReadFile(fsys, file)
		if err != nil {
			return err
		}
		more, err := Parse(file, data)
		tasks = append(tasks, more...)
		return err
	})
	return tasks, err
}

// Parse reads one task, or a list of them under "tasks", for which the file's other keys are defaults.
func Parse(file string, data []byte) ([]*Task, error) {
	// This reader bounds aliases and nesting, and knows line numbers.
	if err := spec.ParseYAML(file, data).Problems().Err(); err != nil {
		return nil, err
	}
	var whole struct {
		Task
		Tasks []json.RawMessage `json:"tasks"`
	}
	source, err := yaml.YAMLToJSON(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err = cmp.Or(err, decodeStrictly(source, &whole)); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if whole.Tasks == nil {
		whole.Tasks = []json.RawMessage{[]byte("{}")}
	}
	var tasks []*Task
	for i, own := range whole.Tasks {
		t := &Task{Name: strings.TrimSuffix(path.Base(file), path.Ext(file))}
		err := cmp.Or(tool.Decode(source, t), decodeStrictly(own, t))
		if err = cmp.Or(err, t.check()); err != nil {
			return nil, fmt.Errorf("%s: task %d: %w", file, i+1, err)
		}
		t.Tags = slices.Compact(slices.Concat(whole.Tags, t.Tags))
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func decodeStrictly(source []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s; docs/evaluation.md has the format", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func (t *Task) check() error {
	e := t.Expect
	switch {
	case strings.TrimSpace(t.Request) == "":
		return errors.New("request is missing: write what the person asks for")
	case e.Changes == nil && e.Calls == nil && e.Reply == nil && !e.Question:
		return errors.New("expect is missing: give changes, calls, reply or question")
	case t.Agent != "" && (t.Tools != nil || t.Prompt != ""):
		return errors.New("give either agent, or tools and a prompt")
	}
	for kind := range e.Changes {
		if !slices.Contains(kinds(), kind) {
			return fmt.Errorf("expect.changes has no kind %q; %s", kind, spec.Suggest(kind, kinds()))
		}
	}
	for _, files := range []map[string]string{t.Given.Files, t.Given.Skills} {
		for name := range files {
			if !fs.ValidPath(name) {
				return fmt.Errorf("the path %q leaves its folder: write it as a/b.txt", name)
			}
		}
	}
	return nil
}

// digest changes when the task does, so that an edited one is run again.
func (t *Task) digest() string {
	encoded, _ := json.Marshal(t) // it was decoded from JSON
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}

func (t *Task) standIn(name string) *StandIn {
	if at := slices.IndexFunc(t.Tools, func(s StandIn) bool { return s.Name == name }); at >= 0 {
		return &t.Tools[at]
	}
	return nil
}

// endsAt reports that a call to the tool ends the task.
func (t *Task) endsAt(name string) bool {
	s := t.standIn(name)
	return s != nil && s.Result == nil
}
