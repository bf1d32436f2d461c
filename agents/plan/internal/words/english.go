package words

import (
	"regexp"
	"strings"
	"unicode"
)

// englishWord matches common words that the other languages in Latin letters seldom have.
var englishWord = regexp.MustCompile(`(?i)(?:^|\s)(?:the|and|with|from|what|which|who|how|where|that|this|please|my|it|does|` +
	`add|read|write|show|find|tell|delete|remove|calculate|give|copy|save|move|select)[,?!:]?(?:\s|$)`)

// quotation may be in any language.
var quotation = regexp.MustCompile(`"[^"]*"|[„“«][^“”»]*[“”»]`)

// IsEnglish errs towards no. Rules that go by English words apply only where it holds.
func IsEnglish(text string) bool {
	text = quotation.ReplaceAllString(text, " ")
	otherScript := func(r rune) bool { return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Greek) }
	return englishWord.MatchString(text) && !strings.ContainsFunc(text, otherScript)
}
