package views

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count words a number of things: "1 step", "2,000 steps".
func Count(n int, thing string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, thing, "")
}

func span(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60), " 0 min")
	}
}

func between(start, end time.Time) string {
	if start.IsZero() || end.IsZero() {
		return ""
	}
	return span(end.Sub(start))
}

// Capital starts a text with a capital, as the engine's messages do not. A file's or a tool's name keeps its case.
func Capital(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word[0] < 'a' || word[0] > 'z' || strings.ContainsAny(strings.TrimSuffix(word, "."), "./_") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// excerpt keeps a page light however long a text is. left counts the bytes not shown.
func excerpt(text string, longest int) (shown string, left int) {
	if len(text) <= longest {
		return text, 0
	}
	return strings.ToValidUTF8(text[:longest], ""), len(text) - longest
}

func size(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }

// CountUpTo writes a number, and one above most as most with a plus sign.
func CountUpTo(count, most int) string {
	if count > most {
		return fmt.Sprint(most, "+")
	}
	return fmt.Sprint(count)
}
