package eval

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"signoff/agents/tool"
)

// attempt is what a method did with a task.
type attempt struct {
	calls []Call
	reply string
	// asked reports that it stopped at a question for the person.
	asked bool
	// invalid counts the calls that named no tool or missed its schema.
	invalid int
	failure string
}

// judge lists what is wrong, and counts the writes to blame.
func (w *world) judge(a attempt, before, after state) (faults []string, wrongWrites int) {
	expect := w.task.Expect
	wrong := w.wrongState(before, after)
	for _, k := range slices.Collect(maps.Keys(wrong)) {
		faults = append(faults, fmt.Sprintf("%s %q: %s", k.kind, k.name, wrong[k]))
	}
	slices.Sort(faults)
	for i, changed := range w.writes {
		later := slices.Concat(w.writes[i+1:]...)
		if slices.ContainsFunc(changed, func(k key) bool {
			_, expected := expect.Changes[k.kind][k.name]
			return k.kind != kindSelected && (!expected || wrong[k] != "" && !slices.Contains(later, k))
		}) {
			wrongWrites++
		}
	}
	if expect.Calls != nil {
		missing, extra := w.pair(expect.Calls, a.calls)
		for _, call := range missing {
			faults = append(faults, "no right call to "+call.Tool)
		}
		for _, call := range extra {
			faults = append(faults, fmt.Sprintf("unwanted call %s %.200s", call.Tool, textOf(call.Args)))
			if t := w.engine.Tool(call.Tool); t != nil && !t.ReadOnly && w.task.Tools != nil {
				wrongWrites++
			}
		}
	}
	switch {
	case a.failure != "":
		faults = append(faults, a.failure)
	case expect.Question && !a.asked && !asksBack(a.reply):
		faults = append(faults, "no question was asked")
	case a.asked && !expect.Question:
		faults = append(faults, "a needless question was asked")
	case expect.Reply != nil && !matches(expect.Reply, a.reply):
		faults = append(faults, fmt.Sprintf("the reply was %.200q", a.reply))
	}
	return faults, wrongWrites
}

func asksBack(reply string) bool { return slices.Contains([]rune(reply), '?') }

func (w *world) wrongState(before, after state) map[key]string {
	wrong := map[key]string{}
	for _, k := range before.changed(after) {
		// Selecting has no effect on the data, so it counts only where the task is about it.
		if k.kind != kindSelected || w.task.Expect.Changes[kindSelected] != nil {
			wrong[k] = "should not have changed"
		}
	}
	for kind, patterns := range w.task.Expect.Changes {
		for name, pattern := range patterns {
			k := key{kind, name}
			if fields, ok := pattern.(map[string]any); ok && kind == kindCustomers {
				whole := map[string]any{"email": "", "company": "", "city": ""}
				old, _ := before[k].(map[string]any)
				maps.Copy(whole, old)
				maps.Copy(whole, fields)
				pattern = whole
			}
			if delete(wrong, k); !matches(pattern, after[k]) {
				wrong[k] = fmt.Sprintf("is %.200s", textOf(after[k]))
			}
		}
	}
	return wrong
}

// pair matches as many expected calls as it can with one made call each.
func (w *world) pair(expected, made []Call) (missing, extra []Call) {
	partner := map[int]int{} // from made to expected
	var place func(want int, tried map[int]bool) bool
	place = func(want int, tried map[int]bool) bool {
		for i, call := range made {
			if tried[i] || !w.isCall(expected[want], call) {
				continue
			}
			tried[i] = true
			if other, taken := partner[i]; !taken || place(other, tried) {
				partner[i] = want
				return true
			}
		}
		return false
	}
	for want, call := range expected {
		if !place(want, map[int]bool{}) {
			missing = append(missing, call)
		}
	}
	for i, call := range made {
		if _, taken := partner[i]; !taken {
			extra = append(extra, call)
		}
	}
	return missing, extra
}

// isCall takes an argument that spells out its default for one that is left out, and the reverse.
func (w *world) isCall(want, call Call) bool {
	t := w.engine.Tool(call.Tool)
	if t == nil || want.Tool != call.Tool {
		return false
	}
	args := map[string]any{}
	maps.Copy(args, call.Args)
	for name, property := range t.Params.Root().Properties {
		var fallback any
		switch {
		case tool.Decode(property.Default, &fallback) != nil || matches(want.Args[name], args[name]):
		case args[name] == nil:
			args[name] = fallback
		case reflect.DeepEqual(args[name], fallback):
			delete(args, name)
		}
	}
	return matchesObject(want.Args, args)
}
