package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// exception is the rest of a sentence that says what to leave alone. To press
// the planner to use those names would turn the request on its head.
var exception = regexp.MustCompile(`(?i)(?:\b(?:not|never|except|keep|leave|spare|without)\b|n['’]t\b)(?:[^.;!?\n]|\.\S)*`)

func wordsIn(fields []tool.Field) words.Text {
	values := make([]string, len(fields))
	for i, field := range fields {
		values[i] = textOf(field.Value)
	}
	return words.Of(strings.Join(values, " | "))
}

// used is every value of the calls.
func (s *Session) used(calls ...Call) words.Text {
	var fields []tool.Field
	for _, call := range calls {
		if t := s.tool(call.Tool); t != nil {
			fields = append(fields, given(t, decode(call.Args))...)
		}
	}
	return wordsIn(fields)
}

// unused lists the words of one kind that the request has and no step uses. A model that
// composes text may put anything in other words, so such a plan is not held to this.
func (p planner) unused(steps []Call, kind func(word, before, after string) bool) []string {
	if slices.ContainsFunc(steps, composes) {
		return nil
	}
	return p.unusedWords(steps, kind)
}

func (p planner) unusedWords(steps []Call, kind func(word, before, after string) bool) (unused []string) {
	const mostNamed, longestRequest = 5, 20_000
	if len(p.Request) > longestRequest || !words.IsEnglish(p.whole) { // exceptions are known in English only
		return nil
	}
	used := p.used(slices.Concat(steps, p.past.proposed)...)
	// A word of a step's tool or its parameters may only point to that.
	for _, call := range steps {
		if t := p.tool(call.Tool); t != nil {
			names := t.Name + " " + strings.Join(slices.Sorted(maps.Keys(t.Params.Root().Properties)), " ")
			used += words.Of(" | " + strings.ReplaceAll(names, "_", " ") + " " + t.Description)
		}
	}
	request := exception.ReplaceAllString(p.Request, "")
	lastEnd := -1
	for _, at := range words.Token.FindAllStringIndex(request, -1) {
		word := request[at[0]:at[1]]
		if !kind(word, request[:at[0]], request[at[1]:]) || used.Has(words.Of(word)) || converted(word, used) {
			continue
		}
		if lastEnd >= 0 && request[lastEnd:at[0]] == " " && len(unused[len(unused)-1]) < 80 {
			unused[len(unused)-1] += " " + word
		} else if unused = append(unused, word); len(unused) > mostNamed {
			return unused[:mostNamed]
		}
		lastEnd = at[1]
	}
	return unused
}

func composes(call Call) bool {
	return len(call.Open) > 0 || slices.Contains(slices.Collect(maps.Values(call.Sources)), FromModel)
}

// counted follows a number that counts things or numbers a list, and so is no value.
var counted = regexp.MustCompile(`^(?:[.)]\s| (?:new |old |more )?\pL+s\b| (?:new|more)\b)`)

// isName reports an address, a file name, a number or a word with a capital letter.
func isName(word, before, after string) bool {
	if len(word) == 1 && counted.MatchString(after) {
		return false
	}
	if strings.ContainsAny(word, ".@0123456789") {
		return true
	}
	before = strings.TrimRight(before, " \t-*\"“")
	opensSentence := before == "" || strings.ContainsAny(before[len(before)-1:], ".!?\n)")
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && len(word) > size && !opensSentence
}
