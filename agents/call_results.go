package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/tool"
)

const (
	// ReadResultTool pages and searches the results that a model was shown only a part of.
	// Every agent has it, since it reaches nothing but the agent's own earlier results.
	ReadResultTool = "read_result"

	resultPage     = 2000
	longestLine    = 400
	resultsOfTurns = 20
)

type resultQuery struct {
	Search string `json:"search,omitempty" jsonschema:"Text to find"`
	Line   int    `json:"line,omitempty" jsonschema:"The first line to read"`
	ID     string `json:"id,omitempty" jsonschema:"Which result, if not the last"`
}

func (e *Engine) readResultTool() *tool.Tool {
	return tool.Func(ReadResultTool, "Search or read a result that was too long to show.", e.readResult, tool.ReadOnly(),
		tool.WithSentence(func(q resultQuery) string {
			if q.Search != "" {
				return fmt.Sprintf("Search a long result for %q", q.Search)
			}
			return fmt.Sprintf("Read a long result from line %d", max(q.Line, 1))
		}))
}

func (r *Run) callID(s *Step) string { return "c" + digest(r.ID, s.ID)[:8] }

func (e *Engine) readResult(ctx context.Context, q resultQuery) (string, error) {
	output, err := e.longResult(ctx, tool.CallOf(ctx).RunID, q.ID)
	if err != nil {
		return "", err
	}
	lines, search := linesOf(output), strings.ToLower(q.Search)
	var page strings.Builder
	for number := max(q.Line, 1); number <= len(lines); number++ {
		if line := lines[number-1]; strings.Contains(strings.ToLower(line), search) {
			if page.Len()+len(line) > resultPage {
				return fmt.Sprintf("%s[There is more from line %d of %d.]", &page, number, len(lines)), nil
			}
			fmt.Fprintf(&page, "%d: %s\n", number, line)
		}
	}
	if page.Len() == 0 {
		return fmt.Sprintf("Nothing found in the result's %d lines.", len(lines)), nil
	}
	return page.String(), nil
}

// longResult finds a result by its call's id, or else the latest one that may have been shortened.
func (e *Engine) longResult(ctx context.Context, runID, callID string) (json.RawMessage, error) {
	// The step before may be staged and not yet stored.
	if err := e.withJournal(ctx, runID, func(j *journal) error { return j.flush() }); err != nil {
		return nil, err
	}
	own, err := e.replay(ctx, runID)
	if err != nil {
		return nil, err
	}
	find := func(r *Run) json.RawMessage {
		for _, s := range slices.Backward(r.Steps) {
			if r.callID(s) == callID || callID == "" && s.Call.Tool != ReadResultTool && len(s.Output) > shortestExcerpt {
				return s.Output
			}
		}
		return nil
	}
	if output := find(own); output != nil {
		return output, nil
	}
	rows, err := e.db.ThreadRuns(ctx, own.ThreadID, max(own.Turn-resultsOfTurns, 1), own.Turn)
	for _, row := range slices.Backward(rows) {
		earlier, err := e.replayRow(ctx, row)
		if err != nil {
			return nil, err
		}
		if output := find(earlier); output != nil {
			return output, nil
		}
	}
	return nil, errors.Join(err, errors.New("there is no such result in the last turns: leave id out, or call the tool again"))
}

// linesOf gives each record of a JSON result a line, and a command's output its own lines. Long lines are wrapped.
func linesOf(output json.RawMessage) (lines []string) {
	var add func(label string, value json.RawMessage)
	add = func(label string, value json.RawMessage) {
		var list []json.RawMessage
		var object map[string]json.RawMessage
		switch {
		case len(value) > longestLine && json.Unmarshal(value, &list) == nil:
			for _, item := range list {
				add(label, item)
			}
		case len(value) > longestLine && bytes.HasPrefix(value, []byte("{")) && json.Unmarshal(value, &object) == nil:
			for _, name := range slices.Sorted(maps.Keys(object)) {
				add(name+": ", object[name])
			}
		default:
			for line := range strings.SplitSeq(label+tool.Text(value), "\n") {
				for len(line) > longestLine {
					part := prefix(line, longestLine)
					if space := strings.LastIndexByte(part, ' '); space > longestLine/2 {
						part = part[:space+1]
					}
					lines, line = append(lines, part), line[len(part):]
				}
				lines = append(lines, line)
			}
		}
	}
	add("", output)
	return lines
}
