package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"signoff/e2e/rig"
)

// recipient collects what a channel is sent.
type recipient struct {
	address string
	down    atomic.Bool
	mu      sync.Mutex
	got     []string
}

func (in *recipient) add(message string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.got = append(in.got, message)
}

func (in *recipient) all() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return strings.Join(in.got, "\n")
}

func (in *recipient) await(t *testing.T, text string) {
	t.Helper()
	rig.Eventually(t, "a channel was told "+text, func() bool { return strings.Contains(in.all(), text) })
}

// webRecipient answers as ntfy does, which a plain webhook's sender ignores.
func webRecipient(t *testing.T) *recipient {
	in := &recipient{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if in.down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		in.add(r.URL.Path + " " + string(body))
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(server.Close)
	in.address = server.Listener.Addr().String()
	return in
}

func mailRecipient(t *testing.T) *recipient {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	equal(t, "listening", err, nil)
	t.Cleanup(func() { _ = listener.Close() })
	in := &recipient{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			talk := textproto.NewConn(conn)
			_ = talk.PrintfLine("220 ready")
			line, err := talk.ReadLine()
			for ; err == nil && line != "QUIT"; line, err = talk.ReadLine() {
				if line == "DATA" {
					_ = talk.PrintfLine("354 go on")
					body, _ := talk.ReadDotBytes()
					in.add(string(body))
				}
				_ = talk.PrintfLine("250 ok")
			}
			_ = talk.PrintfLine("221 bye")
			_ = talk.Close()
		}
	}()
	return in
}

// withFlows adds to the configuration, and gives a workflow that asks and one that fails.
func withFlows(s *rig.Server, config string, args ...any) *rig.Server {
	return withScale(s).Write("config.yaml", s.Read("config.yaml")+fmt.Sprintf(config, args...)).
		Write("workflows/resize.yaml", "input: {n: {type: integer}}\nsteps:\n  - {id: apply, tool: scale, args: {replicas: '${{ input.n }}'}}\n").
		Write("workflows/broken.yaml", "steps:\n  - {id: read, tool: read_file, args: {path: '<!channel>.md'}}\n")
}

func resize(s *rig.Server, n int) rig.Run {
	return rig.API[rig.Run](s, "POST", "/workflows/resize/runs?wait=1m", fmt.Sprintf(`{"input":{"n":%d}}`, n))
}

func failRun(s *rig.Server) rig.Run {
	return rig.API[rig.Run](s, "POST", "/workflows/broken/runs?wait=1m", "")
}

func TestNewsReachesItsChannelsAndAMailScannerChangesNothing(t *testing.T) {
	hook, ntfy, status, mail := webRecipient(t), webRecipient(t), webRecipient(t), mailRecipient(t)
	s := withFlows(rig.New(t, rig.Calls(scale(31337))), `
channels:
  status: {url: "generic+http://%s/"}
  hook: {url: "generic+http://%s/hook"}
  phone: {url: "ntfy://%s/cards?scheme=http"}
  mail: {url: "smtp://%s/?from=signoff@example.com&to=team@example.com&usestarttls=no"}
notifications: {cards: [hook, phone, mail], failures: [hook], details: true, gap: 20ms}
`, status.address, hook.address, ntfy.address, mail.address).Start()

	run := s.Ask("ops", "chat", "Scale my confidential service to 31337")
	for _, in := range []*recipient{hook, ntfy, mail} {
		in.await(t, s.URL+"/runs/"+run.ID)
		contains(t, in.all(), "scale waits for approval in ops, started by owner")
		equal(t, "a private thread's text was sent", regexp.MustCompile(`confidential|[ :]31337\b`).MatchString(strings.ReplaceAll(in.all(), s.URL, "")), false)
	}
	contains(t, ntfy.all(), "/cards ")

	before := s.Do("GET", "/api/v1/runs/"+run.ID, "").Body
	for _, link := range regexp.MustCompile(regexp.QuoteMeta(s.URL)+`(\S+)`).FindAllStringSubmatch(mail.all(), -1) {
		s.Do("HEAD", link[1], "")
		s.Do("HEAD", link[1], "", "Authorization", "")
		equal(t, "a stranger's GET", s.Do("GET", link[1], "", "Authorization", "").Status, 401)
		equal(t, "a signed-in GET", s.Do("GET", link[1], "").Status, 200)
	}
	equal(t, "the run", s.Do("GET", "/api/v1/runs/"+run.ID, "").Body, before)
	equal(t, "calls", scaleCalls(s), "")

	hook.await(t, failRun(s).ID)
	contains(t, hook.all(), "A run of broken failed", "‹!channel›")
	equal(t, "failures on the phone", strings.Contains(ntfy.all(), "failed"), false)
	equal(t, "a channel that is not listed", status.all(), "")
}

