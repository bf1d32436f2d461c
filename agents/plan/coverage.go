package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/agents/tool"
)

var (
	// token is an address or file name, a word or a number.
	token = regexp.MustCompile(`[\pL\pN_+/-]+(?:[.@][\pL\pN_-]+)*[.@]\pL[\pL\pN]+|[\pL\pM\pN_]+(?:\.\d+)?`)
	// exception is the rest of a sentence that says what to leave alone. To press
	// the planner to use those names would turn the request on its head.
	exception = regexp.MustCompile(`(?i)(?:\b(?:not|never|except|keep|leave|spare|without)\b|n['’]t\b)(?:[^.;!?\n]|\.\S)*`)
)

func wordsIn(fields []tool.Field) words {
	values := make([]string, len(fields))
	for i, field := range fields {
		values[i] = textOf(field.Value)
	}
	return wordsOf(strings.Join(values, " | "))
}

// used is every value of the calls.
func (s *Session) used(calls ...Call) words {
	var fields []tool.Field
	for _, call := range calls {
		if t := s.tool(call.Tool); t != nil {
			fields = append(fields, given(t, decode(call.Args))...)
		}
	}
	return wordsIn(fields)
}

// unused lists the names, addresses and numbers of the request that no step
// uses. A model that composes text may put anything in other words, so such a
// plan is not held to this.
func (p planner) unused(d draft) []string {
	if slices.ContainsFunc(d.steps, composes) {
		return nil
	}
	return p.unusedNames(d)
}

func (p planner) unusedNames(d draft) []string {
	const mostNamed = 5
	used := p.used(slices.Concat(d.steps, p.past.proposed)...)
	// A word of a step's tool or its parameters may only point to that.
	for _, step := range d.steps {
		if t := p.tool(step.Tool); t != nil {
			used += wordsOf(" | " + strings.ReplaceAll(t.Name+" "+strings.Join(slices.Sorted(maps.Keys(t.Params.Root().Properties)), " "), "_", " ") + " " + t.Description)
		}
	}
	request := exception.ReplaceAllString(p.Request, "")
	var unused []string
	lastEnd := -1
	for _, at := range token.FindAllStringIndex(request, -1) {
		word := request[at[0]:at[1]]
		if !isName(word, request[:at[0]], request[at[1]:]) || used.has(wordsOf(word)) || converted(word, used) {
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

// quotedIn lists the values of a step that name something.
func (s *Session) quotedIn(step Call) (values []words) {
	if t := s.tool(step.Tool); t != nil {
		for _, field := range given(t, decode(step.Args)) {
			if field.Quoted && !isEmptyHolder(field.Value) {
				values = append(values, wordsOf(textOf(field.Value)))
			}
		}
	}
	return values
}

// rehashes reports a step that names only what earlier steps name.
func (s *Session) rehashes(step Call, earlier []Call) bool {
	used, named := s.used(earlier...), s.quotedIn(step)
	return len(step.Open) == 0 && len(named) > 0 && !slices.ContainsFunc(named, func(value words) bool { return !used.has(value) })
}

// doubles counts the values that the request has once, and two different tools write with.
func (p planner) doubles(d draft) (n int) {
	request := string(wordsOf(p.Request))
	writer := map[words]string{}
	for _, step := range slices.DeleteFunc(slices.Clone(d.steps), p.reads) {
		for _, value := range p.quotedIn(step) {
			if first, seen := writer[value]; !seen {
				writer[value] = step.Tool
			} else if first != step.Tool && strings.Count(request, string(value)) == 1 {
				n++
			}
		}
	}
	return n
}

func composes(step Call) bool {
	return len(step.Open) > 0 || slices.Contains(slices.Collect(maps.Values(step.Sources)), FromModel)
}

// counted follows a number that counts things or numbers a list, and so is no value.
var counted = regexp.MustCompile(`^(?:[.)]\s| (?:new |old |more )?\pL+s\b| (?:new|more)\b)`)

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
