package config_test

import (
	"strings"
	"testing"
)

func TestProblemsUnderOIDC(t *testing.T) {
	const sound = "issuer: 'https://id.example.com', client_id: signoff"
	for section, problem := range map[string]string{
		sound + ", roles: {ops: admin}, default_role: none": "",
		sound:                            "warning: nobody can sign in",
		sound + ", roles: {ops: root}":   `"root" is not a role`,
		sound + ", default_role: anyone": `"anyone" is not a role`,
		sound + ", default_role: viewer, client_secret: '${{ secrets.gone }}'":      "gone",
		"issuer: 'http://id.example.com', client_id: signoff, default_role: viewer": "needs an issuer like",
		"client_id: signoff, default_role: viewer":                                  "needs an issuer like",
		"issuer: 'https://id.example.com', default_role: viewer":                    "needs the client_id",
	} {
		c, _ := setUp(t, map[string]string{configFile: "oidc: {" + section + "}"}).loader().Load()
		if got := c.Problems.Error(); !strings.Contains(got, problem) || (len(c.Problems) == 0) != (problem == "") {
			t.Errorf("%s: got %q, want %q", section, got, problem)
		}
	}
}
