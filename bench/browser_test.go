package bench

import (
	"context"
	"strings"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// From asking Chromium for a page to the page being loaded and live. The history has 100,000 runs and
// as many customers, and its newest thread has 2,000 messages.
func BenchmarkBrowserOpen(b *testing.B) {
	s := history(b, 100_000).Start()
	tab := s.Open("/people")
	for _, page := range []struct{ name, path, selector, want string }{
		{"thread", "/?thread=" + newestThread(s), "main", "Finished."},
		{"grid", "/customers", "#customer-count", "100"},
	} {
		b.Run(page.name, func(b *testing.B) {
			repeat(b, 7, func() { tab.Go(page.path) })
			expect(b, strings.Contains(tab.Text(page.selector), page.want), "the page lacks %q", page.want)
		})
	}
}

// From each key going down to the next frame being drawn, while a reply of over 2,000 tokens grows.
func BenchmarkBrowserTyping(b *testing.B) {
	const head, typed = 2000, "The quick brown fox jumps over the lazy dog, and then it jumps over the dog once more."
	s := rig.New(b, func(llm.Request) llmtest.Turn {
		return llmtest.Turn{Chunks: numberedTokens(5 * head), Pause: func(_ context.Context, chunk int) {
			if chunk > head {
				time.Sleep(tokenGap)
			}
		}}
	}).Start()
	tab := s.Open("/")
	tab.Type("#message", "Go on\r")
	tab.AwaitText(".stream", "w2001")
	rig.Eval[bool](tab, `window.delays = [], addEventListener("keydown", key =>
		requestAnimationFrame(() => setTimeout(() => delays.push(Math.round((performance.now() - key.timeStamp) * 1e6))))), true`)
	for b.Loop() {
		tab.Type("#message", "")
		for _, key := range typed {
			tab.Press(string(key))
			time.Sleep(30 * time.Millisecond)
		}
		expect(b, tab.Values("#message")[0] == typed && rig.Eval[bool](tab, `!!document.querySelector(".stream")`), "the text was lost, or the reply is over")
	}
	reportSpread(b, rig.Eval[[]time.Duration](tab, "delays"))
}
