package skills

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

const (
	toolReadFile = "read_skill_file"
	toolList     = "list_skill_directory"
	toolSearch   = "search_skills"
)

// ReadTool is how a model chooses a skill from the catalogue. The other two run something.
const (
	ReadTool    = "read_skill"
	ScriptTool  = "execute_skill_script"
	CommandTool = "run_skill_command"
)

// ToolNames lists all six tools, on or off.
func ToolNames() []string {
	return []string{ReadTool, toolReadFile, toolList, ScriptTool, CommandTool, toolSearch}
}

// Chooses reports a tool that finds or reads a skill. The others are of use only once a skill has been read.
func Chooses(name string) bool { return name == ReadTool || name == toolSearch }

// toolNames lists the tools that are on.
func (o *Options) toolNames() []string {
	return slices.DeleteFunc(ToolNames(), func(name string) bool {
		return slices.Contains(o.ToolsOff, name) ||
			name == ScriptTool && (len(o.Scripts.Extensions) == 0 || o.CheckRunning() != nil) ||
			name == CommandTool && (len(o.Commands.Allow) == 0 || o.CheckRunning() != nil)
	})
}

// Tools returns the tools that the options turn on. Each call sees the skills of
// its moment. Which of them to offer a model is in the Catalogue. Their
// descriptions are short because a small model reads each word on every turn.
func (l *Library) Tools() []*tool.Tool {
	o := l.Snapshot().options
	on := o.toolNames()
	tools := slices.DeleteFunc([]*tool.Tool{
		tool.Func(ReadTool, "Read a skill's instructions.", l.read, tool.ReadOnly(),
			tool.WithSentence(readArgs.sentence), tool.WithPrepare(l.prepareRead)),
		tool.Func(toolReadFile, "Read a file of a skill.", l.readFile, tool.ReadOnly(),
			tool.WithSentence(fileArgs.sentence), tool.WithPrepare(l.prepareFile)),
		tool.Func(toolList, "List a folder of a skill.", l.listFolder, tool.ReadOnly(),
			tool.WithSentence(folderArgs.sentence), tool.WithPrepare(l.prepareFolder)),
		runningTool(l, ScriptTool, "Run a script of a skill.", o.Scripts.Limits, scriptArgs.sentence, (*Snapshot).planScript),
		runningTool(l, CommandTool, "Run a command in a skill's folder. Allowed: "+strings.Join(o.Commands.Allow, ", ")+".",
			o.Commands.Limits, commandArgs.sentence, (*Snapshot).planCommand),
		tool.Func(toolSearch, "Find skills by topic.", l.search, tool.ReadOnly(), tool.WithSentence(searchArgs.sentence)),
	}, func(t *tool.Tool) bool { return !slices.Contains(on, t.Name) })
	for _, t := range tools {
		t.Group = tool.GroupSkills
	}
	return tools
}

// find answers a wrong name with real ones. A skill that is off or not allowed seems not to exist.
func (s *Snapshot) find(ctx context.Context, name string) (*Skill, error) {
	if skill := s.Get(strings.TrimPrefix(name, "/")); skill.usable(ctx) {
		return skill, nil
	}
	var names []string
	for _, skill := range slices.Concat(s.relevant(ctx, name), listed(ctx, s.Skills)) {
		if len(names) > 2*mostRelevant || !slices.Contains(names, skill.Name) {
			names = append(names, skill.Name)
		}
	}
	return nil, fmt.Errorf("there is no skill %q; %s", name, spec.Suggest(name, names))
}

// locate finds a skill, and gives the one spelling of its name and of a path in
// it, so that a rule about either sees one form.
func (s *Snapshot) locate(ctx context.Context, name, path *string) (*Skill, error) {
	skill, err := s.find(ctx, *name)
	if err != nil {
		return nil, err
	}
	*name = skill.Name
	*path, err = skill.clean(*path)
	return skill, err
}

func prepared(args any, err error) (p tool.Prepared, _ error) {
	if err == nil {
		p.Args, err = tool.Encode(args)
	}
	return p, err
}

type searchArgs struct {
	Query string `json:"query"`
}

func (a searchArgs) sentence() string { return fmt.Sprintf("Search the skills for %q", a.Query) }

func (l *Library) search(ctx context.Context, in searchArgs) (string, error) {
	found := l.Snapshot().relevant(ctx, in.Query)
	if len(found) == 0 {
		return "No skill matches. Try other words, or do the task without a skill.", nil
	}
	lines, _ := list(found, shortDescription, defaultMaxOutput)
	return lines, nil
}
