package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/sheet"
)

// WriteJSONLines writes each entry as one line.
func WriteJSONLines(to io.Writer, entries iter.Seq2[Entry, error]) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	for entry, err := range entries {
		if err == nil {
			err = encoder.Encode(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var heading = []string{
	"id", "at", "run_id", "step", "asked_by", "origin", "agent", "request", "tool", "sentence", "rule",
	"proposed", "shown", "decisions", "ran_at", "attempts", "args", "status", "output", "error", "pruned",
}

// WriteCSV writes each entry as one row, in which no cell is a live formula.
func WriteCSV(to io.Writer, entries iter.Seq2[Entry, error]) error {
	out, err := sheet.NewWriter(to, heading)
	if err != nil {
		return err
	}
	for entry, err := range entries {
		if err == nil {
			err = out.Write(entry.cells())
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func (e Entry) cells() []string {
	var shown, decisions []string
	for i, card := range e.Cards {
		parts := fmt.Sprintf("card %d (%s, %s, digest %s): %s\n%s\n%s%s", i+1, card.Kind, card.Status, card.Digest, card.Sentence, card.Args, card.Question, card.Preview)
		shown = append(shown, strings.TrimSpace(parts))
		for _, d := range card.Decisions {
			decision := fmt.Sprintf("card %d: %s by %s at %s", i+1, d.Verdict, d.By, d.At.Format(time.RFC3339))
			if d.Note != "" {
				decision += " " + strconv.Quote(d.Note) // quoted, so that no note passes for another decision
			}
			decisions = append(decisions, decision)
		}
	}
	ranAt := ""
	if len(e.Attempts) > 0 {
		ranAt = e.Attempts[0].At.Format(time.RFC3339)
	}
	return []string{
		e.ID, e.At.Format(time.RFC3339), e.RunID, e.Step, e.AskedBy, e.Origin, e.Agent, e.Request, e.Tool, e.Sentence, e.Rule,
		tool.Text(e.Proposed), strings.Join(shown, "\n"), strings.Join(decisions, "\n"), ranAt, strconv.Itoa(len(e.Attempts)),
		tool.Text(e.Args), string(e.Status), tool.Text(e.Output), e.Error, strconv.FormatBool(e.Pruned),
	}
}
