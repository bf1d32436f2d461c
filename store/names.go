package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The names under which Signoff itself acts.
const (
	// Owner is the person whom the owner's token signs in.
	Owner = "owner"
	// Webhook is who calls with a hook-only token.
	Webhook = "webhook"
)

const longestName = 64

var ownNames = []string{Owner, Webhook, "schedule", "policy", "signoff"}

// CleanName returns a person's name as it is stored, or says why nobody can have it.
func CleanName(typed string) (string, error) {
	name := strings.Join(strings.Fields(norm.NFKC.String(typed)), " ")
	has := func(tables ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, tables...) })
	}
	switch {
	case utf8.RuneCountInString(name) > longestName:
		return "", fmt.Errorf("a name may have %d characters: shorten it", longestName)
	case strings.ContainsFunc(name, unfitForName):
		return "", errors.New("a name may hold only letters, digits, spaces and . _ - + @ ': remove the rest")
	case skeleton(name) == "":
		return "", errors.New("a name needs a letter or a digit: type one")
	case slices.Contains(ownNames, skeleton(name)):
		return "", fmt.Errorf("%q is like a name that Signoff itself acts under: choose another", name)
	case has(unicode.Latin) && has(unicode.Cyrillic, unicode.Greek):
		return "", errors.New("a name that mixes Latin with Cyrillic or Greek letters can pass for another: use one alphabet")
	}
	return name, nil
}

func unfitForName(r rune) bool {
	invisible := unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
	return invisible || !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune(" ._-+@'’", r)
}

// nameKey is the same for names that differ only in letter case.
func nameKey(name string) string { return norm.NFKC.String(cases.Fold().String(strings.ToUpper(name))) }

// skeleton is a name without its case, accents and punctuation.
func skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit) {
			return r
		}
		return -1
	}, norm.NFD.String(nameKey(name)))
}
