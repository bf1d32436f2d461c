package workflow

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

// FileSchema describes a workflow file, for spec.EditorSchema.
//
//go:embed workflow.schema.json
var FileSchema string

var stepID = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)

// ownKeys lists, for each kind that YAML has, the keys that it takes beside the common ones.
var ownKeys = map[Kind][]string{
	Tool: {"args", "retry"}, Agent: {"input", "message", "retry"}, Ask: {"answer"}, Workflow: {"input", "retry"},
	ForEach: {"steps", "concurrency"}, Parallel: nil, Compute: nil,
}

var (
	yamlKinds  = []Kind{Tool, Agent, Ask, Workflow, ForEach, Parallel, Compute}
	commonKeys = []string{"id", "if", "timeout", "on_failure"}
)

// Parse reads a workflow file, whose name is the workflow's. It returns nil if the
// file has an error. Check finds what needs the tools, agents and other workflows.
func Parse(file string, data []byte) (*Definition, spec.Problems) {
	doc := spec.ParseYAML(file, data)
	if problems := doc.Problems(); problems != nil {
		return nil, problems
	}
	fields := doc.Root.Fields("description", "title", "input", "steps", "output", "schedule", "webhook")
	d := &Definition{
		Name: doc.Name("workflow"), Description: strings.TrimSpace(fields["description"].Text()), Source: file,
		Input: fields["input"].Schema(), Title: readValue(fields["title"]), Output: readValue(fields["output"]), Webhook: fields["webhook"].Bool(),
	}
	d.Steps = stepReader{}.steps(fields["steps"], doc.Root)
	if d.Input != nil || fields["input"] == nil {
		d.Schedule = readSchedule(fields["schedule"], d.Input)
	}
	if problems := doc.Problems(); problems != nil {
		return nil, problems
	}
	return d, nil
}

// stepReader holds the line of each id that it has read.
type stepReader map[string]int

func (ids stepReader) steps(list, owner *spec.Node) (steps []*Step) {
	for _, item := range list.List() {
		steps = append(steps, ids.step(item))
	}
	if steps == nil {
		cmp.Or(list, owner).Errorf("steps are missing; list at least one, such as - {id: notes, tool: read_file, args: {path: notes.md}}")
	}
	return steps
}

func (ids stepReader) step(node *spec.Node) *Step {
	s, known := &Step{Line: node.Line}, slices.Clone(commonKeys)
	for _, entry := range node.Entries() {
		if kind := Kind(entry.Key); s.Kind != "" && slices.Contains(yamlKinds, kind) {
			entry.Errorf("a step is either %s or %s; make two steps of it", s.Kind, kind)
			return s
		} else if slices.Contains(yamlKinds, kind) {
			s.Kind = kind
		}
	}
	for _, kind := range yamlKinds {
		if s.Kind == kind || s.Kind == "" {
			known = append(append(known, string(kind)), ownKeys[kind]...)
		}
	}
	fields := node.Fields(known...)
	switch s.ID = fields["id"].Text(); {
	case !stepID.MatchString(s.ID):
		node.Errorf("give the step an id of letters, digits, _ or -, such as id: notes")
	case ids[s.ID] != 0:
		node.Errorf("the id %s is also on line %d; each step needs its own", s.ID, ids[s.ID])
	}
	ids[s.ID] = node.Line
	if s.Kind == "" {
		node.Errorf("say what the step does, with one of the keys %v", yamlKinds)
		return s
	}
	s.If, s.Timeout, s.Retry = readCondition(fields["if"]), fields["timeout"].Duration(), readRetry(fields["retry"])
	ids.readKind(s, fields[string(s.Kind)], fields)
	if rescue := fields["on_failure"]; rescue != nil {
		if s.OnFailure = (&Branch{}); rescue.Value() != "continue" {
			s.OnFailure.Steps = ids.steps(rescue, node)
		}
	}
	return s
}

func (ids stepReader) readKind(s *Step, what *spec.Node, fields map[string]*spec.Node) {
	s.targetLine = what.Line
	switch s.Kind {
	case Tool, Agent, Workflow:
		s.Target, s.Input, s.Text = what.Text(), readValue(cmp.Or(fields["args"], fields["input"])), readValue(fields["message"])
	case Ask:
		s.Text, s.Answer = readValue(what), cmp.Or(fields["answer"].Schema(), textAnswer())
	case ForEach:
		s.Input, s.Concurrency = readValue(what), max(fields["concurrency"].Count(1), 1)
		s.Branches = []Branch{{Steps: ids.steps(fields["steps"], what)}}
		if s.Concurrency > maxConcurrency {
			fields["concurrency"].Errorf("concurrency may be at most %d", maxConcurrency)
		}
	case Parallel:
		for _, branch := range what.Entries() {
			s.Branches = append(s.Branches, Branch{Name: branch.Key, Steps: ids.steps(branch, what)})
		}
		if s.Concurrency = min(len(s.Branches), maxConcurrency); s.Branches == nil {
			what.Errorf("parallel takes named branches, each a list of steps")
		}
	default:
		s.Input = readValue(what)
	}
}

// textAnswer is the schema of a question that names none: one text, called answer.
func textAnswer() *tool.Schema {
	schema, _ := tool.NewSchema(&jsonschema.Schema{ // a fixed schema, which resolves
		Type: "object", Required: []string{"answer"}, Properties: map[string]*jsonschema.Schema{"answer": {Type: "string"}},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	})
	return schema
}

func readValue(node *spec.Node) *Value {
	if node == nil {
		return nil
	}
	return compileAt(node, node.Value())
}

func compileAt(node *spec.Node, source any) *Value {
	var entries []*spec.Node
	if _, isObject := source.(map[string]any); isObject {
		entries = node.Entries()
	}
	v, err := NewValue(source)
	if err != nil {
		faulty := slices.IndexFunc(entries, func(entry *spec.Node) bool { return readValue(entry) == nil })
		if faulty < 0 {
			node.Errorf("%v", err)
		}
		return nil
	}
	v.line, v.lines = node.Line, map[string]int{}
	for _, entry := range entries {
		v.lines[entry.Key] = entry.Line
	}
	return v
}

// readCondition takes a bare expression too.
func readCondition(node *spec.Node) *Value {
	if text, ok := node.Value().(string); ok && !strings.Contains(text, opening) {
		return compileAt(node, opening+" "+text+" "+closing)
	}
	return readValue(node)
}

func readRetry(node *spec.Node) *Retry {
	if node == nil {
		return nil
	}
	const usualAttempts = 3
	fields := node.Fields("attempts", "backoff")
	retry := &Retry{Attempts: cmp.Or(fields["attempts"].Count(1), usualAttempts), Backoff: cmp.Or(fields["backoff"].Duration(), time.Second)}
	if retry.Attempts > MaxAttempts {
		node.Errorf("attempts may be at most %d", MaxAttempts)
	}
	return retry
}
