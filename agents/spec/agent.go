package spec

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"signoff/agents/tool"
)

// BuiltIn is the Source of an agent that ships with the program, and the label
// under which to load one.
const BuiltIn = "built-in"

// Agent is an agent's definition. It is plain data, so a run can store it.
type Agent struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Prompt is a Handlebars template over Input.
	Prompt string `json:"prompt"`
	// Input and Output are nil if the agent takes no input, or answers in prose.
	Input  *tool.Schema `json:"input,omitempty"`
	Output *tool.Schema `json:"output,omitempty"`
	// Tools holds the names, or patterns such as fs_*, of all that the agent is
	// offered or may call. Ask Allows.
	Tools []string `json:"tools,omitempty"`
	// Skills is empty for an agent with none, and ["*"] for all. Ask HasAllSkills.
	Skills []string `json:"skills,omitempty"`
	// Model is SERVER:NAME, or empty for the default model.
	Model string `json:"model,omitempty"`
	// Roles maps planner, reviewer or executor to a model of its own.
	Roles map[string]string `json:"roles,omitempty"`
	// Mode is the mode that a new thread starts in: chat, plan or empty.
	Mode string `json:"mode,omitempty"`
	// MaxRounds is how often its model may call tools for one message, or zero for the default.
	MaxRounds int `json:"max_rounds,omitempty"`
	// Source is the file's path, or BuiltIn.
	Source string `json:"source,omitempty"`

	toolLines map[string]int
	modelLine int
}

// ToolLine is the line of Source that lists the tool, or 1 if that is not known.
func (a *Agent) ToolLine(name string) int { return max(a.toolLines[name], 1) }

// ModelLine is the line of Source that names the model, or 1 if that is not known.
func (a *Agent) ModelLine() int { return max(a.modelLine, 1) }

// ParseAgent reads an agent file, whose name is the agent's. Its error is a Problems.
func ParseAgent(path string, data []byte) (*Agent, error) {
	agent, problems := parseAgent(path, data)
	return agent, problems.Err()
}

// ParseTypedAgent is ParseAgent for an agent whose input and output, either of which may be nil, come from Go types.
func ParseTypedAgent(path string, data []byte, input, output *tool.Schema) (*Agent, error) {
	agent, problems := parseTypedAgent(path, data, &Agent{Input: input, Output: output})
	return agent, problems.Err()
}

func parseAgent(file string, data []byte) (*Agent, Problems) { return parseTypedAgent(file, data, nil) }

func parseTypedAgent(file string, data []byte, types *Agent) (*Agent, Problems) {
	doc := ParseYAML(file, data)
	if problems := doc.Problems(); problems != nil {
		return nil, problems
	}
	fields := doc.Root.Fields("description", "prompt", "input", "output", "tools", "skills", "model", "roles", "mode", "max_rounds")
	a := &Agent{
		Name:        doc.Name("agent"),
		Description: strings.TrimSpace(fields["description"].Text()),
		Prompt:      fields["prompt"].Text(),
		Input:       fields["input"].Schema(),
		Output:      fields["output"].Schema(),
		Mode:        fields["mode"].Text(),
		MaxRounds:   fields["max_rounds"].Count(1),
		Source:      file,
	}
	if declared := cmp.Or(fields["input"], fields["output"]); types != nil && declared != nil {
		declared.Errorf("remove %s: it comes from the Go type", declared.Key)
	} else if types != nil {
		a.Input, a.Output, a.Source = types.Input, types.Output, ""
	}
	a.readTools(fields["tools"])
	a.readSkills(fields["skills"])
	a.Model = a.readModel(fields["model"])
	for role, model := range fields["roles"].Fields("planner", "reviewer", "executor") {
		if a.Roles == nil {
			a.Roles = map[string]string{}
		}
		a.Roles[role] = a.readModel(model)
	}
	if a.Mode != "" && a.Mode != "chat" && a.Mode != "plan" {
		fields["mode"].mustBe("chat or plan")
	}
	if strings.TrimSpace(a.Prompt) == "" {
		if len(doc.problems) == 0 {
			doc.errorf(1, "prompt is missing; say what the agent is for")
		}
	} else if a.Input != nil || fields["input"] == nil {
		checkPrompt(fields["prompt"], a.Input)
	}
	if problems := doc.Problems(); problems != nil {
		return nil, problems
	}
	return a, nil
}

func (a *Agent) readModel(node *Node) string {
	model := node.Text()
	if model == "" {
		return ""
	}
	a.modelLine = cmp.Or(a.modelLine, node.Line)
	if server, name, _ := strings.Cut(model, ":"); server == "" || name == "" {
		node.mustBe("SERVER:NAME, such as ollama:llama3.1:8b")
	}
	return model
}

// Models lists each model that the agent names.
func (a *Agent) Models() []string {
	return slices.DeleteFunc(append([]string{a.Model}, slices.Sorted(maps.Values(a.Roles))...), func(model string) bool { return model == "" })
}

// LoadAgents is LoadFolder for agents.
func LoadAgents(fsys fs.FS, dir, label string) ([]*Agent, []Problem) {
	agents, problems := LoadFolder(fsys, dir, label, parseAgent)
	for _, agent := range agents {
		if label == BuiltIn {
			agent.Source = BuiltIn
		}
	}
	return agents, problems
}
