package files

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"signoff/agents/tool"
)

const (
	// maxCompared bounds each side of a diff, counted from the first change.
	maxCompared  = 512 << 10
	maxDiffSize  = 128 << 10
	contextLines = 3
)

func (c change) preview() tool.Preview {
	name := c.before.name
	from, to := "a/"+name, "b/"+name
	p := tool.Preview{Sentence: "Change " + name}
	_, whole := c.args.(writeArgs)
	_, appends := c.args.(appendArgs)
	switch {
	case c.remove:
		p.Sentence, to = "Delete "+name, "/dev/null"
	case c.source != "" && c.before.info == nil:
		p.Sentence, from = "Copy "+c.source+" to "+name, "/dev/null"
	case c.source != "":
		p.Sentence = "Overwrite " + name + " with a copy of " + c.source
	case c.before.info == nil:
		p.Sentence, from = "Create "+name, "/dev/null"
	case whole:
		p.Sentence = "Overwrite " + name
	case appends:
		p.Sentence = "Append to " + name
	}
	var notes []string
	before, after := c.before.content, c.after
	if c.before.notText != nil {
		before = ""
		notes = append(notes, fmt.Sprintf("Its present %d bytes will be lost. They are binary or too many to show.", c.before.info.Size()))
	}
	switch {
	case mustBeText(name, after) == nil:
	case c.source != "":
		after = ""
		notes = append(notes, fmt.Sprintf("The %d bytes to copy are binary and cannot be shown.", len(c.after)))
	case c.mode != nil:
		after = ""
		notes = append(notes, fmt.Sprintf("It gets back its %d bytes, which are binary and cannot be shown.", len(c.after)))
	}
	var cut bool
	if p.Diff, cut = diff(from, to, before, after); cut {
		notes = append(notes, fmt.Sprintf("The diff is cut short: the change is too large to show whole. The file goes from %d to %d bytes.",
			len(c.before.content), len(c.after)))
	}
	if p.Diff == "" && notes == nil {
		notes = []string{"No line changes."}
	}
	p.Text = strings.Join(notes, "\n")
	return p
}

// diff compares only the stretch that differs, so a small edit to a huge file
// is cheap and shown whole.
func diff(from, to, before, after string) (unified string, cut bool) {
	head := sharedHead(before, after)
	skippedLines := strings.Count(before[:head], "\n")
	before, after = before[head:], after[head:]
	tail := sharedTail(before, after)
	before, after = before[:len(before)-tail], after[:len(after)-tail]

	cut = max(len(before), len(after)) > maxCompared
	before, after = clip(before, maxCompared), clip(after, maxCompared)
	edits := []udiff.Edit{{End: len(before), New: after}}
	if (before == "") == (after == "") { // otherwise there is nothing to compare
		edits = udiff.Lines(before, after)
	}
	hunks, err := udiff.ToUnifiedDiff(from, to, before, edits, contextLines)
	if err != nil {
		return "", true
	}
	if cut && len(hunks.Hunks) > 1 {
		hunks.Hunks = hunks.Hunks[:len(hunks.Hunks)-1] // it may show the cut, not a change
	}
	for _, hunk := range hunks.Hunks {
		hunk.FromLine += skippedLines
		hunk.ToLine += skippedLines
	}
	unified = hunks.String()
	return clip(unified, maxDiffSize), cut || len(unified) > maxDiffSize
}

// sharedHead is the length of the equal first lines, less those kept as context.
func sharedHead(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for range contextLines + 1 {
		if n = strings.LastIndexByte(a[:n], '\n'); n < 0 {
			return 0
		}
	}
	return n + 1
}

// sharedTail is the length of the equal last lines, less those kept as context.
// It keeps twice as many, since the head's context may be counted among them.
func sharedTail(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n - lengthOfLines(a[len(a)-n:], 2*contextLines+1)
}

// clip cuts at the end of a line, unless that would lose over half of the limit.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end > limit/2 {
		return text[:end+1]
	}
	return strings.ToValidUTF8(text[:limit], "") + "\n"
}