func TestNewsOutlastsAnOutageAndAKillButNotItsCard(t *testing.T) {
	hook := webRecipient(t)
	hook.down.Store(true)
	const config = "channels: {team: {url: 'generic+http://%s/'}}\nnotifications: {cards: [team], gap: 200ms}\n"
	s := withFlows(rig.New(t, says("")), config, hook.address).Start()
	decided, open := resize(s, 1), resize(s, 2)
	rig.Eventually(t, "the settings show the failure", func() bool {
		page := s.Do("GET", "/settings", "").Body
		return strings.Contains(page, "answered 503") && strings.Contains(page, "2 notifications will be tried again")
	})
	s.Decide(decided.Approvals[0], "approve")
	s.Kill()
	hook.down.Store(false)
	s.Start()
	hook.await(t, open.ID)
	equal(t, "messages", hook.all(), "/ Signoff: scale waits for approval in resize, started by owner\n"+s.URL+"/runs/"+open.ID)
	rig.Eventually(t, "the failure is gone", func() bool { return !strings.Contains(s.Do("GET", "/settings", "").Body, "answered 503") })
}

func TestANotificationToAnUnknownChannelIsAProblem(t *testing.T) {
	s := rig.New(t, says("")).Write("config.yaml", "notifications: {cards: [team]}\nretention: {days: 0}\n")
	contains(t, refusedToStart(t, s, "check"), `config.yaml:1: there is no channel "team"`, "config.yaml:2: days")
}

func TestABrowserIsToldOnceWhateverItsTabs(t *testing.T) {
	s := withFlows(rig.New(t, rig.Calls(scale(9))), "").Start()
	resize(s, 1)
	// A headless browser shows no notification, so each tab notes those that it makes.
	const recorder = `window.Notification = class {
		static permission = "granted"; static async requestPermission() { return "granted" }
		constructor(title, {tag}) { localStorage.setItem("shown " + Math.random(), title + " " + tag) }
	}, true`
	const shown = `Object.keys(localStorage).filter(k => k.startsWith("shown ")).map(k => localStorage[k]).sort()`
	first, second := s.Open("/runs"), s.Open("/notifications")
	rig.Eval[bool](first, recorder)
	rig.Eval[bool](second, recorder)
	second.Click("#news-switch button")
	second.AwaitText("#news-switch", "They are on")
	second.Audit()

	card, failed := resize(s, 2).Approvals[0], failRun(s)
	second.Until(shown + ".length >= 2")
	second.AwaitCount("a.news", 3)
	equal(t, "shown", rig.Eval[[]string](second, shown), []string{
		"A run of broken failed news-" + failed.ID, "scale waits for approval in resize, started by owner news-" + card.ID,
	})

	private := s.Ask("ops", "chat", "Scale to 9").Approvals[0]
	for role, sees := range map[string]bool{"member": false, "approver": true} {
		socket, _ := s.Add("a-"+role, role).Listen("/notifications")
		equal(t, "a "+role+" is told of another's thread", strings.Contains(socket.Until(card.ID), private.ID), sees)
	}
}
