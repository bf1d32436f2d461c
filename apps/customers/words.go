package customers

import (
	"fmt"
	"slices"
	"strings"
)

// The most that a sentence names, and that a card or a model is shown.
const (
	mostInSentence = 5
	mostShown      = 20
)

func nonEmpty(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.TrimSpace(text) == "" })
}

func shorten(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

func namesOf(list []Customer) []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return names
}

// joinAnd writes "A, B and C", or "A, B and 7 more" past most.
func joinAnd(items []string, most int) string {
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, shorten(item))
	}
	if len(items) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(items)-most))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " and " + shown[last]
	}
	return strings.Join(shown, "")
}

// people names customers in a sentence.
func people(list []Customer) string { return joinAnd(namesOf(list), mostInSentence) }
