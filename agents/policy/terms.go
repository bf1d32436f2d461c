package policy

import (
	"cmp"
	"time"
)

// Terms are what a rule that asks demands of the answer. The zero Terms take any one approver, at any time.
type Terms struct {
	// Approvers is how many different people must approve.
	Approvers int `json:"approvers,omitempty"`
	// Expires is how long a card stays open.
	Expires time.Duration `json:"expires,omitempty"`
	// NoSelfApproval bars whoever asked for the call, or edited it.
	NoSelfApproval bool `json:"no_self_approval,omitempty"`
}

// Quorum is how many approvals release a call.
func (t Terms) Quorum() int { return max(t.Approvers, 1) }

// And gives the stricter of each term.
func (t Terms) And(other Terms) Terms {
	return Terms{
		Approvers: max(t.Approvers, other.Approvers), NoSelfApproval: t.NoSelfApproval || other.NoSelfApproval,
		Expires: min(cmp.Or(t.Expires, other.Expires), cmp.Or(other.Expires, t.Expires)),
	}
}

// Satisfy reports whether an approval given under t is good under other too.
func (t Terms) Satisfy(other Terms) bool {
	return t.Quorum() >= other.Quorum() && (t.NoSelfApproval || !other.NoSelfApproval)
}
