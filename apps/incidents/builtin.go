package incidents

import (
	"embed"
	"io/fs"
	"slices"

	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool/notify"
	"signoff/agents/workflow"
)

//go:embed migrations/*.sql agents/*.yaml workflows/*.yaml
var files embed.FS

func folder(name string) fs.FS {
	sub, _ := fs.Sub(files, name) // fails only for a malformed name
	return sub
}

// Agents holds the definitions of the app's agents, at its root.
func Agents() fs.FS { return folder("agents") }

// Workflows holds the files of the app's workflows, at its root, for people to read and copy.
func Workflows() fs.FS { return folder("workflows") }

// Workflow is the built-in triage. An operator's file of the same name takes its place.
func Workflow() (*workflow.Definition, error) {
	parsed, problems := spec.LoadFolder(files, "workflows", spec.BuiltIn, workflow.Parse)
	if err := spec.Problems(problems).Err(); err != nil {
		return nil, err
	}
	parsed[0].Source = spec.BuiltIn
	return parsed[0], nil
}

// ForChannels returns the workflows to put in force: the built-in triage loses its
// status post unless one of the channels is named status.
func ForChannels(workflows []*workflow.Definition, channels []string) []*workflow.Definition {
	at := slices.IndexFunc(workflows, func(d *workflow.Definition) bool { return d.Name == Triage && d.Source == spec.BuiltIn })
	if at < 0 || slices.Contains(channels, statusChannel) {
		return workflows
	}
	silent := *workflows[at]
	silent.Steps = slices.DeleteFunc(slices.Clone(silent.Steps), func(s *workflow.Step) bool { return s.Target == notify.ToolName })
	return slices.Replace(slices.Clone(workflows), at, at+1, &silent)
}

// DefaultRules let the triage workflow, and nothing else, keep an incident's record unasked.
func DefaultRules() (rules []policy.Rule) {
	for _, name := range []string{classifyTool, assignTool, summarizeTool} {
		rules = append(rules, policy.Rule{Tool: name, When: `workflow == "` + Triage + `"`, Action: policy.Allow})
	}
	return rules
}
