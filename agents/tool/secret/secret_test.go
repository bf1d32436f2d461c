package secret_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents/tool/secret"
)

func setOf(t testing.TB, values map[string]string) *secret.Set {
	t.Helper()
	sources := map[string]secret.Source{}
	for name, value := range values {
		t.Setenv("TEST_SECRET_"+name, value)
		sources[name] = secret.Source{Env: "TEST_SECRET_" + name}
	}
	set, err := secret.New(sources)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestExpand(t *testing.T) {
	set := setOf(t, map[string]string{"a": "${{ secrets.b }}", "b": "bravo", "unset": "", "short": "x"})
	if got, err := set.Expand("${{secrets.a}}/${{  secrets.b }}"); got != "${{ secrets.b }}/bravo" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for name, want := range map[string]string{"c": "declare it", "unset": "TEST_SECRET_unset holds no value", "short": "too few to mask"} {
		if _, err := set.Expand("${{ secrets." + name + " }}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	for text, sound := range map[string]bool{"${{ secrets.unset }}": true, "${{ secrets.c }}": false, "${{ secret.a }}": false} {
		if err := set.Check(text); (err == nil) != sound {
			t.Errorf("Check(%q) = %v", text, err)
		}
	}
}

func TestRotatedFileIsReadAfreshAndBothValuesAreMasked(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	set, err := secret.New(map[string]secret.Source{"key": {File: file}})
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []string{"first", "second"} {
		if err := os.WriteFile(file, []byte("\ufeff"+value+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := set.Value("key"); got != value || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	if got := set.Mask("first second"); got != "[secret:key] [secret:key]" {
		t.Error(got)
	}
}

func TestNilSetChangesNothing(t *testing.T) {
	var set *secret.Set
	if text, err := set.Expand("plain"); text != "plain" || err != nil || set.Mask("a") != "a" || set.MaskHead("a") != "a" || string(set.MaskJSON([]byte(`{ }`))) != `{ }` {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := set.Expand("${{ secrets.a }}"); err == nil {
		t.Error("an unknown secret was expanded")
	}
}

func TestMask(t *testing.T) {
	set := setOf(t, map[string]string{"a": "abcdef", "b": "defghi", "in": "bcde", "q": `p"w d/1`, "word": "secret"})
	for text, want := range map[string]string{
		"abcdefghi":            "[secret:a][secret:b]",
		"<abcdef> bcde":        "<[secret:a]> [secret:in]",
		`p\"w d/1 p%22w+d%2F1`: "[secret:q] [secret:q]",
		"a secret":             "a [secret:word]",
	} {
		if got := set.Mask(text); got != want || set.Mask(got) != got || !secret.HoldsMask(got) || secret.HoldsMask(text) {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskJSON(t *testing.T) {
	set := setOf(t, map[string]string{"a": "to\"k\nen", "pin": "7199"})
	for value, want := range map[string]string{
		`{"z": "\u0074o\"k\nen<", "n": 9007199254740993}`: `{"z": "[secret:a]<", "n": 9007199254740993}`,
		`{"7199":[7199,"\u00e9\\",1.50]}`:                 `{"[secret:pin]":["[secret:pin]","\u00e9\\",1.50]}`,
		`broken 7199`:                                     `"broken [secret:pin]"`,
	} {
		if got := set.MaskJSON([]byte(value)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	set := setOf(t, map[string]string{"a": "ABCDAB", "b": "DABXYZ"})
	pieces := []string{"ABCDAB", "DABXYZ", "ABCDABXYZ", "x", " "}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var text string
		for range 6 {
			text += pieces[random.IntN(len(pieces))]
		}
		text = text[:random.IntN(len(text)+1)]
		if got := set.MaskHead(text); got != strings.ToLower(got) || strings.Count(got, "x") != strings.Count(text, "x") {
			t.Fatalf("MaskHead(%q) = %q", text, got)
		}
	}
}

func FuzzMaskJSON(f *testing.F) {
	set := setOf(f, map[string]string{"a": "hunter2", "b": `","x`})
	f.Add(`{"a":"hunter2","x":[1e5,"\\","\u0068unter2"]}`)
	f.Fuzz(func(t *testing.T, value string) {
		got := set.MaskJSON([]byte(value))
		if value != "" && !json.Valid(got) || strings.Contains(string(got), "hunter2") {
			t.Errorf("got %s", got)
		}
	})
}
