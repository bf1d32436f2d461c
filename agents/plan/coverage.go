package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mention matches what a request names: an address or file name, a number, or
// a run of capitalised words.
var mention = regexp.MustCompile(`[\pL\pN_+/-]+(?:[.@][\pL\pN_-]+)*[.@]\pL[\pL\pN]+|[\pL\pN_]+(?:\.\d+)?`)

// usedWords is every value of the calls, with those that were left out.
func usedWords(calls []Call) words {
	var values []string
	var walk func(any)
	walk = func(value any) {
		switch v := value.(type) {
		case map[string]any:
			for _, item := range v {
				walk(item)
			}
		case []any:
			for _, item := range v {
				walk(item)
			}
		default:
			values = append(values, textOf(v))
		}
	}
	for _, call := range calls {
		walk(decode(call.Args))
	}
	return wordsOf(strings.Join(values, " | "))
}

// unused lists what the request names and no step uses. Text that a model
// composes may put anything in other words, so such a plan is not held to this.
func (p planner) unused(d draft) []string {
	const mostNamed = 5
	if slices.ContainsFunc(d.steps, composes) {
		return nil
	}
	used := usedWords(slices.Concat(d.steps, p.past.proposed))
	var unused []string
	lastEnd := -1
	for _, at := range mention.FindAllStringIndex(p.Request, -1) {
		word := p.Request[at[0]:at[1]]
		if !isName(word, p.Request[:at[0]]) || used.has(wordsOf(word)) {
			continue
		}
		if lastEnd >= 0 && p.Request[lastEnd:at[0]] == " " {
			unused[len(unused)-1] += " " + word
		} else if unused = append(unused, word); len(unused) > mostNamed {
			return unused[:mostNamed]
		}
		lastEnd = at[1]
	}
	return unused
}

func composes(step Call) bool {
	return len(step.Open) > 0 || slices.Contains(slices.Collect(maps.Values(step.Sources)), FromModel)
}

func isName(word, before string) bool {
	if strings.ContainsAny(word, ".@0123456789") {
		return true
	}
	before = strings.TrimRight(before, " \t-*")
	opensSentence := before == "" || strings.ContainsAny(before[len(before)-1:], ".!?\n")
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && len(word) > size && !opensSentence
}
