package views

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

var anyObject, _ = tool.NewSchema(&jsonschema.Schema{Type: "object"}) // an object without rules resolves

// FormOf returns the schema of what a person may type into a card.
func FormOf(engine *agents.Engine, card *agents.Approval) *tool.Schema {
	return cmp.Or(card.Form, ParamsOf(engine, card.Call.Tool))
}

// ParamsOf returns a tool's parameters, or no rules at all if the tool is gone.
func ParamsOf(engine *agents.Engine, name string) *tool.Schema {
	if t := engine.Tool(name); t != nil {
		return t.Params
	}
	return anyObject
}

func paramsOf(ctx context.Context, name string) *tool.Schema {
	return ParamsOf(SiteOf(ctx).Engine, name)
}

func givenFields(ctx context.Context, name string, args json.RawMessage) (given []tool.Field) {
	for _, field := range paramsOf(ctx, name).Fields(decoded(args)) {
		if field.Value != nil && len(field.Path) > 0 {
			given = append(given, field)
		}
	}
	return given
}

var sourceWords = map[plan.Source]string{
	plan.FromPerson:     "given",
	plan.FromSelection:  "selected",
	plan.FromAttachment: "from an attachment",
	plan.FromResult:     "from a result",
	plan.FromSchema:     "from the tool",
	plan.FromWorkflow:   "from the workflow",
	plan.FromModel:      "model's own",
}

var verdictWords = map[agents.Verdict]string{
	agents.Approve: "Approved", agents.Reject: "Rejected", agents.Skip: "Skipped", agents.Edit: "Edited", agents.Answer: "Answered",
	agents.Retry: "Retried", agents.Done: "Marked as done", agents.Fail: "Marked as failed",
}

// closing says how a card that takes no more answers ended.
func closing(card *agents.Approval) string {
	if card.Status != agents.CardDecided {
		return fmt.Sprintf("%s: %s", Capital(string(card.Status)), card.Closure)
	}
	words := verdictWords[card.Verdict] + " by " + card.DecidedBy
	if card.Verdict == card.Kind.Consent() {
		words = verdictWords[card.Verdict] + " by " + card.Approvers()
	}
	if card.Note != "" {
		words += ": “" + card.Note + "”"
	}
	return words
}

// CardKey names a card as it was shown, in a form that decides several.
func CardKey(card *agents.Approval) string { return card.ID + ":" + card.Digest }

// approvable lists the cards of steps whose values are all shown, and that the reader may approve.
func approvable(ctx context.Context, steps []*agents.Step) (cards []*agents.Approval) {
	for _, step := range steps {
		if card := step.Undecided(); card != nil && mayApprove(ctx, card) {
			cards = append(cards, card)
		}
	}
	return cards
}

// RunURL is the page of a run.
func RunURL(id string) string { return "/runs/" + id }

// ThreadURL is the chat page of a thread.
func ThreadURL(id string) string { return "/?thread=" + id }
