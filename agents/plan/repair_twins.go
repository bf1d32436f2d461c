package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// untangled settles a value that the person wrote once and the model put into
// several optional fields of one record, such as a company that is also the
// city. The executor is asked only which of them it is.
func (p planner) untangled(ctx context.Context, t *tool.Tool, call Proposed) (Proposed, error) {
	if !p.makes(Twins) {
		return call, nil
	}
	twins := p.twins(t, decode(p.check(call, nil).Args))
	if len(twins) == 0 {
		return call, nil
	}
	var names []string
	for _, field := range twins {
		names = append(names, fmt.Sprint(field.Path[len(field.Path)-1]))
	}
	prompt := fmt.Sprintf(`In my request, is %s the %s? Answer in JSON, as "it_is".`, encode(twins[0].Value), strings.Join(names, " or the "))
	format := fmt.Sprintf(`{"type":"object","properties":{"it_is":{"enum":%s}},"required":["it_is"],"additionalProperties":false}`, encode(names))
	answer, err := p.askValues(ctx, t, prompt, []byte(format))
	meant, _ := answer["it_is"].(string)
	if !slices.Contains(names, meant) {
		return call, err
	}
	args := decode(call.Args)
	for i, field := range twins {
		if names[i] != meant {
			remove(args, field.Path)
		}
	}
	return call.amended(Twins, t, args), nil
}

// twins finds the first such fields. A write's filters are none of them, since
// removing one would widen its effect.
func (p planner) twins(t *tool.Tool, args map[string]any) []tool.Field {
	request := string(words.Of(p.Request))
	groups := map[string][]tool.Field{}
	var first string
	for _, field := range given(t, args) {
		_, named := field.Path[len(field.Path)-1].(string)
		if !named || !field.Quoted || field.Required || field.Filter && !t.ReadOnly {
			continue
		}
		phrase := string(words.Of(textOf(field.Value)))
		key := recordOf(field) + phrase
		groups[key] = append(groups[key], field)
		if first == "" && len(groups[key]) > 1 && phrase != "" && strings.Count(request, phrase) == 1 {
			first = key
		}
	}
	if first == "" {
		return nil
	}
	return groups[first]
}
