package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"signoff/e2e/rig"
)

// stranger sends a request with no token, and a cookie if one is given.
func stranger(s *rig.Server, method, path, form, cookie string) rig.Reply {
	return s.Do(method, path, form, "Authorization", "", "Cookie", cookie, "Content-Type", "application/x-www-form-urlencoded")
}

func cookieOf(reply rig.Reply) string {
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	return cookie
}

func invitationOf(s *rig.Server, who rig.Person) string {
	return strings.TrimPrefix(rig.API[struct{ Link string }](s, "POST", "/users/"+who.ID+"/invitation", "").Link, s.URL)
}

func TestANameBelongsToOnePersonForGood(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	first := s.Add("Zoë", "member")
	rig.API[any](s, "PATCH", "/users/"+first.ID, `{"disabled":true}`)
	for name, want := range map[string]int{"Zoë": 409, " ZOE\u0308 ": 409, "Owner": 422, "web-hook": 422, "": 422, "a\u202eb": 422} {
		equal(t, name, s.Do("POST", "/api/v1/users", rig.JSON("name", name, "role", "member")).Status, want)
	}
	equal(t, "an unknown role", s.Do("POST", "/api/v1/users", rig.JSON("name", "x", "role", "root")).Status, 422)
	equal(t, "no role", s.Do("POST", "/api/v1/users", rig.JSON("name", "x")).Status, 422)
	equal(t, "a change to an unknown role", s.Do("PATCH", "/api/v1/users/"+first.ID, `{"role":"root"}`).Status, 422)
	equal(t, "disabling the owner", s.Do("PATCH", "/api/v1/users/owner", `{"disabled":true}`).Status, 403)
	equal(t, "a link for the owner", s.Do("POST", "/api/v1/users/owner/invitation", "").Status, 403)
	type person struct {
		Name, Role, Token string
		Disabled          bool
	}
	equal(t, "people", rig.Items[person](s, "/users"), []person{{Name: "owner", Role: "admin"}, {Name: "Zoë", Role: "member", Disabled: true}})
}

func TestNoSecretIsStored(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	member := s.Add("a-member", "member")
	hook := rig.API[struct{ Token string }](s, "POST", "/tokens", rig.JSON("kind", "hook", "label", "alerts")).Token
	_, code, _ := strings.Cut(invitationOf(s, member), "=")
	_, session, _ := strings.Cut(cookieOf(stranger(s, "POST", "/login", "token="+member.Token, "")), "=")
	stored := s.Read("signoff.db") + s.Read("signoff.db-wal")
	contains(t, stored, "a-member")
	lacks(t, stored, member.Token, hook, code, session)
	equal(t, "a hook token elsewhere", s.As(hook).Do("GET", "/api/v1/runs", "").Status, 403)
	equal(t, "a hook token on the sign-in page", stranger(s, "POST", "/login", "token="+hook, "").Status, 403)
	equal(t, "an invitation as a token", s.As(code).Do("GET", "/api/v1/runs", "").Status, 401)
	equal(t, "a token as an invitation", stranger(s, "POST", "/invite", "code="+hook, "").Status, 401)
}

func TestTakingAccessAwayReachesSessionsAndSockets(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	other := s.Add("other", "approver")
	for name, change := range map[string]struct {
		act  func(who rig.Person)
		want int
	}{
		"demoted": {func(who rig.Person) { rig.API[any](s, "PATCH", "/users/"+who.ID, `{"role":"viewer"}`) }, 403},
		"disabled": {func(who rig.Person) {
			rig.API[any](s, "PATCH", "/users/"+who.ID, `{"disabled":true}`)
			rig.API[any](s, "PATCH", "/users/"+who.ID, `{"disabled":false}`)
		}, 401},
		"revoked": {func(who rig.Person) {
			token := "/tokens/" + rig.Items[struct{ ID string }](who.Server, "/tokens")[0].ID
			statuses(t, other, 404, "DELETE /api/v1"+token)
			rig.API[any](who.Server, "DELETE", token, "")
		}, 401},
	} {
		who := s.Add(name, "admin")
		cookie := cookieOf(stranger(s, "POST", "/login", "token="+who.Token, ""))
		byToken, _ := who.Listen("/people")
		byCookie, _ := rig.Dial(t, websocket.DefaultDialer, s.URL, "/people", http.Header{"Cookie": {cookie}})
		byToken.Until("people-list")
		byCookie.Until("people-list")
		change.act(who)
		byToken.Until("")
		byCookie.Until("")
		equal(t, name+", by token", who.Do("GET", "/people", "").Status, change.want)
		equal(t, name+", by cookie", stranger(s, "GET", "/people", "", cookie).Status, change.want)
	}
}

