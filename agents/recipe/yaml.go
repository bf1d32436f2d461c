package recipe

import (
	"fmt"
	"reflect"
	"strings"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// YAML writes the recipe as a workflow's file. inputs maps the Key of each value
// that is to be asked for to its name; values that share a name share an input.
func (r *Recipe) YAML(inputs map[string]string) (string, error) {
	var declared, steps strings.Builder
	named := map[string]*Value{}
	for _, step := range r.Steps {
		encoded, err := tool.Encode(step.args)
		if err != nil {
			return "", err
		}
		args := workflow.EscapeAll(objectOf(encoded))
		for _, v := range step.Values {
			name, picked := inputs[v.Key]
			switch first := named[name]; {
			case v.Reference != "":
				v.Path.Set(args, "${{ "+v.Reference+" }}")
				continue
			case !picked && v.Caveat != "":
				fmt.Fprintf(&steps, "  # %q is fixed. %s\n", v.Path.String(), v.Caveat)
				continue
			case !picked:
				continue
			case name != identifier(name):
				return "", agents.Refuse(agents.ErrInvalid, "%q cannot name an input: use letters, digits and _, and start with a letter", name)
			case first == nil:
				named[name] = v
				fmt.Fprintf(&declared, "  %s: %s\n", workflow.Write(name), v.Declaration())
			case !reflect.DeepEqual(first.Value, v.Value):
				return "", agents.Refuse(agents.ErrInvalid, "two different values are both named %s: rename one", name)
			}
			v.Path.Set(args, "${{ input."+name+" }}")
		}
		step.write(&steps, args)
	}
	text := "description: " + workflow.Write(r.Title) + "\n"
	if declared.Len() > 0 {
		text += "input:\n" + declared.String()
	}
	return text + "steps:\n" + steps.String(), nil
}

func (s *Step) write(out *strings.Builder, args map[string]any) {
	fmt.Fprintf(out, "  - id: %s\n", workflow.Write(s.ID))
	switch {
	case s.message != "":
		fmt.Fprintf(out, "    agent: %s\n    message: %s\n", workflow.Write(s.Agent), workflow.Write(args[s.message]))
	case s.Agent != "":
		fmt.Fprintf(out, "    agent: %s\n    input:%s\n", workflow.Write(s.Agent), workflow.WriteBlock(args, "      "))
	default:
		fmt.Fprintf(out, "    tool: %s\n    args:%s\n", workflow.Write(s.Tool), workflow.WriteBlock(args, "      "))
	}
}
