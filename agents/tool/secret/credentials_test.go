package secret_test

import (
	"testing"

	"signoff/agents/tool/secret"
)

func TestOnlyCredentialsAreMasked(t *testing.T) {
	var set secret.Credentials
	for name, value := range map[string]string{
		"Authorization": "Bearer first-value", "GITHUB_PAT": "first-value-longer", "NODE_ENV": "production", "KEY_PATH": "/etc/keys", "TOKEN": "on",
	} {
		set.Note(name, value)
	}
	const text = "first-value first-value-longer production /etc/keys on first-va"
	const masked = "[secret:Authorization] [secret:GITHUB_PAT] production /etc/keys on "
	if whole, head := set.Mask(text), set.MaskHead(text); whole != masked+"first-va" || head != masked {
		t.Errorf("got %q and %q", whole, head)
	}
}
