package spec

import (
	"regexp"
	"strings"
)

// pastingFaults cannot be seen, or look right, so the parser's own message does not lead to them.
var pastingFaults = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("\\A\ufeff?```"), "this is a Markdown fence; remove it, and the one at the end"},
	{regexp.MustCompile(`(?m)^[ -]*(?:[\w-]+:)?\x{a0}`), "this line has a no-break space, as text copied from a web page does; replace each with a space"},
}

// explainPasting reports the likely reason that text is not valid YAML, if it knows one.
func (d *Document) explainPasting(text string) (found bool) {
	for _, fault := range pastingFaults {
		if at := fault.pattern.FindStringIndex(text); at != nil {
			d.errorf(1+strings.Count(text[:at[0]], "\n"), "%s", fault.message)
			return true
		}
	}
	return false
}
