package e2e

import (
	"testing"

	"signoff/e2e/rig"
)

func TestAnIdleSocketHasAHeartbeat(t *testing.T) {
	socket, _ := rig.New(t, says("")).Start().Listen("/runs")
	socket.AwaitHeartbeat()
}

func TestAPageNoticesASilentSocketAndHeals(t *testing.T) {
	s := withFlows(rig.New(t, says("")), "").Start()
	tab := s.Open("/runs")
	// The page's next socket hears nothing and never closes, and its long waits are cut short.
	rig.Eval[bool](tab, `(() => {
		const real = { WebSocket, setTimeout };
		window.restore = () => Object.assign(window, real) && true;
		window.WebSocket = class { close() {} };
		window.setTimeout = (run, ms) => real.setTimeout.call(window, run, ms > 20000 ? 50 : ms);
		import(new URL("live.js", document.querySelector("script[type=module]").src)).then((live) => live.connect());
		return true;
	})()`)
	tab.AwaitText("body", "The connection to Signoff is lost")
	resize(s, 4)
	rig.Eval[bool](tab, "restore()")
	tab.AwaitText("main", "resize: n 4")
	tab.Until(`!document.body.textContent.includes("is lost")`)
}
