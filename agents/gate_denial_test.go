package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"signoff/agents/audit"
	"signoff/agents/policy"
	"signoff/agents/tool"
)

func TestOnlyARuleIsAuditedAsADenial(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.toolNamed("write").Prepare = func(context.Context, json.RawMessage) (tool.Prepared, error) {
			return tool.Prepared{}, errors.New("denied by policy: the remote bucket's own")
		}
	})
	w.rule(policy.Rule{Tool: "remove", When: "1 in (args.ids ?? [])", Action: policy.Deny})
	entries := audit.Of(w.chat("write a, remove grace", calls(`write {"name":"a"}`, `remove {"name":"grace"}`)))
	w.equal(len(entries), 1)
	w.wantIn(entries[0].Rule, "policy rule 1 (remove")
}
