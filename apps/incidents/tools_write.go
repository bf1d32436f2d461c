package incidents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"signoff/agents/tool"
	"signoff/views"
)

// intent is the change that a call would make now. Its Old and New are equal if there is nothing to do.
type intent struct {
	change
	note string
}

type classifyArgs struct {
	subject
	Severity string `json:"severity" jsonschema:"critical, warning or info"`
	Basis    string `json:"basis,omitempty" jsonschema:"What decided: rules or model"`
}

// Triage can be minutes behind a person, so planSeverity and planAssignee replace no value that is set.

func planSeverity(_ reader, i Incident, in classifyArgs) (intent, error) {
	by := map[string]string{"rules": "triage, from the alerts' labels", "model": "triage, as a model judged"}[in.Basis]
	if i.Severity != unknownSeverity {
		return intent{change{Field: severityField, New: i.Severity}, "It has a severity already, which stays."}, nil
	}
	return intent{change: change{By: by, Field: severityField, New: in.Severity}}, checkSeverity(in.Severity)
}

func planAssignee(read reader, i Incident, _ subject) (intent, error) {
	if i.Assignee != "" {
		return intent{change{Field: assigneeField, New: i.Assignee}, "It has an assignee already, who stays."}, nil
	}
	rota, err := read.rota()
	planned := intent{change: change{By: "triage, from the rota", Field: assigneeField, New: rota.onCall().Name}}
	if len(rota.People) == 0 {
		planned.By, planned.note = "triage, as the rota was empty", emptyRota
	}
	return planned, err
}

type summaryArgs struct {
	subject
	Summary string `json:"summary"`
}

func planSummary(_ reader, _ Incident, in summaryArgs) (intent, error) {
	return intent{change: change{Field: summaryField, New: clip(in.Summary, longestText)}}, nil
}

// bookkeeping makes a tool that sets one field, with a preview, a guard and an undo.
func bookkeeping[In interface{ number() int64 }](d *Desk, name, description, sentence string, plan func(reader, Incident, In) (intent, error)) *tool.Tool {
	intend := func(in In) planner {
		return func(read reader) (intent, error) {
			incident, err := read.incident(in.number())
			if err != nil {
				return intent{}, err
			}
			planned, err := plan(read, incident, in)
			planned.Incident, planned.Old = incident.ID, incident.value(planned.Field)
			return planned, err
		}
	}
	t := tool.Func(name, description, func(ctx context.Context, in In) (json.RawMessage, error) { return d.once(ctx, intend(in)) },
		tool.Idempotent(), tool.WithSentence(func(in In) string { return fmt.Sprintf(sentence, in.number()) }),
		tool.WithPrepare(func(ctx context.Context, in In) (tool.Prepared, error) { return d.prepare(ctx, intend(in)) }))
	t.Undo = &tool.Undo{
		Prepare:    func(ctx context.Context, done tool.Done) (tool.Prepared, error) { return d.prepare(ctx, reverse(done)) },
		Run:        func(ctx context.Context, done tool.Done) (json.RawMessage, error) { return d.once(ctx, reverse(done)) },
		Idempotent: true,
	}
	return t
}

type planner func(reader) (intent, error)

func reverse(done tool.Done) planner {
	return func(read reader) (intent, error) {
		var made change
		if err := json.Unmarshal(done.Memo, &made); err != nil || made.Old == made.New {
			return intent{}, errors.New("this call changed nothing, so there is nothing to undo")
		}
		incident, err := read.incident(made.Incident)
		if err == nil && incident.value(made.Field) != made.New {
			err = fmt.Errorf("the %s has been changed since this call, so nothing was undone: set it on the incident's page", made.Field)
		}
		return intent{change: change{Incident: made.Incident, By: "an undo", Field: made.Field, Old: made.New, New: made.Old}}, err
	}
}

func (c change) guard() string { return hash(fmt.Sprintf("%q %q", c.Old, c.New)) }

func (d *Desk) prepare(ctx context.Context, plan planner) (tool.Prepared, error) {
	planned, err := plan(d.reader(ctx))
	return tool.Prepared{Guard: planned.guard(), Irreversible: planned.Old == planned.New, Preview: tool.Preview{
		Text: planned.note, Table: [][]string{{"Field", "Now", "After"}, {views.Capital(string(planned.Field)), planned.Old, planned.New}},
	}}, err
}

// once makes a change under the call's key. A repeat finds it there, and changes nothing.
func (d *Desk) once(ctx context.Context, plan planner) (json.RawMessage, error) {
	call := tool.CallOf(ctx)
	var made intent
	err := d.write(ctx, func(e *edit) error {
		earlier, err := e.reader().changes("WHERE id = $1", call.Key)
		if len(earlier) > 0 {
			made.change = earlier[0]
		}
		if err != nil || len(earlier) > 0 {
			return err
		}
		if made, err = plan(e.reader()); err != nil {
			return err
		}
		if call.Guard != "" && call.Guard != made.guard() {
			return fmt.Errorf("the %s changed while this call waited, so nothing was done: look at the incident's page", made.Field)
		}
		made.ID, made.By = call.Key, cmp.Or(made.By, Triage)
		return e.apply(made.change)
	})
	if err == nil {
		err = tool.Remember(ctx, made.change)
	}
	if err != nil {
		return nil, err
	}
	result := map[string]string{string(made.Field): made.New}
	if made.note != "" {
		result["note"] = made.note
	}
	return tool.Encode(result)
}
