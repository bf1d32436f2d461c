package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Inflected finds names in a text that declines them, or joins particles to them.
type Inflected struct {
	pieces []string
	// starts has the places of the words that begin with each letter.
	starts map[rune][]int
}

// Inflections indexes a text.
func Inflections(text Text) *Inflected {
	index := &Inflected{pieces: text.pieces(), starts: map[rune][]int{}}
	for at := 1; at < len(index.pieces); at += 2 {
		for _, first := range firstLetters(index.pieces[at]) {
			index.starts[first] = append(index.starts[first], at)
		}
	}
	return index
}

// firstLetters lists the letters with which the name in a word may begin.
func firstLetters(word string) []rune {
	const mostPrefixed = 3
	letters := []rune(word)
	if len(letters) == 0 || !takesPrefixes(letters[0]) {
		return letters[:min(len(letters), 1)]
	}
	return slices.Compact(slices.Sorted(slices.Values(letters[:min(len(letters), mostPrefixed+1)])))
}

// Has reports whether the text holds a short name, with each of its words in some form.
func (x *Inflected) Has(name Text) bool {
	const longest, mostTried = 200, 2000
	if len(name) > longest {
		return false
	}
	pieces := name.pieces()
	last := len(pieces) - 1
	if last < 2 || pieces[0] != "" || pieces[last] != "" {
		return false
	}
	pieces = pieces[1:last]
	starts := x.starts[[]rune(pieces[0])[0]]
	return slices.ContainsFunc(starts[max(len(starts)-mostTried, 0):], func(at int) bool {
		return slices.EqualFunc(x.pieces[at:min(at+len(pieces), len(x.pieces))], pieces, isFormOf)
	})
}

// Resembles reports whether a word of the text begins as a word of the name does.
// The name may then be in a form that Has does not know.
func (x *Inflected) Resembles(name Text) bool {
	const stem, mostTried = 3, 2000
	for at, word := range name.pieces() {
		letters := []rune(word)
		if at%2 == 0 {
			continue
		}
		starts := x.starts[letters[0]]
		if slices.ContainsFunc(starts[max(len(starts)-mostTried, 0):], func(at int) bool {
			other := x.pieces[at]
			return other == word || len(letters) > stem && len(other) > stem && strings.HasPrefix(other, string(letters[:stem]))
		}) {
			return true
		}
	}
	return false
}

var (
	koreanParticles = regexp.MustCompile(`^(?:님|씨|은|는|이|가|을|를|의|에|서|게|한테|께|와|과|도|만|으?로|부터|까지|랑|하고|보다|처럼|나|라는|라고)+$`)
	// plainEnding follows a whole name: the Germanic genitive, and Hungarian and Slavic cases.
	// No single vowel is one, since that would take Daniela for Daniel.
	plainEnding    = regexp.MustCompile(`^(?:s|es|ns|b[ae]n|b[óő]l|n[ae]k|v[ae]l|[rt][óő]l|h[oeö]z|n[áé]l|owi|ovi|iem|ie)$`)
	finnishEnding  = regexp.MustCompile(`^(?:n|ss[aä]|st[aä]|ll[aäe]|lt[aä]|ksi|t[aä]|[aeiouyäö]n|seen)$`)
	cyrillicEnding = regexp.MustCompile(`^(?:[аяуюеыиії]|[оеы]м|[ое][йю]|ого|ому|ую|ові)$`)
	// weakGrade is how a Finnish stem softens before an ending: Helsinki, Helsingissä.
	weakGrade = strings.NewReplacer("kk", "k", "pp", "p", "tt", "t", "nk", "ng", "nt", "nn", "lt", "ll", "rt", "rr", "ht", "hd", "k", "", "t", "d", "p", "v")
)

// finnishStems lists what a name may become before a Finnish case ending.
func finnishStems(name []rune) []string {
	whole, at := string(name), max(len(name)-3, 1)
	if stem, ok := strings.CutSuffix(whole, "nen"); ok {
		return []string{stem + "se"}
	}
	last := string(name[len(name)-1])
	if !strings.Contains("aeiouyäö", last) {
		return []string{whole + "i"}
	}
	weak := string(name[:at]) + weakGrade.Replace(string(name[at:]))
	stems := []string{whole, weak}
	switch last {
	case "e":
		stems = append(stems, whole+"e") // Tampere, Tampereella
	case "i":
		stems = append(stems, strings.TrimSuffix(weak, "i")+"e") // Lahti, Lahdessa
	}
	return stems
}

// isFormOf errs towards no: a name that is taken for another is worse than a question.
func isFormOf(word, name string) bool {
	if word == name {
		return true
	}
	form, base := []rune(word), []rune(name)
	if len(base) < 2 || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
		return false
	}
	same := 0
	for same < min(len(form), len(base)) && form[same] == base[same] {
		same++
	}
	changed, ending := len(base)-same, string(form[same:])
	switch {
	case isHangul(base[0]):
		return changed == 0 && koreanParticles.MatchString(ending)
	case takesPrefixes(base[0]):
		return len(base) > 2 && len(form)-len(base) <= 3 && strings.HasSuffix(word, name)
	case same < 3:
		return false
	case unicode.Is(unicode.Cyrillic, base[0]):
		return (changed == 0 || changed == 1 && strings.ContainsRune("аяйьоеы", base[same])) && cyrillicEnding.MatchString(ending)
	case unicode.Is(unicode.Greek, base[0]):
		return changed <= 2 && len(form)-same <= 2
	case !unicode.Is(unicode.Latin, base[0]):
		return changed <= 1
	case changed == 0 && plainEnding.MatchString(ending), changed == 1 && base[same] == 'a' && ending == "ie" && base[same-1] == 'w':
		return true
	}
	return slices.ContainsFunc(finnishStems(base), func(stem string) bool {
		rest, ok := strings.CutPrefix(word, stem)
		return ok && finnishEnding.MatchString(rest)
	})
}

func takesPrefixes(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew)
}
