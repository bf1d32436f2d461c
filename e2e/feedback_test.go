package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// until holds a scripted reply before one of its chunks.
func until(gate <-chan struct{}, before int) func(context.Context, int) {
	return func(ctx context.Context, chunk int) {
		if chunk == before {
			select {
			case <-gate:
			case <-ctx.Done():
			}
		}
	}
}

// tabTo presses Tab until such an element has the focus, which must show at each stop.
func tabTo(t *testing.T, tab *rig.Tab, selector string) {
	t.Helper()
	for range 60 {
		tab.Press("\t")
		equal(t, "a stop whose focus does not show", rig.Eval[string](tab, `(e => e === document.body || e.id === "message" ||
			getComputedStyle(e.closest(".file, .segments label") ?? e).outlineStyle !== "none" ? "" : e.outerHTML)(document.activeElement)`), "")
		if rig.Eval[bool](tab, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
	}
	t.Fatalf("Tab never reached %s", selector)
}

func TestAChatWorksByKeyboardAndIsSpokenOnce(t *testing.T) {
	gate := make(chan struct{})
	s := withScale(rig.New(t, llmtest.Sequence(
		llmtest.Turn{Calls: []llm.Call{scale(3)}},
		llmtest.Turn{Chunks: append(slices.Repeat([]string{"la "}, 40), "done"), Pause: until(gate, 40)},
		llmtest.Turn{Text: "Never", Pause: until(nil, 0)},
	))).Start()
	tab := s.Open("/?agent=ops")
	rig.Eval[bool](tab, `window.heard = [], new MutationObserver(changes => {
		for (const {target} of changes) {
			const region = (target.closest ? target : target.parentElement)?.closest("[role=status], [role=alert], [role=log], [aria-live]");
			if (region && region.id !== "toasts") heard.push(region.textContent);
		}
	}).observe(document.body, {subtree: true, childList: true, characterData: true}), true`)
	tab.Type("#message", "Scale to 3\r")
	tab.AwaitText("#spoken", "Waiting for a decision")
	tabTo(t, tab, "[value=approve]")
	tab.Press("\r")
	tab.AwaitText(".stream", "la la la")
	tab.Until(`document.activeElement.matches(".step-line")`)
	close(gate)
	tab.AwaitText("#spoken", "done")
	heard := rig.Eval[[]string](tab, "heard")
	equal(t, "announcements", len(heard), 2)
	contains(t, heard[0], "scale")

	tab.Click(".step summary")
	tab.AwaitText(".step", "Exit code")
	tab.Audit(rig.View{Scheme: "light", Width: 1440})

	tabTo(t, tab, "[action='/chat/retry'] button")
	tab.Press("\r")
	tab.Await("#stop")
	tab.Until(`document.activeElement.id === "message"`)
	tabTo(t, tab, ".stop")
	tab.Press("\r")
	tab.AwaitText("#spoken", "Stopped")
	tab.Until(`document.activeElement.id === "message"`)

	tabTo(t, tab, ".menu summary")
	tab.Press("\r\t" + kb.Escape)
	tab.Until(`document.activeElement.matches(".menu:not([open]) summary")`)
	tab.Press("\r")
	tabTo(t, tab, ".request summary")
	tab.AwaitCount(".menu[open]", 0)
}

func TestLongWorkShowsProgress(t *testing.T) {
	s := rig.New(t, llmtest.Sequence(llmtest.Turn{Text: "Never", Pause: until(nil, 0)})).Start()
	tab := s.Open("/customers")
	tab.Type("#message", "Add Di Fox\r")
	tab.AwaitText(".working", "The planner is drafting")
	tab.Until(`parseInt(document.querySelector(".working [role=timer]").textContent) > 0`)
	contains(t, s.Do("GET", "/runs/"+rig.Items[rig.Run](s, "/runs")[0].ID, "").Body, "The planner is drafting", "So far")

	rig.Eval[bool](tab, `(send => (window.fetch = (...args) => new Promise(go => window.release = go).then(() => send(...args)), true))(fetch)`)
	tab.Upload("#csv", "customers.csv", customersCSV)
	tab.AwaitText(".toast.busy", "Importing")
	rig.Eval[bool](tab, "release(), true")
	tab.AwaitText(".toast", "Imported 4")
	tab.AwaitCount(".toast.busy", 0)
}
