package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"signoff/e2e/rig"
)

// directory gives users and their groups to Zitadel's OpenID provider, which does all of the protocol.
type directory struct {
	*storage.Storage
	groups sync.Map
	// inIDToken puts the groups in the ID token. Otherwise only the userinfo endpoint has them.
	inIDToken bool
}

func (*directory) ExampleClientID() string { return "unused" }

func (d *directory) GetUserByID(id string) *storage.User {
	return d.GetUserByUsername(strings.TrimPrefix(id, "id-"))
}

func (*directory) GetUserByUsername(name string) *storage.User {
	return &storage.User{ID: "id-" + name, Username: name, Password: "password", Email: name + "@example.com"}
}

func (d *directory) addGroups(info *oidc.UserInfo) {
	groups, _ := d.groups.Load(strings.TrimPrefix(info.Subject, "id-"))
	info.AppendClaims("realm", map[string]any{"groups": groups})
}

func (d *directory) SetUserinfoFromRequest(ctx context.Context, info *oidc.UserInfo, request op.IDTokenRequest, scopes []string) error {
	if d.inIDToken {
		scopes = request.GetScopes()
		defer d.addGroups(info)
	}
	return d.Storage.SetUserinfoFromRequest(ctx, info, request, scopes)
}

func (d *directory) SetUserinfoFromToken(ctx context.Context, info *oidc.UserInfo, tokenID, subject, origin string) error {
	if !d.inIDToken {
		defer d.addGroups(info)
	}
	return d.Storage.SetUserinfoFromToken(ctx, info, tokenID, subject, origin)
}

// withProvider starts a provider, and a Signoff that is its client.
func withProvider(t *testing.T, d *directory, more string) *rig.Server {
	t.Helper()
	s := rig.New(t, says("Hello.")).Start()
	s.Kill()
	provider := httptest.NewUnstartedServer(nil)
	issuer := "http://" + provider.Listener.Addr().String()
	d.Storage = storage.NewStorageWithClients(d, map[string]*storage.Client{"signoff": storage.WebClient("signoff", "the-client-secret", s.URL+"/login/oidc/callback")})
	provider.Config.Handler = exampleop.SetupServer(issuer, d, slog.New(slog.DiscardHandler), false)
	provider.Start()
	t.Cleanup(provider.Close)
	s.Env = append(s.Env, "CLIENT_SECRET=the-client-secret")
	return s.Write("config.yaml", fmt.Sprintf(`
secrets: {sso: {env: CLIENT_SECRET}}
oidc:
  issuer: %s
  client_id: signoff
  client_secret: ${{ secrets.sso }}
  groups_claim: realm.groups
  roles: {staff: member, leads: approver}
  %s
`, issuer, more)).Start()
}

func newVisitor() *http.Client {
	jar, _ := cookiejar.New(nil) // it fails only on options
	return &http.Client{Jar: jar}
}

// atProvider goes from an address to the provider's form, and fills it in.
func atProvider(t *testing.T, client *http.Client, address, name string) rig.Reply {
	t.Helper()
	_, form := visit(t, client, address, nil)
	reply, _ := visit(t, client, form.String(), url.Values{"id": {form.Query().Get("authRequestID")}, "username": {name}, "password": {"password"}})
	return reply
}

func singleSignOn(t *testing.T, s *rig.Server, name string) (*http.Client, rig.Reply) {
	t.Helper()
	client := newVisitor()
	return client, atProvider(t, client, s.URL+"/login/oidc?next=/api/v1/me", name)
}

func TestSingleSignOnGivesTheRoleOfTheGroups(t *testing.T) {
	for _, inIDToken := range []bool{true, false} {
		d := &directory{inIDToken: inIDToken}
		s := withProvider(t, d, "")
		d.groups.Store("lead", []string{"leads", "staff", "choir"})
		earlier, reply := singleSignOn(t, s, "lead")
		contains(t, reply.Body, `"name":"lead"`, `"role":"approver"`)

		d.groups.Store("lead", "staff")
		_, reply = singleSignOn(t, s, "lead")
		contains(t, reply.Body, `"name":"lead"`, `"role":"member"`)

		d.groups.Store("lead", []string{"choir"})
		for _, name := range []string{"lead", "outsider"} {
			_, reply = singleSignOn(t, s, name)
			equal(t, "with no mapped group", reply.Status, 403)
		}
		reply, _ = visit(t, earlier, s.URL+"/api/v1/me", nil)
		equal(t, "a session from before", reply.Status, 401)
		equal(t, "people", len(rig.Items[any](s, "/users")), 2)
	}
}

func TestSingleSignOnEntersNobodyElsesAccount(t *testing.T) {
	s := withProvider(t, &directory{}, "default_role: viewer")
	s.Add("Taken", "admin")
	for name, want := range map[string]string{"taken": "taken-2", "owner": "owner@example.com"} {
		_, reply := singleSignOn(t, s, name)
		contains(t, reply.Body, `"name":"`+want+`"`, `"role":"viewer"`)
	}
	last := "/users/" + rig.Items[struct{ ID string }](s, "/users?after=taken")[0].ID
	equal(t, "a role by hand", s.Do("PATCH", "/api/v1"+last, `{"role":"admin"}`).Status, 409)
	equal(t, "a link past the provider", s.Do("POST", "/api/v1"+last+"/invitation", "").Status, 409)
	rig.API[any](s, "PATCH", last, `{"disabled":true}`)
	_, reply := singleSignOn(t, s, "taken")
	contains(t, reply.Body, "is disabled")
}

func TestSingleSignOnHoldsToItsStateNonceAndChallenge(t *testing.T) {
	s := withProvider(t, &directory{}, "default_role: viewer")
	for changed, want := range map[string]int{"login_hint": 200, "state": 401, "nonce": 502, "code_challenge": 502} {
		client := newVisitor()
		start, _ := visit(t, &http.Client{Jar: client.Jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, s.URL+"/login/oidc", nil)
		address, _ := url.Parse(start.Header.Get("Location"))
		query := address.Query()
		equal(t, "the challenge's method", query.Get("code_challenge_method"), "S256")
		equal(t, "finishing in another browser", atProvider(t, newVisitor(), address.String(), "someone").Status, 401)
		query.Set(changed, strings.Repeat("x", 43))
		address.RawQuery = query.Encode()
		equal(t, "with another "+changed, atProvider(t, client, address.String(), "someone").Status, want)
	}
}

func TestSingleSignOnInTheBrowser(t *testing.T) {
	s := withProvider(t, &directory{}, "default_role: viewer")
	tab := s.Follow(s.URL + "/customers")
	tab.Audit()
	tab.Click("a.primary")
	tab.Type("#username", "visitor")
	tab.Type("#password", "password\r")
	tab.AwaitText(".account", "visitor")
	tab.AwaitText("h1", "Customers")
	tab.Audit()
}
