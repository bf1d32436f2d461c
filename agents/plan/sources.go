package plan

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"signoff/agents/tool"
)

// words is a text in one letter case with a mark around each word, so that a
// whole-word match is one substring search.
type words string

const wordEdge = '\x00'

func wordsOf(text string) words {
	runes := []rune(norm.NFC.String(cases.Fold().String(strings.Join(strings.Fields(text), " "))))
	var out strings.Builder
	inWord := false
	for i, r := range runes {
		decimalPoint := r == '.' && i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1])
		if partOfWord := decimalPoint || isWordRune(r); partOfWord != inWord {
			out.WriteRune(wordEdge)
			inWord = partOfWord
		}
		switch r {
		case '’':
			r = '\''
		case wordEdge:
			r = unicode.ReplacementChar
		}
		out.WriteRune(r)
	}
	if inWord {
		out.WriteRune(wordEdge)
	}
	return words(out.String())
}

// isWordRune is false for scripts written without spaces, where a word may begin anywhere.
func isWordRune(r rune) bool {
	if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return false
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (w words) has(phrase words) bool {
	return phrase != "" && strings.Contains(string(w), string(phrase))
}

// sources is a session's evidence, ready to search.
type sources map[Source]words

func sourcesOf(evidence []Evidence) sources {
	const between = "\n" // wordsOf leaves none, so no match spans two texts
	texts := map[Source][]string{}
	for _, e := range evidence {
		texts[e.Source] = append(texts[e.Source], string(wordsOf(e.Text)))
		if e.Source == FromResult && strings.Contains(e.Text, `\`) {
			for _, text := range stringsIn(e.Text) {
				texts[e.Source] = append(texts[e.Source], string(wordsOf(text)))
			}
		}
	}
	all := sources{}
	for source, list := range texts {
		all[source] = words(strings.Join(list, between))
	}
	return all
}

// stringsIn lists the strings of a JSON text without their escapes.
func stringsIn(text string) []string {
	var found []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if value, ok := token.(string); ok {
			found = append(found, value)
		}
	}
}

var zeroFraction = regexp.MustCompile(`\.0+$`)

func textOf(value any) string {
	if number, ok := value.(json.Number); ok {
		return zeroFraction.ReplaceAllString(number.String(), "")
	}
	return tool.Text(encode(value))
}

func (s sources) of(field tool.Field) Source {
	if _, ok := field.Value.(bool); ok {
		return FromSchema
	}
	phrase := wordsOf(textOf(field.Value))
	for _, source := range []Source{FromPerson, FromSelection, FromResult} {
		if s[source].has(phrase) {
			return source
		}
	}
	value := encode(field.Value)
	same := func(other any) bool { return bytes.Equal(value, encode(other)) }
	schema := field.Schema
	if slices.ContainsFunc(schema.Enum, same) || schema.Const != nil && same(*schema.Const) || schema.Default != nil && same(schema.Default) {
		return FromSchema
	}
	return FromModel
}

func (s sources) anywhere(phrase words) bool {
	return s[FromPerson].has(phrase) || s[FromSelection].has(phrase) || s[FromResult].has(phrase)
}

// resembles reports that the person wrote a word of the value, which is then
// more likely miscopied than made up.
func (s sources) resembles(value any) bool {
	return slices.ContainsFunc(strings.Fields(textOf(value)), func(word string) bool { return s[FromPerson].has(wordsOf(word)) })
}
