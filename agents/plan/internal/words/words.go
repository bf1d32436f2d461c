// Package words finds a value in a text by whole words, in any script.
package words

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Text is in one letter case, with a mark around each word, so that a whole-word match is one substring search.
type Text string

const edge = '\x00'

// Token matches an address or file name, a word or a number.
var Token = regexp.MustCompile(`[\pL\pN_+/-]+(?:[.@][\pL\pN_-]+)*[.@]\pL[\pL\pN]+|[\pL\pM\pN_]+(?:\.\d+)?`)

// Of prepares a text for searching, or for being searched for. The result has no line break.
func Of(text string) Text {
	runes := []rune(norm.NFC.String(cases.Fold().String(strings.Join(strings.Fields(text), " "))))
	var out strings.Builder
	inWord := false
	for i, r := range runes {
		partOfWord := isWordRune(r) || isDecimalPoint(runes, i)
		switch {
		case partOfWord != inWord:
			out.WriteRune(edge)
		case inWord && isHangul(r) != isHangul(runes[i-1]): // a Korean particle after a foreign name
			out.WriteString(string(edge) + string(edge))
		}
		inWord = partOfWord
		switch r {
		case '’':
			r = '\''
		case edge:
			r = unicode.ReplacementChar
		}
		out.WriteRune(r)
	}
	if inWord {
		out.WriteRune(edge)
	}
	return Text(out.String())
}

// Has reports whether the text holds the phrase as whole words.
func (t Text) Has(phrase Text) bool {
	return phrase != "" && strings.Contains(string(t), string(phrase))
}

// Count is how often the text holds the phrase.
func (t Text) Count(phrase Text) int { return strings.Count(string(t), string(phrase)) }

// Without is the text with a break wherever it had the phrase.
func (t Text) Without(phrase Text) Text {
	return Text(strings.ReplaceAll(string(t), string(phrase), "\n"))
}

// pieces has the words at its odd places, and what stands between them at the even ones.
func (t Text) pieces() []string { return strings.Split(string(t), string(edge)) }

func isDecimalPoint(runes []rune, i int) bool {
	return runes[i] == '.' && i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1])
}

func isHangul(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Hangul, r) }

// unspaced are the scripts in which a word may begin anywhere.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isWordRune(r rune) bool {
	if r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unspaced...)) {
		return false
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