func TestAnInvitationSignsInOnceAndOnlyByItsButton(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	member := s.Add("member", "member")
	replaced, link := invitationOf(s, member), invitationOf(s, member)
	equal(t, "a link that was replaced", stranger(s, "GET", replaced, "", "").Status, 401)
	for _, method := range []string{"HEAD", "GET"} {
		equal(t, "the cookie of a "+method, cookieOf(stranger(s, method, link, "", "")), "")
	}
	cookie := cookieOf(stranger(s, "POST", link, "", ""))
	contains(t, stranger(s, "GET", "/api/v1/me", "", cookie).Body, `"name":"member"`)
	equal(t, "a second use", stranger(s, "POST", link, "", "").Status, 401)

	link = invitationOf(s, member)
	rig.API[any](s, "PATCH", "/users/"+member.ID, `{"disabled":true}`)
	equal(t, "the link of someone disabled", stranger(s, "POST", link, "", "").Status, 401)
}

func TestFailedSignInsAreLimitedAndLockNobodyOut(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	member := s.Add("member", "member")
	for _, try := range []func() rig.Reply{
		func() rig.Reply { return s.As("wrong").Do("GET", "/api/v1/runs", "") },
		func() rig.Reply { return stranger(s, "POST", "/login", "token=wrong", "") },
		func() rig.Reply { return stranger(s, "GET", "/login?code=wrong", "", "") },
		func() rig.Reply { return stranger(s, "GET", "/invite?code=wrong", "", "") },
	} {
		reply := try()
		for tries := 0; reply.Status == http.StatusUnauthorized && tries < 100; tries++ {
			reply = try()
		}
		equal(t, "many failures", reply.Status, 429)
		equal(t, "Retry-After", reply.Header.Get("Retry-After"), "2")
	}
	statuses(t, member, 200, "GET /api/v1/runs")
	equal(t, "a valid token", stranger(s, "POST", "/login", "token="+url.QueryEscape(member.Token), "").Status, 303)
	equal(t, "a valid link", stranger(s, "GET", strings.TrimPrefix(s.Link, s.URL), "", "").Status, 303)
}

func TestInvitingSomeoneInTheBrowser(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	tab := s.Open("/people")
	tab.Type("[name=name]", "Policy\r")
	tab.AwaitText("[role=alert]", "choose another")
	equal(t, "what was typed", tab.Values("[name=name]"), []string{"Policy"})
	tab.Type("[name=name]", "colleague\r")
	tab.AwaitText("#people-list", "Link not yet used")
	tab.Audit()
	link := tab.Values("#secret")[0]
	tab.Go("/people/hooks").Type("[name=label]", "Alertmanager\r")
	tab.AwaitText("#token-list", "Alertmanager")
	tab.Audit()

	tab = s.Follow(link)
	tab.Audit()
	tab.Click("button.primary")
	tab.AwaitText(".account", "colleague")
	tab.Go("/?agent=ops").Type("#message", "Scale to 3\r")
	tab.AwaitText("#turns", "Waiting for an approver")
	tab.Audit()
	s.Decide(rig.Items[rig.Approval](s, "/approvals")[0], "approve")
	tab.AwaitText("#turns", "Approved by owner")

	tab.Go("/account").Type("[name=label]", "Laptop\r")
	tab.AwaitText("#token-list", "Laptop")
	tab.Await("html[data-connected]")
	tab.Audit()
	script := s.As(tab.Values("#secret")[0])
	contains(t, script.Do("GET", "/api/v1/me", "").Body, "colleague")
	rig.Eval[bool](tab, "(window.confirm = () => true, true)")
	tab.Click("#token-list button")
	tab.AwaitText("#token-list", "No tokens")
	equal(t, "the revoked token", script.Do("GET", "/api/v1/me", "").Status, 401)
}
