package plan

import (
	"slices"
	"strings"
	"unicode"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// withAccents gives a word the person's own accented letters. A small model writes those as \u escapes, and gets the digits wrong.
func (p planner) withAccents(t *tool.Tool, call Proposed) Proposed {
	const longestRequest = 2000
	if !p.makes(Accents) || len(p.whole) > longestRequest {
		return call
	}
	request := words.Token.FindAllString(p.whole, -1)
	args := decode(call.Args)
	for _, field := range given(t, args) {
		text, isText := field.Value.(string)
		if !isText || len(text) > longestRequest || p.sources.of(field) != FromModel {
			continue
		}
		mended := words.Token.ReplaceAllStringFunc(text, func(word string) string {
			if at := slices.IndexFunc(request, func(own string) bool { return differsInAccents(own, word) }); at >= 0 {
				return request[at]
			}
			return word
		})
		// Only a text that is now the person's own, whole, was a copy.
		if p.sources.texts[FromPerson].Has(words.Of(mended)) {
			field.Path.Set(args, mended)
		}
	}
	return call.amended(Accents, t, args)
}

func differsInAccents(one, other string) bool {
	plain := func(r rune) bool { return r <= unicode.MaxASCII }
	return strings.ContainsFunc(one, plain) && slices.EqualFunc([]rune(one), []rune(other), func(a, b rune) bool {
		return a == b || !plain(a) && !plain(b) && unicode.Is(unicode.Latin, a)
	})
}
