package incidents

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	longestTitle = 200
	longestName  = 100
	longestText  = 4000
)

// clip keeps at most longest characters, and drops those that hide or reorder text.
func clip(text string, longest int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, text))
	if utf8.RuneCountInString(text) > longest {
		return string([]rune(text)[:longest-1]) + "…"
	}
	return text
}

// line is clip for a text that must stay on one line.
func line(text string, longest int) string {
	return clip(strings.Join(strings.Fields(text), " "), longest)
}

// fits refuses what a person typed, where clip would lose some of it.
func fits(field, text string, longest int) error {
	if count := utf8.RuneCountInString(text); count > longest {
		return invalid("%s may have %d characters, and has %d: shorten it", field, longest, count)
	}
	return nil
}

// isWebLink reports whether a sender's address may be a link on a page.
func isWebLink(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil
}

func sortedKeys(pairs map[string]string) []string { return slices.Sorted(maps.Keys(pairs)) }

func joinPairs(pairs map[string]string) string {
	var parts []string
	for _, name := range sortedKeys(pairs) {
		parts = append(parts, name+"="+pairs[name])
	}
	return strings.Join(parts, ", ")
}

// report is what a model is told of an incident. It is short whatever was sent.
func (r reader) report(i Incident) (string, error) {
	const mostAlerts, longestLine, longestReport = 5, 400, 2400
	alerts, err := r.alerts(i.ID, mostAlerts)
	lines := []string{i.Title}
	if i.Description != "" {
		lines = append(lines, i.Description)
	}
	for _, a := range alerts {
		lines = append(lines, line("Alert "+a.Status+": "+joinPairs(a.Labels), longestLine))
		for _, name := range sortedKeys(a.Annotations) {
			if note := line(name+": "+a.Annotations[name], longestLine); !slices.Contains(lines, note) {
				lines = append(lines, note)
			}
		}
	}
	text := clip(strings.Join(lines, "\n"), longestReport)
	if i.Alerts > len(alerts) {
		text += fmt.Sprintf("\n%d alerts in all.", i.Alerts)
	}
	return text, err
}
