package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/store"
)

// maxKeptResult is how much of a result a thread keeps. The run has all of it.
const maxKeptResult = 256 << 10

// Message is one entry of a thread: what a model is sent, and what an export holds.
type Message struct {
	llm.Message
	// Files names the attachments that came with a person's message.
	Files []string `json:"files,omitempty"`
	// Spill names the attachment that also holds a very long Text, so that tools can search it.
	Spill string `json:"spill,omitempty"`
	// Screen is what the person had selected when they wrote.
	Screen string `json:"screen,omitempty"`
	// Skill is the skill that the message called with /name, and Instructions what it said then.
	Skill        string `json:"skill,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Note marks a person's message that came with a decision, and so starts no turn.
	Note bool `json:"note,omitempty"`
	// Status is the step's, on a result.
	Status Status `json:"status,omitempty"`
	// Partial marks a reply that was stopped or cut off.
	Partial bool `json:"partial,omitempty"`

	// undone tells a model of the steps that were taken back. It is worked out for each request, and never stored.
	undone string
}

// transcript is the run as a model should know it. Every call in it has a
// truthful result, so it is well-formed however the run ends.
func (r *Run) transcript() (messages []Message) {
	// A server wants back the thinking of the reply with which a proposal began. That of held calls went with their reads.
	replies := map[int]*llm.Reply{}
	for _, exchange := range slices.Backward(r.Exchanges) {
		if exchange.Error == "" && (exchange.Role == plan.Assistant || exchange.Role == plan.Planner) {
			replies[exchange.Stage] = &exchange.Reply
		}
	}
	for stage, proposal := range r.Proposals {
		said := Message{Message: llm.Message{Role: llm.Assistant, Text: proposal.Text}}
		if reply := replies[stage]; reply != nil && (proposal.reads == nil || proposal.reads.held == nil) {
			said.Thinking, said.Echo = reply.Thinking, reply.Echo
		}
		var results, notes []Message
		for _, s := range proposal.Steps {
			if !s.Settled() && s.Status != Unknown {
				continue
			}
			call := llm.Call{ID: r.callID(s), Name: cmp.Or(s.Call.Tool, "unreadable"), Args: s.Proposed, Echo: s.Call.Echo}
			if len(call.Args) == 0 || call.Args[0] != '{' {
				call.Args = json.RawMessage("{}")
			}
			said.Calls = append(said.Calls, call)
			results = append(results, Message{Message: llm.Message{Role: llm.Result, Text: s.report(), CallID: call.ID, Tool: call.Name}, Status: s.Status})
			if s.note() != "" {
				notes = append(notes, Message{Message: llm.Message{Role: llm.User, Text: s.note()}, Note: true})
			}
		}
		if len(results) > 0 {
			messages = slices.Concat(messages, []Message{said}, results, notes)
		}
	}
	if text, whole := r.Reply(); r.Ended() && text != "" {
		said := Message{Message: llm.Message{Role: llm.Assistant, Text: text}, Partial: !whole}
		if last := lastOf(r.Exchanges); last != nil && len(last.Reply.Calls) == 0 && strings.TrimSpace(last.Reply.Text) == text {
			said.Thinking, said.Echo = last.Reply.Thinking, last.Reply.Echo
		}
		messages = append(messages, said)
	}
	return messages
}

// report tells a model what became of its call.
func (s *Step) report() string {
	output, _ := shorten(tool.Text(s.Output), maxKeptResult, "")
	var outcome string
	switch {
	case s.attempts > 0 && (s.Status == Rejected || s.Status == Skipped) && !s.ReadOnly:
		outcome = "Outcome unknown: the call was interrupted, and the user chose not to repeat it."
	case s.Status == Rejected:
		return "Not run: the user rejected this call."
	case s.Status == Skipped:
		return cmp.Or(s.Error, "Not run: the user skipped this call.")
	case s.Status == Unknown:
		outcome = "Outcome unknown: " + s.Error
	case s.Status == Failed:
		outcome = "Failed: " + s.Error + "\n" + output
	case s.Outcome != nil && s.Outcome.Verdict == Done:
		outcome = "The call was interrupted, and the user confirmed that it had its effect."
	default:
		outcome = cmp.Or(output, "Done, with an empty result.")
	}
	if s.Edited {
		return fmt.Sprintf("The user changed the arguments to %s.\n%s", s.Call.Args, outcome)
	}
	return outcome
}

func messageRows(messages []Message, turn int, runID string) ([]store.Message, error) {
	rows := make([]store.Message, len(messages))
	for i, m := range messages {
		rows[i] = store.Message{Turn: turn, RunID: runID, Role: string(m.Role), Text: m.Text}
		m.Text = ""
		detail, err := tool.Encode(m)
		if err != nil {
			return nil, err
		}
		rows[i].Detail = detail
	}
	return rows, nil
}

func readMessage(row store.Message) (m Message, err error) {
	if err := json.Unmarshal(row.Detail, &m); err != nil {
		return m, fmt.Errorf("read message %d: %w", row.Seq, err)
	}
	m.Text = row.Text
	return m, nil
}
