package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// Fill settles a step's open parameters. results[i] is the output of step i+1,
// or nil if that did not succeed. A reference costs no model request. Results
// can give values, and can change neither the tool nor a settled value.
func (s *Session) Fill(ctx context.Context, call Call, results []json.RawMessage) (Call, error) {
	t := s.tool(call.Tool)
	if t == nil {
		return s.Check(llm.Call{Name: call.Tool, Args: call.Args, Echo: call.Echo}), nil
	}
	if len(call.Open) == 0 {
		return call, nil
	}
	if confirmed, ok := s.confirmed(call); ok {
		return confirmed, nil
	}
	open := call.Open
	call.Open = nil
	args := decode(call.Args)
	referenced := map[string]bool{}
	var missing []string
	for _, o := range open {
		if o.Step > len(results) || o.Step > 0 && results[o.Step-1] == nil {
			call.Problem = fmt.Sprintf("%s needs the result of step %d, which did not succeed.", o.Param, o.Step)
			return call, nil
		}
		if o.Step > 0 && refer(t, args, o.Param, results[o.Step-1]) {
			referenced[o.Param] = true
		} else {
			missing = append(missing, o.Param)
		}
	}
	settled := map[string]bool{}
	for name := range args {
		settled[name] = true
	}
	if len(missing) > 0 {
		values, err := s.askValues(ctx, t, fillPrompt(t, call.Args, missing), grammar(t, missing, missing))
		if err != nil {
			return Call{}, err
		}
		for _, name := range missing {
			if values[name] != nil {
				args[name] = unwrapped(values[name], name)
			}
		}
	}

	filled := s.checker().check(Proposed{llm.Call{Name: t.Name, Args: encode(args), Echo: call.Echo}, call.Changes}, settled)
	filled.AfterRead, filled.Repeats = call.AfterRead, call.Repeats
	filled.LeftOut = slices.Concat(call.LeftOut, filled.LeftOut)
	maps.Copy(filled.Sources, call.Sources)
	final := decode(filled.Args)
	for _, field := range given(t, final) {
		if referenced[paramOf(field.Path)] {
			filled.Sources[field.Path.String()] = FromResult
		}
	}
	// Running without a value that the plan promised could widen the effect.
	for _, o := range open {
		offered := slices.ContainsFunc(filled.LeftOut, func(v Value) bool { return paramOf(v.Path) == o.Param })
		if (final[o.Param] == nil || isBlank(final[o.Param]) && narrows(t, o.Param)) && !offered {
			filled.Question, filled.Problem = "", fmt.Sprintf("The earlier results gave no value for %s of %s.", o.Param, t.Name)
		}
	}
	return filled, nil
}

// narrows reports a parameter that picks what a call is about, so that a blank one picks more.
func narrows(t *tool.Tool, param string) bool {
	return slices.ContainsFunc(t.Params.Fields(nil), func(f tool.Field) bool {
		return len(f.Path) > 0 && paramOf(f.Path) == param && (f.Filter || f.Quoted || !f.Required)
	})
}

// unwrapped takes a field's text out of the earlier result that a model copied whole in its place.
func unwrapped(value any, param string) any {
	if text, ok := value.(string); ok {
		if inner, ok := decode(json.RawMessage(text))[param].(string); ok {
			return inner
		}
	}
	return value
}

// refer makes a whole result the value of a parameter, if it can be one. A
// record is no name, so there the executor has to pick from it.
func refer(t *tool.Tool, args map[string]any, param string, result json.RawMessage) bool {
	one := decode(encode(map[string]any{param: result}))
	if schema := t.Params.Root().Properties[param]; schema != nil && schema.Type == "string" {
		quoted := slices.ContainsFunc(given(t, one), func(f tool.Field) bool { return f.Quoted })
		if !quoted {
			one[param] = tool.Text(result)
		}
	}
	t.Params.Coerce(one)
	if one[param] == nil || !fits(t, param, one[param]) {
		return false
	}
	args[param] = one[param]
	return true
}

// fits holds one value against its parameter's schema.
func fits(t *tool.Tool, param string, value any) bool {
	var one tool.Schema
	if err := json.Unmarshal(grammar(t, []string{param}, nil), &one); err != nil {
		return false
	}
	_, err := one.Check(encode(map[string]any{param: value}))
	return err == nil
}

func fillPrompt(t *tool.Tool, settled json.RawMessage, params []string) string {
	return fmt.Sprintf("The next call is %s %s. Give its %s as a JSON object, using the results above.", t.Name, settled, strings.Join(params, " and "))
}

// grammar is a tool's schema narrowed to some parameters. Code keeps the other
// values, so the model can neither change them nor spend time repeating them.
func grammar(t *tool.Tool, params, required []string) json.RawMessage {
	var whole map[string]json.RawMessage
	var offered map[string]json.RawMessage
	_ = json.Unmarshal(t.Params.Offered(), &whole) // always an object with properties
	_ = json.Unmarshal(whole["properties"], &offered)
	properties := map[string]json.RawMessage{}
	for _, name := range params {
		if properties[name] = offered[name]; offered[name] == nil {
			properties[name] = json.RawMessage("{}")
		}
	}
	narrowed := map[string]any{"type": "object", "properties": properties, "required": append([]string{}, required...), "additionalProperties": false}
	for _, shared := range []string{"$defs", "definitions"} {
		if whole[shared] != nil {
			narrowed[shared] = whole[shared]
		}
	}
	return encode(narrowed)
}

// askValues has the executor write arguments under a grammar. It returns nil
// for a reply that holds none.
func (s *Session) askValues(ctx context.Context, t *tool.Tool, prompt string, format json.RawMessage) (map[string]any, error) {
	req := s.request(user(prompt))
	req.Format = format
	return s.valuesFrom(ctx, t, req)
}

// briefReply caps a reply that holds only a few words, since a model may run on inside a string.
const briefReply = 128

// askBriefly is askValues for words of the request.
func (s *Session) askBriefly(ctx context.Context, t *tool.Tool, prompt string, format json.RawMessage) (map[string]any, error) {
	req := s.request(user(prompt))
	req.Format, req.MaxTokens = format, briefReply
	return s.valuesFrom(ctx, t, req)
}

func (s *Session) valuesFrom(ctx context.Context, t *tool.Tool, req llm.Request) (map[string]any, error) {
	reply, err := s.ask(ctx, Executor, req)
	if err != nil || reply.Truncated {
		return nil, err
	}
	for _, call := range reply.Calls {
		if call.Name == t.Name && call.Fault == "" {
			return decode(call.Args), nil
		}
	}
	values, _ := objectIn(reply) // the caller words the failure
	return values, nil
}
