package plan

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// Repair names one way in which code departs from what a model wrote. The names are stored, so they never change.
type Repair string

// These two apply to every model.
const (
	// Quoted leaves out a quoted value that nobody gave.
	Quoted Repair = "quoted"
	// TextCall takes a call out of a reply's text.
	TextCall Repair = "text-call"
)

// The repairs for small models. None knows a tool's name; docs/planning.md describes each.
const (
	Shape         Repair = "shape"
	Malformed     Repair = "malformed"
	Spelling      Repair = "spelling"
	Borrowed      Repair = "borrowed"
	Accents       Repair = "accents"
	Wish          Repair = "wish"
	Twins         Repair = "twins"
	Folder        Repair = "folder"
	UnaskedNumber Repair = "unasked-number"
	PassedOver    Repair = "passed-over"
	Clause        Repair = "clause"
	Repeat        Repair = "repeat"
	Guess         Repair = "guess"
	Instructions  Repair = "instructions"
	PlainResults  Repair = "plain-results"
)

// Repairs lists those for small models.
func Repairs() []Repair {
	return []Repair{
		Shape, Malformed, Spelling, Accents, Borrowed, Twins, Wish, Folder,
		UnaskedNumber, PassedOver, Clause, Repeat, Guess, Instructions, PlainResults,
	}
}

func (s *Session) makes(repair Repair) bool { return slices.Contains(s.Repairs, repair) }

// Change is one difference between a call and what the model wrote.
type Change struct {
	// Path is the value's, as in Call.Sources. It is empty if the change is to the call as a whole.
	Path string `json:"path"`
	// Was is what the model wrote, or nil if it wrote nothing there.
	Was any    `json:"was"`
	By  Repair `json:"by"`
}

// amended is the call with other arguments, and a Change for each value that differs.
func (p Proposed) amended(by Repair, t *tool.Tool, args map[string]any) Proposed {
	before, after := valuesByPath(t, decode(p.Args)), valuesByPath(t, decode(encode(args)))
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	p.Args, p.Changes = encode(args), slices.Clone(p.Changes)
	for _, path := range slices.Compact(paths) {
		if !reflect.DeepEqual(before[path], after[path]) {
			p.Changes = append(p.Changes, Change{Path: path, Was: before[path], By: by})
		}
	}
	return p
}

func valuesByPath(t *tool.Tool, args map[string]any) map[string]any {
	values := map[string]any{}
	for _, field := range given(t, args) {
		values[field.Path.String()] = field.Value
	}
	return values
}

// inPlaceOf marks new steps with what the model first wrote in their place.
func inPlaceOf(old, steps []step, by Repair) []step {
	change := Change{By: by}
	var was []string
	for _, s := range old {
		was = append(was, spelled(s.from.Name, s.from.Args))
		change.Was = shorten(strings.Join(was, "\n"), longestWas)
	}
	for i := range steps {
		steps[i].Changes = slices.Concat([]Change{change}, steps[i].Changes)
		steps[i].from.Changes = slices.Concat([]Change{change}, steps[i].from.Changes)
	}
	return steps
}

// spelled is a call as a card shows it, where a repair has replaced or dropped it.
func spelled(name string, args []byte) string { return name + " " + string(args) }

// mended is a call after the repairs that look at one call, and may ask the model or the tool about it.
func (p planner) mended(ctx context.Context, call Proposed) (Proposed, error) {
	t := p.tool(call.Name)
	if _, notObject := tool.DecodeArgs(call.Args); t == nil || call.Fault != "" || notObject != nil || len(p.Repairs) == 0 {
		return call, nil
	}
	call = p.withoutUnaskedNumbers(t, p.reshaped(t, call, nil))
	return p.untangled(ctx, t, p.withoutFolders(ctx, t, p.withAccents(t, call)))
}

// improved is the steps after the repairs that hold them against the whole request. Steps are
// added only if the model has finished. A model request that fails here costs only the attempt.
func (p planner) improved(ctx context.Context, steps []step, finished bool) []step {
	if p.past.noted || !p.NativeTools || !words.IsEnglish(p.Request) || len(steps)+len(p.past.proposed) == 0 {
		return steps
	}
	return p.withPassedOver(ctx, p.byClause(ctx, steps, finished))
}
