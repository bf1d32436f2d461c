package skills

import (
	"regexp"
	"strings"
)

var (
	// pastedSpace matches a no-break space where YAML needs a plain one.
	pastedSpace = regexp.MustCompile(`(?m)^ *(?:[\w-]+:)?\x{a0}`)
	// entryPattern matches a top-level key and its value, with the indented lines that continue it.
	entryPattern = regexp.MustCompile(`(?m)^([\w-]+):[ \t]+(\S.*(?:\n+[ \t]+\S.*)*)`)
	// prosePattern matches a value that was meant as text, and that YAML takes for syntax.
	prosePattern = regexp.MustCompile("^(?s:[^\\[{\"'|>&#].*:(?:\\s|$)|[`@%*]|\\[[^\\[\\]]*\\] *[^\\s#]|\"[^\"\\\\]*\" *[^\\s#])")
)

func (s *Skill) mendSpaces(header string) string {
	if !strings.Contains(header, "\u00a0") { // far quicker than the pattern
		return header
	}
	at := pastedSpace.FindStringIndex(header)
	if at == nil {
		return header
	}
	s.warn(1+strings.Count(header[:at[0]], "\n"), "the header has no-break spaces, as text copied from a web page does; replace them with spaces")
	return strings.ReplaceAll(header, "\u00a0", " ")
}

// quoteProse mends the commonest faults in real headers, such as an unquoted ": ".
func (s *Skill) quoteProse(header string) string {
	var out strings.Builder
	done, line := 0, 1
	for _, at := range entryPattern.FindAllStringSubmatchIndex(header, -1) {
		if value := header[at[4]:at[5]]; prosePattern.MatchString(value) {
			line += strings.Count(header[done:at[4]], "\n")
			s.warn(line, "%s is not valid YAML, and was read as text; put it in quotes", header[at[2]:at[3]])
			out.WriteString(header[done:at[4]] + "'" + strings.ReplaceAll(value, "'", "''") + "'")
			done, line = at[5], line+strings.Count(value, "\n")
		}
	}
	return out.String() + header[done:]
}
