// Package written finds the tool calls that a model has spelled out in a text.
package written

import (
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
)

// Call stands at text[Start:End]. A malformed one has no Args.
type Call struct {
	llm.Call
	Start, End int
	// Untyped reports a syntax in which every value is text, so that only the tool's schema can tell its type.
	Untyped bool
	// Native reports a model's own call syntax, outside any code span.
	Native bool
}

// Find lists every call in a text, in one pass.
func Find(text string) (found []Call) {
	for at := 0; ; {
		skip := strings.IndexAny(text[at:], "{<")
		if skip < 0 {
			markNative(text, found)
			return found
		}
		read := jsonAt
		if text[at+skip] == '<' {
			read = tagsAt
		}
		calls, end := read(text, at+skip)
		found, at = append(found, calls...), end
	}
}

const (
	openers = "<tool_call>|<\\|python_tag\\|>|\\[TOOL_CALLS\\]"
	closers = "</tool_call>|<\\|eom_id\\|>"
)

var (
	opensCall = regexp.MustCompile(`(?:` + openers + `)[\s\[]*$`)
	// wrapping is what stands around and between calls, and says nothing.
	wrapping = regexp.MustCompile("^(?:[\\s,;.\\[\\]]|```\\w*|" + openers + "|" + closers + ")*$")
	// onlyCommas joins the calls of one list.
	onlyCommas = regexp.MustCompile(`^[\s,;]*$`)
)

func markNative(text string, calls []Call) {
	const longestOpener = 64
	at, ticks, native := 0, 0, false
	for i, call := range calls {
		if call.Start >= at { // else it is in the same object as the last
			gap := text[at:call.Start]
			ticks += strings.Count(gap, "`")
			opened := opensCall.MatchString(gap[max(len(gap)-longestOpener, 0):])
			native = call.Untyped || opened || native && onlyCommas.MatchString(gap)
			at = call.End
		}
		calls[i].Native = native && ticks%2 == 0
	}
}

// Meant lists the calls that a reply makes, and not those that it only shows. A call is made
// if it is Native, or if nothing but other calls follows it.
func Meant(text string) (meant []Call) {
	calls := Find(text)
	tail, end := len(calls), len(text)
	for tail > 0 && wrapping.MatchString(text[min(calls[tail-1].End, end):end]) {
		tail--
		end = calls[tail].Start
	}
	for i, call := range calls {
		if i >= tail || call.Native {
			meant = append(meant, call)
		}
	}
	return meant
}

const cutMark = "\x00"

// emptyWrapping is what is left of the lists, fences and tags around calls that were cut out.
var emptyWrapping = regexp.MustCompile("(?:(?:```\\w*|" + openers + "|\\[)\\s*)*\x00(?:[\\s,;]*\x00)*(?:\\s*(?:\\]|" + closers + "|```(?:\\n|$)))*")

// noCalls is a model's way of saying that no tool fits.
var noCalls = regexp.MustCompile(`^\s*(?:<tool_call>\s*(?:\[\s*\])?\s*(?:</tool_call>)?|\[\s*\]\s*$)`)

// Without returns the text less the given calls.
func Without(text string, calls []Call) string {
	if len(calls) == 0 {
		return strings.TrimSpace(noCalls.ReplaceAllString(text, ""))
	}
	var out strings.Builder
	at := 0
	for _, call := range slices.SortedFunc(slices.Values(calls), func(a, b Call) int { return a.Start - b.Start }) {
		if call.Start >= at {
			out.WriteString(text[at:call.Start] + cutMark)
			at = call.End
		}
	}
	return strings.TrimSpace(emptyWrapping.ReplaceAllString(out.String()+text[at:], ""))
}
