package spec

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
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
	// Skills is empty for an agent with none, and ["*"] for all. Ask AllowsSkill.
	Skills []string `json:"skills,omitempty"`
	// Model is SERVER:NAME, or empty for the default model.
	Model string `json:"model,omitempty"`
	// Mode is the mode that a new thread starts in: chat, plan or empty.
	Mode string `json:"mode,omitempty"`
	// Source is the file's path, or BuiltIn.
	Source string `json:"source,omitempty"`

	toolLines map[string]int
	modelLine int
}

// ToolLine is the line of Source that lists the tool, or 1 if that is not known.
func (a *Agent) ToolLine(name string) int { return max(a.toolLines[name], 1) }

// ModelLine is the line of Source that names the model, or 1 if that is not known.
func (a *Agent) ModelLine() int { return max(a.modelLine, 1) }

var agentName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// ParseAgent reads an agent file, whose name is the agent's. Its error is a Problems.
func ParseAgent(path string, data []byte) (*Agent, error) {
	agent, problems := parseAgent(path, data)
	return agent, problems.Err()
}

func parseAgent(file string, data []byte) (*Agent, Problems) {
	doc := ParseYAML(file, data)
	if problems := doc.Problems(); problems != nil {
		return nil, problems
	}
	fields := doc.Root.Fields("description", "prompt", "input", "output", "tools", "skills", "model", "mode")
	a := &Agent{
		Name:        strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)),
		Description: strings.TrimSpace(fields["description"].Text()),
		Prompt:      fields["prompt"].Text(),
		Input:       fields["input"].Schema(),
		Output:      fields["output"].Schema(),
		Mode:        fields["mode"].Text(),
		Source:      file,
	}
	a.readTools(fields["tools"])
	a.readSkills(fields["skills"])
	a.readModel(fields["model"])
	if !agentName.MatchString(a.Name) {
		doc.errorf(1, "the file's name is the agent's: rename it with 1 to 64 letters, digits, _ or -")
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

func (a *Agent) readModel(model *Node) {
	if a.Model = model.Text(); a.Model == "" {
		return
	}
	a.modelLine = model.Line
	if server, name, _ := strings.Cut(a.Model, ":"); server == "" || name == "" {
		model.mustBe("SERVER:NAME, such as ollama:llama3.1:8b")
	}
}

// IsDefinition reports whether a folder's entry of this name is read as a
// definition. Hidden files, which editors leave behind, are not.
func IsDefinition(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return !strings.HasPrefix(name, ".") && (extension == ".yaml" || extension == ".yml")
}

// LoadAgents reads the agent files in dir, in order of name. A folder that does
// not exist has none, and a broken file does not stop the others. label stands
// for dir in each Source and Problem.
func LoadAgents(fsys fs.FS, dir, label string) ([]*Agent, []Problem) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []Problem{{File: label, Line: 1, Message: "the folder cannot be read: " + err.Error()}}
	}
	var agents []*Agent
	var problems []Problem
	for _, entry := range entries {
		if !IsDefinition(entry.Name()) {
			continue
		}
		file := filepath.Join(label, entry.Name())
		data, err := ReadFile(fsys, path.Join(dir, entry.Name()))
		if err != nil {
			problems = append(problems, Problem{File: file, Line: 1, Message: err.Error()})
			continue
		}
		agent, found := parseAgent(file, data)
		switch {
		case agent == nil:
			problems = append(problems, found...)
		case slices.ContainsFunc(agents, func(other *Agent) bool { return other.Name == agent.Name }):
			problems = append(problems, Problem{File: file, Line: 1, Message: "another file here defines " + agent.Name + " too; rename or remove one"})
		default:
			if label == BuiltIn {
				agent.Source = BuiltIn
			}
			agents = append(agents, agent)
		}
	}
	return agents, problems
}
