package rig

import (
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// View is a colour scheme and a window's width.
type View struct {
	Scheme string
	Width  int64
}

// Audit checks the page with axe-core, and that it does not scroll sideways.
// Unless given other views, it looks dark and narrow, and then light and wide.
func (tab *Tab) Audit(views ...View) {
	tab.t.Helper()
	axe, err := os.ReadFile(filepath.Join(Root(), "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		tab.t.Fatalf("%v; make test installs axe-core", err)
	}
	Eval[bool](tab, string(axe)+";true")
	if views == nil {
		views = []View{{"dark", 390}, {"light", 1440}}
	}
	for _, view := range views {
		_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.Scheme}},
		})
		must(tab.t, err)
		tab.Do(chromedp.EmulateViewport(view.Width, 900))
		found := Eval[[]string](tab, `axe.run({preload: false}).then(r => r.violations.flatMap(v => v.nodes.map(n => v.id + ": " + n.html.slice(0, 200)))
			.concat([...document.querySelectorAll("html, main, .scroll")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.tagName + " scrolls sideways")))`)
		for _, violation := range found {
			tab.t.Errorf("%s, %s at %d px: %s", Eval[string](tab, "location.pathname"), view.Scheme, view.Width, violation)
		}
	}
}
