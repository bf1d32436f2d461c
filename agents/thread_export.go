package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"signoff/agents/llm"
	"signoff/store"
)

const (
	exportFormat  = "signoff-thread"
	exportVersion = 1
	// maxImportedMessages is far above a real thread, and keeps an import to one short write.
	maxImportedMessages = 50_000
)

// Export is a thread as a file. It holds what was said, called and returned, and
// nothing that could run or be approved.
type Export struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Title    string          `json:"title"`
	Agent    string          `json:"agent"`
	Input    json.RawMessage `json:"input,omitempty"`
	Mode     string          `json:"mode,omitempty"`
	Messages []Message       `json:"messages"`
	Files    []File          `json:"files,omitempty"`
}

// ExportThread returns a thread, with what its open run has done so far.
func (e *Engine) ExportThread(ctx context.Context, id string) (*Export, error) {
	thread, err := e.Thread(ctx, id)
	if err != nil {
		return nil, err
	}
	open, openErr := e.db.OpenRun(ctx, id)
	rows, err := e.db.TurnMessages(ctx, id, 1, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	out := &Export{Format: exportFormat, Version: exportVersion, Title: thread.Title, Agent: thread.Agent, Input: thread.Input, Mode: thread.Mode, Messages: []Message{}}
	for _, row := range rows {
		m, err := readMessage(row)
		if err != nil {
			return nil, err
		}
		// The open run may end meanwhile, so its part comes from its journal alone.
		if openErr != nil || row.RunID != open.ID || m.Role == llm.User && !m.Note {
			out.Messages = append(out.Messages, m)
		}
	}
	if openErr == nil {
		run, err := e.load(ctx, open)
		if err != nil {
			return nil, err
		}
		out.Messages = append(out.Messages, run.transcript()...)
	}
	files, err := e.db.Attachments(ctx, id)
	for _, file := range files {
		text, err := e.Attachment(ctx, id, file.Name)
		if err != nil {
			return nil, err
		}
		out.Files = append(out.Files, File{Name: file.Name, Text: text})
	}
	return out, err
}

// ImportThread makes a new thread of an export. Nothing runs until someone writes
// in it. If its agent does not exist here, the thread gets DefaultAgent.
func (e *Engine) ImportThread(ctx context.Context, owner string, in *Export) (store.Thread, error) {
	rows, err := in.rows()
	if err != nil {
		return store.Thread{}, Refuse(ErrInvalid, "this thread cannot be imported: %v", err)
	}
	thread, err := e.draftThread(owner, in.Agent, in.Input)
	if _, unknown := e.Agent(in.Agent); unknown != nil {
		thread, err = e.draftThread(owner, DefaultAgent, nil)
	}
	if err != nil {
		return thread, err
	}
	thread.Title, thread.UpdatedAt = cmp.Or(headline(in.Title, maxTitle), "Imported thread"), time.Now()
	if in.Mode == ModeChat || in.Mode == ModePlan {
		thread.Mode = in.Mode
	}
	defer e.Publish(TopicThreads)
	return thread, e.db.Write(ctx, func(tx *store.Tx) error {
		errs := []error{tx.InsertThread(thread), tx.AppendMessages(thread.ID, rows)}
		for _, file := range in.Files {
			errs = append(errs, tx.InsertAttachment(thread.ID, file.Name, file.Text))
		}
		return errors.Join(errs...)
	})
}

func (in *Export) rows() ([]store.Message, error) {
	switch {
	case in.Format != exportFormat:
		return nil, fmt.Errorf("its format is %q, not %q: choose a file that Signoff exported", in.Format, exportFormat)
	case in.Version != exportVersion:
		return nil, fmt.Errorf("its version is %d, and this Signoff reads version %d", in.Version, exportVersion)
	case len(in.Messages) > maxImportedMessages:
		return nil, fmt.Errorf("it has %d messages, and the limit is %d", len(in.Messages), maxImportedMessages)
	}
	files := fileNames{}
	for _, file := range in.Files {
		if files.claim(file.Name) != file.Name {
			return nil, fmt.Errorf("the file name %q is not plain, or is used twice", file.Name)
		}
		if err := file.check(); err != nil {
			return nil, err
		}
	}
	var rows []store.Message
	var unanswered []llm.Call
	turn := 0
	for i, m := range in.Messages {
		if m.Role == llm.User && !m.Note {
			turn++
		}
		var err error
		if unanswered, err = checkImported(m, turn, unanswered, files); err != nil {
			return nil, fmt.Errorf("message %d %w", i+1, err)
		}
		row, err := messageRows([]Message{m}, turn, "")
		if err != nil {
			return nil, err
		}
		rows = append(rows, row...)
	}
	if len(unanswered) > 0 {
		return nil, fmt.Errorf("the last call to %s has no result", unanswered[0].Name)
	}
	return rows, nil
}

// checkImported holds a message to what a model server accepts, and returns the calls that still lack a result.
func checkImported(m Message, turn int, unanswered []llm.Call, files fileNames) ([]llm.Call, error) {
	for _, name := range append([]string{m.Spill}, m.Files...) {
		if name != "" && !files[name] {
			return nil, fmt.Errorf("names the file %q, which is not in files", name)
		}
	}
	answers := slices.IndexFunc(unanswered, func(call llm.Call) bool { return call.ID == m.CallID })
	switch {
	case m.Role != llm.User && m.Role != llm.Assistant && m.Role != llm.Result:
		return nil, fmt.Errorf("has the role %q; the roles are user, assistant and tool", m.Role)
	case turn == 0:
		return nil, errors.New("comes before the first user message")
	case m.Role != llm.Assistant && len(m.Calls) > 0:
		return nil, errors.New("has calls, and is not the assistant's")
	case slices.Contains(m.Files, ""):
		return nil, errors.New("names a file without a name")
	case m.Role == llm.Result && answers < 0:
		return nil, errors.New("is the result of no call")
	case m.Role == llm.Result:
		return slices.Delete(unanswered, answers, answers+1), nil
	case len(unanswered) > 0:
		return nil, fmt.Errorf("comes before the result of the call to %s", unanswered[0].Name)
	case slices.ContainsFunc(m.Calls, func(call llm.Call) bool { return call.ID == "" || len(call.Args) == 0 || call.Args[0] != '{' }):
		return nil, errors.New("has a call without an id, or whose args are not an object")
	}
	return slices.Clone(m.Calls), nil
}
