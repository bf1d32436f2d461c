package agents

import (
	"encoding/json"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Bundle is a workflow with every agent and workflow that it uses, as they were
// when a run began. It never changes once made.
type Bundle struct {
	Workflows map[string]*workflow.Definition `json:"workflows"`
	Agents    map[string]*spec.Agent          `json:"agents,omitempty"`

	encoded json.RawMessage
	// functions lists the Go functions of each workflow.
	functions map[string][]string
}

// plainBundle has none of Bundle's methods.
type plainBundle Bundle

// readBundles spares each run of a workflow compiling it again. Its size is fixed and valid.
var readBundles, _ = lru.New[string, Bundle](32)

// MarshalJSON gives the bytes that were made once.
func (b *Bundle) MarshalJSON() ([]byte, error) { return b.encoded, nil }

// UnmarshalJSON compiles a stored bundle.
func (b *Bundle) UnmarshalJSON(data []byte) error {
	if known, ok := readBundles.Get(string(data)); ok {
		*b = known
		return nil
	}
	if err := json.Unmarshal(data, (*plainBundle)(b)); err != nil {
		return err
	}
	const largestKept = 1 << 20
	if b.seal(append(json.RawMessage(nil), data...)); len(data) <= largestKept {
		readBundles.Add(string(data), *b)
	}
	return nil
}

func (b *Bundle) seal(encoded json.RawMessage) {
	b.encoded, b.functions = encoded, map[string][]string{}
	for name, d := range b.Workflows {
		b.functions[name] = d.FunctionNames()
	}
}

// bundle gathers what d uses from the setup.
func (s *setup) bundle(d *workflow.Definition) (*Bundle, error) {
	if made, ok := s.bundles.Load(d); ok {
		return made.(*Bundle), nil
	}
	b := &Bundle{Workflows: map[string]*workflow.Definition{}, Agents: map[string]*spec.Agent{}}
	if err := b.add(s, d); err != nil {
		return nil, Refuse(ErrInvalid, "the workflow %s cannot run: %v", d.Name, err)
	}
	encoded, err := tool.Encode((*plainBundle)(b))
	if b.seal(encoded); err == nil && s.workflows[d.Name] == d {
		s.bundles.Store(d, b)
	}
	return b, err
}

func (b *Bundle) add(s *setup, d *workflow.Definition) error {
	b.Workflows[d.Name] = d
	for step := range d.All() {
		switch {
		case step.Kind == workflow.Agent && s.agents[step.Target] != nil:
			b.Agents[step.Target] = s.agents[step.Target]
		case step.Kind == workflow.Workflow && b.Workflows[step.Target] != nil:
		case step.Kind == workflow.Workflow && s.workflows[step.Target] != nil:
			if err := b.add(s, s.workflows[step.Target]); err != nil {
				return err
			}
		case step.Kind == workflow.Agent || step.Kind == workflow.Workflow:
			return fmt.Errorf("step %s needs the %s %s, which does not exist", step.ID, step.Kind, step.Target)
		}
	}
	return nil
}
