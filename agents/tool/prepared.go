package tool

import (
	"encoding/json"
	"slices"
	"strings"
)

// Prepared is a call as it will run.
type Prepared struct {
	// Args are the final arguments, such as ids in place of names. They must
	// fit the tool's Params. Nil keeps the given ones.
	Args json.RawMessage
	// Guard stands for the state that the preview was made from. If it differs
	// at the time of the call, the approval lapses.
	Guard   string
	Preview Preview
	// Targets names what the call is about, such as "file notes.md". Where a plan's step
	// changes a target, the later steps' cards about it do not lapse for that.
	Targets []string
	// Irreversible marks a call that the tool's Undo could not take back.
	Irreversible bool
	// AmountsTo lists the calls that would have the same effect, such as the deletion that undoes
	// an addition. A rule about any of them holds for this call too.
	AmountsTo []Equivalent
}

// Equivalent is a call that is never made, only shown to the rules.
type Equivalent struct {
	Tool string
	Args json.RawMessage
}

// AsCallOf returns p with one more call that it amounts to.
func (p Prepared) AsCallOf(toolName string, args any) (Prepared, error) {
	encoded, err := Encode(args)
	p.AmountsTo = append(slices.Clip(p.AmountsTo), Equivalent{toolName, encoded})
	return p, err
}

// Preview shows a person the effect of a call. Every part is optional, and plain text.
type Preview struct {
	// Sentence replaces Tool.Sentence, where looking ahead tells more.
	Sentence string `json:"sentence,omitempty"`
	Text     string `json:"text,omitempty"`
	// Diff is in unified format.
	Diff string `json:"diff,omitempty"`
	// Table lists the records affected; its first row is the heading.
	Table [][]string `json:"table,omitempty"`
}

// String renders the preview for a terminal or an API.
func (p Preview) String() string {
	var lines []string
	for _, part := range []string{p.Sentence, p.Text, p.Diff} {
		if part != "" {
			lines = append(lines, part)
		}
	}
	for _, row := range p.Table {
		lines = append(lines, strings.Join(row, "\t"))
	}
	return strings.Join(lines, "\n")
}

// Question is the error of a Prepare that cannot go on without a person: a
// name matches no record, or several.
type Question struct {
	Text    string   `json:"text"`
	Choices []Choice `json:"choices,omitempty"`
}

// Choice is a ready answer to a Question.
type Choice struct {
	Label string `json:"label"`
	// Args are the call's whole arguments if this choice is taken.
	Args json.RawMessage `json:"args"`
}

func (q *Question) Error() string { return q.Text }
