package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// edited is a call with a person's values, and the gate's ruling on it.
type edited struct {
	call   plan.Call
	ruling ruling
	// stale reports that the card which was edited no longer describes its target.
	stale bool
}

// examineEdit runs outside the journal's lock, since a tool's look ahead may be
// slow. It returns nil for an approval whose arguments are the card's own.
func (e *Engine) examineEdit(ctx context.Context, runID, approvalID string, d Decision) (*edited, error) {
	r, err := e.replay(ctx, runID)
	if err != nil {
		return nil, err
	}
	card := r.Approval(approvalID)
	if err := r.accepts(card, d); err != nil {
		return nil, err
	}
	if card.Form != nil {
		answer, err := card.Form.Check(d.Args)
		if err != nil {
			return nil, Refuse(ErrInvalid, "the answer does not fit the question: %v", err)
		}
		return &edited{call: plan.Call{Args: answer}, ruling: ruling{sentence: card.Sentence}}, nil
	}
	c := r.caller(r.Step(card.StepID))
	t, err := e.toolFor(e.settled(ctx, card.Call.Tool), c, card.Call.Tool)
	if err != nil {
		return nil, Refuse(ErrInvalid, "the tool %s has been turned off: skip or reject this step", card.Call.Tool)
	}
	call, err := card.withArgs(t, d.Args)
	if err != nil {
		return nil, Refuse(ErrInvalid, "the arguments do not fit %s: %v", t.Name, err)
	}
	if param := card.unanswered(t, call); param != "" {
		return nil, Refuse(ErrInvalid, "without %s the call could affect more than was asked for: give a value, or reject the step", param)
	}
	if d.Verdict == Approve && (bytes.Equal(call.Args, card.Args) || bytes.Equal(call.Args, card.Call.Args)) {
		return nil, nil
	}
	edit := &edited{call: call, ruling: e.examine(ctx, c, card.StepID, call)}
	switch {
	case edit.ruling.refusal != nil:
		return nil, Refuse(ErrInvalid, "%v", edit.ruling.refusal)
	case d.Verdict != Approve:
	case edit.ruling.question != nil:
		return nil, Refuse(ErrInvalid, "%v", edit.ruling.question)
	default:
		edit.stale = !card.describes(e.examine(ctx, c, card.StepID, card.Call).digest)
	}
	return edit, nil
}

// withArgs returns the card's call with a person's arguments. The values that they
// left as they were keep their source, so an edit does not hide what the model made up.
func (a *Approval) withArgs(t *tool.Tool, given json.RawMessage) (plan.Call, error) {
	args, err := tool.DecodeArgs(given)
	if err != nil {
		return plan.Call{}, err
	}
	asked, shown := objectOf(a.Call.Args), objectOf(a.Args)
	switch {
	case a.Kind == KindQuestion && !a.offers(args):
		args = overlaid(asked, nil, args)
	case keepsResolved(t, asked, shown, args):
		// The ids that a name led to must not outlive an edit of that name.
		args = overlaid(asked, shown, args)
	}
	next := plan.Call{Tool: a.Call.Tool, Echo: a.Call.Echo, AfterRead: a.Call.AfterRead, Sources: map[string]plan.Source{}}
	if next.Args, err = tool.Encode(args); err == nil {
		next.Args, err = t.Params.Check(next.Args)
	}
	wasAsked, wasShown := valuesByPath(t, asked), valuesByPath(t, shown)
	values := valuesByPath(t, args)
	for path, value := range values {
		next.Sources[path] = plan.FromPerson
		if source := a.Call.Sources[path]; source != "" && (reflect.DeepEqual(wasAsked[path], value) || reflect.DeepEqual(wasShown[path], value)) {
			next.Sources[path] = source
		}
	}
	// A repair stays on the card until the person has given that value.
	next.Changes = slices.DeleteFunc(slices.Clone(a.Call.Changes), func(c plan.Change) bool {
		return c.By == plan.Quoted || !reflect.DeepEqual(wasAsked[c.Path], values[c.Path])
	})
	return next, err
}

// offers reports whether args are one of the question's choices, which are whole.
func (a *Approval) offers(args map[string]any) bool {
	return slices.ContainsFunc(a.Question.Choices, func(c tool.Choice) bool { return reflect.DeepEqual(objectOf(c.Args), args) })
}

// unanswered names the parameter that a question is about, if next neither gives
// it nor says in another way what is meant. Going on without it could widen the call.
func (a *Approval) unanswered(t *tool.Tool, next plan.Call) string {
	args, before := objectOf(next.Args), valuesByPath(t, objectOf(a.Call.Args))
	answered := slices.ContainsFunc(t.Params.Fields(args), func(f tool.Field) bool {
		return (f.Quoted || f.Hidden || f.Value == true) && !blank(f.Value) && !reflect.DeepEqual(before[f.Path.String()], f.Value)
	})
	if a.Call.Question == "" || answered {
		return ""
	}
	for _, value := range a.Call.LeftOut {
		if param, _ := value.Path[0].(string); blank(args[param]) {
			return param
		}
	}
	return ""
}

func blank(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}

// keepsResolved reports whether args hold, untouched, a hidden value that Prepare added.
func keepsResolved(t *tool.Tool, asked, shown, args map[string]any) bool {
	return slices.ContainsFunc(t.Params.Fields(shown), func(f tool.Field) bool {
		if !f.Hidden || f.Value == nil {
			return false
		}
		param, _ := f.Path[0].(string)
		return asked[param] == nil && reflect.DeepEqual(args[param], shown[param])
	})
}

// overlaid is base with the changes that lead from before to after.
func overlaid(base, before, after map[string]any) map[string]any {
	merged := maps.Clone(base)
	for name := range before {
		if after[name] == nil {
			delete(merged, name)
		}
	}
	for name, value := range after {
		if value == nil {
			delete(merged, name)
		} else if !reflect.DeepEqual(before[name], value) {
			merged[name] = value
		}
	}
	return merged
}

func valuesByPath(t *tool.Tool, args map[string]any) map[string]any {
	values := map[string]any{}
	for _, field := range t.Params.Fields(args) {
		if field.Value != nil && len(field.Path) > 0 {
			values[field.Path.String()] = field.Value
		}
	}
	return values
}

// objectOf reads arguments that the engine stored, and takes anything but an object for none.
func objectOf(raw json.RawMessage) map[string]any {
	if args, err := tool.DecodeArgs(raw); err == nil {
		return args
	}
	return map[string]any{}
}
