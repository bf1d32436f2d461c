package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/written"
)

// proposeUnderGrammar gets the whole plan in one typed reply, from a model
// without tool calling.
func (p planner) proposeUnderGrammar(ctx context.Context, after []llm.Message) (reply, error) {
	var prompt strings.Builder
	var shapes []string
	prompt.WriteString("These tools exist:\n")
	for _, t := range p.Tools {
		fmt.Fprintf(&prompt, "%s: %s %s\n", t.Name, t.Description, t.Params.Offered())
		// Written out, since a grammar follows the order of the properties.
		shapes = append(shapes, fmt.Sprintf(`{"type":"object","properties":{"name":{"enum":[%s]},"arguments":%s},"required":["name","arguments"],"additionalProperties":false}`,
			encode(t.Name), t.Params.Offered()))
	}
	prompt.WriteString(`Answer in JSON. In "calls", list the calls that my request needs, each with "name" and "arguments". ` +
		`Write ` + placeholderFor(p.Read+1) + ` for the result of the first call, and so on. If no tool fits, leave "calls" empty and answer me in "reply".`)
	req := p.request(append(slices.Clip(after), user(prompt.String()))...)
	req.Format = json.RawMessage(`{"type":"object","properties":{"calls":{"type":"array","items":{"anyOf":[` + strings.Join(shapes, ",") +
		`]}},"reply":{"type":"string"}},"required":["calls","reply"],"additionalProperties":false}`)
	got, err := p.ask(ctx, Planner, req)
	if err != nil {
		return reply{}, err
	}
	if got.Truncated {
		return reply{}, fmt.Errorf("the plan reached the model's length limit; ask for less at once: %w", llm.ErrCutOff)
	}
	object, err := objectIn(got)
	if err != nil {
		return p.read(ctx, got)
	}
	text, _ := object["reply"].(string)
	said := reply{text: strings.TrimSpace(text)}
	list, _ := object["calls"].([]any)
	for _, item := range list {
		call := Proposed{Call: llm.Call{Name: "unknown"}}
		if found := written.InObject(encode(item)); len(found) == 1 {
			call.Call = found[0]
		}
		if call.Args == nil {
			call = faulty(call.Name, faultMalformed)
		}
		said.calls = append(said.calls, call)
	}
	return said, nil
}
