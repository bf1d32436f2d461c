package views

import (
	"context"
	"encoding/json"
	"slices"

	"signoff/agents"
	"signoff/store"
)

// Pages ask these to choose their controls, and handlers to refuse requests, so the two agree.

// Reader limits a list of runs or cards to those that the reader may see. It is nil for an admin.
func (s *Site) Reader() *store.Reader {
	if s.Role.Includes(store.Admin) {
		return nil
	}
	return &store.Reader{Name: s.User, WithCards: s.Role.Includes(store.Approver)}
}

// MayDecide reports whether the reader may give a verdict on a card that they can see.
// A member may answer or stop their own run's calls, and never release one.
func (s *Site) MayDecide(card *agents.Approval, verdict agents.Verdict) bool {
	harmless := verdict == agents.Answer || verdict == agents.Reject || verdict == agents.Skip
	return s.Role.Includes(store.Approver) || harmless && s.Role.Includes(store.Member) && card.Asker.Owner == s.User
}

// MayChange reports whether the reader may cancel a run, or act on it in another way than by a card.
func (s *Site) MayChange(run store.Run) bool {
	return s.Role.Includes(store.Admin) || s.Role.Includes(store.Member) && run.Owner == s.User
}

// MayReadExchanges reports whether the reader may see what passed between a run and
// its model. In a thread that quotes the rest of the thread, so not even an admin may.
func (s *Site) MayReadExchanges(run store.Run) bool { return !run.Private || run.Owner == s.User }

// Events is a run's journal, without the data that the reader may not see.
func (s *Site) Events(run *agents.Run) []agents.Event {
	if s.MayReadExchanges(run.Run) {
		return run.Events
	}
	events := slices.Clone(run.Events)
	for i, event := range events {
		if event.Type == agents.RunStarted || event.Type == agents.ModelAsked || event.Type == agents.ModelReplied {
			events[i].Data = json.RawMessage("{}")
		}
	}
	return events
}

func mayDecide(ctx context.Context, card *agents.Approval, verdict agents.Verdict) bool {
	return SiteOf(ctx).MayDecide(card, verdict)
}

func mayApprove(ctx context.Context, card *agents.Approval) bool {
	return card.Kind == agents.KindCall && mayDecide(ctx, card, agents.Approve) && card.RefusesVote(SiteOf(ctx).User) == nil
}

// Grants limits a list of grants to those that the reader may see: a member's are those of their own threads.
func (s *Site) Grants() store.GrantFilter {
	if s.Role.Includes(store.Approver) {
		return store.GrantFilter{}
	}
	return store.GrantFilter{ThreadOwner: s.User}
}
