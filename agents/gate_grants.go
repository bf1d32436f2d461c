package agents

import (
	"context"
	"errors"
	"time"

	"signoff/agents/policy"
	"signoff/store"
)

// TopicGrants is published when a grant is given or revoked.
const TopicGrants = "grants"

// Grants lists the tools that people have allowed for the rest of a thread.
func (e *Engine) Grants(ctx context.Context, filter store.GrantFilter, page store.Page) (store.List[store.Grant], error) {
	return e.db.Grants(ctx, filter, page)
}

// Revoke makes a grant's tool ask again, from its next call on.
func (e *Engine) Revoke(ctx context.Context, grantID string) error {
	defer e.Publish(TopicGrants)
	return missing(e.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteGrant(grantID) }), "grant", grantID)
}

// applyGrant lets a call through if its thread has a grant. A rule of the operator's always comes first.
func (e *Engine) applyGrant(ctx context.Context, c caller, r *ruling) {
	if r.grantable = r.Action == policy.Ask && !r.Ruled && c.ThreadID != ""; !r.grantable {
		return
	}
	switch grant, err := e.db.GrantFor(ctx, c.ThreadID, r.tool.Name, toolDigest(r.tool)); {
	case err == nil:
		r.Action, r.Reason = policy.Allow, "allowed for the rest of this thread by "+grant.By
	case !errors.Is(err, store.ErrNotFound):
		r.grantable = false // in doubt, ask
	}
}

func (r *Run) grant(card *Approval, by string) func(*store.Tx) error {
	grant := store.Grant{ID: store.NewID(), ThreadID: r.ThreadID, Tool: card.Call.Tool, Digest: card.Grantable, By: by, CreatedAt: time.Now()}
	return func(tx *store.Tx) error { return tx.SaveGrant(grant) }
}
