package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"signoff/agents/policy"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Limits on a workflow's run.
const (
	maxSteps      = 100_000
	maxValueBytes = 16 << 20
)

// begin adds a lane's next step, with its values worked out.
func (j *journal) begin(l *lane) error {
	r, node := j.run, l.nodes[l.begun]
	id, begun := l.prefix+node.ID, &stepBegun{Lane: l.number, ReadOnly: true}
	if l.owner != nil {
		begun.Owner = l.owner.ID
	}
	if node.Kind == workflow.Tool || node.Kind == workflow.Undo {
		begun.Call.Tool = node.Target
	}
	wanted, err := j.workOut(node, j.scope(l), begun)
	j.describeBegun(node, begun)
	entries := []entry{{StepBegun, id, begun}}
	end := func(end stepEnded) error { return j.stage(append(entries, entry{StepEnded, id, &end})) }
	switch kept, isKept := r.Definition.Kept[id]; {
	case len(r.Steps) >= maxSteps:
		return end(stepEnded{Status: Failed, Error: fmt.Sprintf("a run may have %d steps: split the work over several", maxSteps)})
	case err != nil:
		return end(stepEnded{Status: Failed, Error: err.Error()})
	case !wanted:
		return end(stepEnded{Status: Skipped, Error: "its condition is false"})
	case isKept && kept.Asked == begun.digest():
		return end(stepEnded{Status: Succeeded, Output: kept.Output, Composed: kept.Composed, Kept: true})
	case node.Kind == workflow.Compute:
		value := begun.Call.Args
		begun.Call.Args = nil
		return end(stepEnded{Status: Succeeded, Output: value})
	}
	if err := j.stage(entries); err != nil || node.Kind != workflow.Ask {
		return err
	}
	s, asked := r.Step(id), ruling{
		question: &tool.Question{Text: begun.Text}, sentence: begun.Sentence,
		digest: digest(id, begun.Text), Prepared: tool.Prepared{Args: json.RawMessage("{}")},
		Verdict: policy.Verdict{Reason: "The workflow asks.", Terms: policy.Terms{Expires: node.Timeout}},
	}
	card := r.newCard(s, s.Call, asked, CardOpen)
	card.Form = node.Answer
	return j.stage([]entry{{CardMade, id, card}})
}

func (c *stepBegun) digest() string { return digest(c.Call.Tool, string(c.Call.Args), c.Text) }

func (j *journal) workOut(node *workflow.Step, scope *workflow.Scope, into *stepBegun) (wanted bool, err error) {
	switch condition, err := evaluate(node.If, scope); {
	case err != nil || string(condition) == "false":
		return false, err
	case condition != nil && string(condition) != "true":
		return false, fmt.Errorf("if gave %.100s, not true or false", condition)
	}
	text, err := evaluate(node.Text, scope)
	if err != nil {
		return false, err
	}
	into.Text = tool.Text(text)
	if into.Call.Args, err = evaluate(node.Input, scope); err != nil {
		return false, err
	}
	switch node.Kind {
	case workflow.ForEach:
		err = checkItems(into.Call.Args)
	case workflow.Undo:
		into.Call.Args = node.Undoes.Args
	case workflow.Tool, workflow.Ask:
		if into.Call.Args == nil {
			into.Call.Args = json.RawMessage("{}")
		}
	default:
	}
	return true, err
}

func evaluate(v *workflow.Value, scope *workflow.Scope) (json.RawMessage, error) {
	value, err := v.Evaluate(scope)
	if len(value) > maxValueBytes {
		return nil, fmt.Errorf("a value may have %d MB, and this one is larger: pass a file's name instead", maxValueBytes>>20)
	}
	return value, err
}

func checkItems(list json.RawMessage) error {
	var items []json.RawMessage
	switch {
	case !bytes.HasPrefix(list, []byte("[")) || json.Unmarshal(list, &items) != nil:
		return fmt.Errorf("for_each gave %.100s, not a list", list)
	case len(items) > workflow.MaxItems:
		return fmt.Errorf("for_each takes up to %d items, and this list has %d: split it", workflow.MaxItems, len(items))
	}
	return nil
}

func (j *journal) describeBegun(node *workflow.Step, begun *stepBegun) {
	switch node.Kind {
	case workflow.Tool, workflow.Undo:
		begun.Sentence, begun.ReadOnly = j.engine.describe(begun.Call), false
		if t := j.engine.Tool(node.Target); node.Kind == workflow.Undo {
			begun.Sentence = "Undo: " + begun.Sentence
		} else if t != nil {
			begun.ReadOnly = t.For(begun.Call.Args).ReadOnly
		}
	case workflow.Agent:
		begun.Sentence = "Ask the agent " + node.Target
	case workflow.Workflow:
		begun.Sentence = "Run the workflow " + node.Target
	case workflow.Ask:
		begun.Sentence = cmp.Or(headline(begun.Text, maxTitle), "Ask a person")
	case workflow.ForEach:
		begun.Sentence = "Repeat for each item"
	case workflow.Parallel:
		begun.Sentence = fmt.Sprintf("Run %d branches side by side", len(node.Branches))
	case workflow.Compute, workflow.Function:
		begun.Sentence = "Work out " + node.ID
	}
}

// round is the nearest lane, from l outwards, that is a round of a loop.
func (l *lane) round() *lane {
	for ; l.owner != nil; l = l.owner.lane {
		if l.owner.Node.Kind == workflow.ForEach && l.number != rescueLane {
			return l
		}
	}
	return nil
}

// find returns the step that an id of the definition means in a lane.
func (r *Run) find(l *lane, id string) *Step {
	for {
		if s := r.Step(l.prefix + id); s != nil || l.owner == nil {
			return s
		}
		l = l.owner.lane
	}
}

func (j *journal) scope(l *lane) *workflow.Scope {
	r := j.run
	scope := &workflow.Scope{
		Arguments: workflow.Arguments{Input: r.Definition.Input, State: r.Shared}, Decoded: r.decoded,
		Call: func(function string, in workflow.Arguments) (json.RawMessage, error) {
			return j.engine.callFunction(j.engine.working, r.Workflow().Name, function, in)
		},
		Step: func(id string) workflow.Result {
			if s := r.find(l, id); s != nil {
				return workflow.Result{Status: string(s.Status), Output: s.Output, Error: s.Error}
			}
			return workflow.Result{Status: string(Skipped)}
		},
	}
	if round := l.round(); round != nil {
		scope.Item, scope.Index = round.owner.items[round.number], round.number
	}
	return scope
}
