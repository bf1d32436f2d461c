// Package spec reads definitions from YAML into plain data: agent files, and
// the strict reader that the configuration shares with them.
package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is something wrong at a place in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Warning marks a problem that does not keep the file from being used.
	Warning bool `json:"warning"`
}

// String gives FILE:LINE: message. A problem with the whole file is on line 1.
func (p Problem) String() string {
	severity := ""
	if p.Warning {
		severity = "warning: "
	}
	return fmt.Sprintf("%s:%d: %s%s", p.File, max(p.Line, 1), severity, p.Message)
}

// Problems is the error of a file that cannot be used.
type Problems []Problem

// Error gives one problem a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err is nil if all the problems are warnings, and otherwise ps.
func (ps Problems) Err() error {
	if slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning }) {
		return ps
	}
	return nil
}

// Suggest words the remedy for a name that is not among the known ones: the
// nearest if it looks like a slip, or else the list.
func Suggest(name string, known []string) string {
	const mostListed = 30
	nearest, least := "", min(len(name)/3+2, 4)
	for _, candidate := range known {
		if len(name) > len(candidate)+least {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(known) == 0:
		return "none is declared"
	case len(known) > mostListed:
		known = append(known[:mostListed:mostListed], "…")
	}
	return "choose from " + strings.Join(known, ", ")
}
