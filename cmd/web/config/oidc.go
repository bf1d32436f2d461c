package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"

	"signoff/agents/spec"
	"signoff/handlers"
	"signoff/store"
)

func readOIDC(c *Config, section *spec.Node) {
	fields := section.Fields("issuer", "client_id", "client_secret", "scopes", "groups_claim", "roles", "default_role")
	if len(fields) == 0 {
		return
	}
	secrets, secret := c.Secrets, fields["client_secret"].Text()
	c.OIDC = &handlers.OIDC{
		Issuer: fields["issuer"].Text(), ClientID: fields["client_id"].Text(),
		ClientSecret: func() (string, error) { return secrets.Expand(secret) },
		Scopes:       []string{"openid", "profile", "email"},
		GroupsClaim:  cmp.Or(fields["groups_claim"].Text(), "groups"), Roles: map[string]store.Role{},
	}
	if !safeIssuer(c.OIDC.Issuer) {
		cmp.Or(fields["issuer"], section).Errorf("oidc needs an issuer like https://id.example.com; http is only for one on this machine")
	}
	if c.OIDC.ClientID == "" {
		cmp.Or(fields["client_id"], section).Errorf("oidc needs the client_id that the provider gave Signoff")
	}
	if err := secrets.Check(secret); err != nil {
		fields["client_secret"].Errorf("%v", err)
	}
	for _, scope := range fields["scopes"].Texts() {
		if !slices.Contains(c.OIDC.Scopes, scope) {
			c.OIDC.Scopes = append(c.OIDC.Scopes, scope)
		}
	}
	for _, entry := range fields["roles"].Entries() {
		c.OIDC.Roles[entry.Key] = readRole(entry)
	}
	if fallback := fields["default_role"]; fallback != nil && fallback.Text() != "none" {
		c.OIDC.DefaultRole = readRole(fallback)
	}
	if len(c.OIDC.Roles) == 0 && c.OIDC.DefaultRole == "" {
		section.Warnf("nobody can sign in through oidc: map a group under roles, or set default_role")
	}
}

// safeIssuer refuses one whose keys anybody on the network could replace.
func safeIssuer(text string) bool {
	issuer, err := url.Parse(text)
	if err != nil || issuer.Host == "" {
		return false
	}
	local := issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback()
	return issuer.Scheme == "https" || issuer.Scheme == "http" && local
}

func readRole(node *spec.Node) store.Role {
	role := store.Role(node.Text())
	if !slices.Contains(store.Roles(), role) {
		node.Errorf("%q is not a role; choose one of %v", role, store.Roles())
	}
	return role
}
