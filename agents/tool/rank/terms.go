package rank

import (
	"iter"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// fillers say nothing of a topic, yet in a small set one may look rare.
const fillers = " a about an and any are as at be but by can could do does for from how i if in into is it its me my of on or " +
	"our please s should so t than that the their them then there these this to us was we what when which will with would you your "

// stemmer remembers each word's term, which is empty for a filler.
type stemmer map[string]string

func (s stemmer) terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		emit := func(word string) bool {
			term := s.term(word)
			return term == "" || yield(term)
		}
		for word := range strings.FieldsFuncSeq(norm.NFKC.String(text[:min(len(text), maxText)]), separates) {
			if !split(word, emit) {
				return
			}
		}
	}
}

func (s stemmer) term(word string) string {
	term, known := s[word]
	if !known {
		if lower := strings.ToLower(word); !strings.Contains(fillers, " "+lower+" ") {
			env := snowballstem.NewEnv(lower)
			english.Stem(env)
			term = env.Current()
		}
		s[word] = term
	}
	return term
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

// unspaced reports a script that is written without spaces between words.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// split emits a word and its parts, so that "GitHub" matches "github" and
// "getIssue" matches "issue". Each character of an unspaced script is a part,
// and so is each pair of them.
func split(word string, emit func(string) bool) bool {
	start, before := 0, rune(0)
	for i, r := range word {
		if i > 0 && (unspaced(r) || unspaced(before) || unicode.IsUpper(r) && unicode.IsLower(before)) {
			if !emit(word[start:i]) || unspaced(r) && unspaced(before) && !emit(word[start:i]+string(r)) {
				return false
			}
			start = i
		}
		before = r
	}
	return emit(word[start:]) && (start == 0 || strings.ContainsFunc(word, unspaced) || emit(word))
}
