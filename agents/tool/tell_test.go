package tool_test

import (
	"context"
	"strings"
	"testing"

	"signoff/agents/tool"
)

func TestTellWordsACallWithoutPaths(t *testing.T) {
	ship := tool.Func("ship", "", func(context.Context, struct{}) (string, error) { return "", nil })
	for args, want := range map[string]string{
		`{}`: "", `{"to":`: "",
		`{"to":{"zip_code":"1"},"rows":[]}`:                   " with rows empty, to zip code “1”",
		`{"people":[{"name":"Ann","zip":1},{"name":"Bo"}]}`:   " with people “Ann” and “Bo”",
		`{"a":1,"b":true,"c":[[1,2],[3],[4]],"d":4,"e":"no"}`: " with a 1, b true, c 1 and 2 more, d 4, …",
		`{"a":"` + strings.Repeat("é", 50) + `"}`:             " with a “" + strings.Repeat("é", 40) + "…”",
	} {
		if got := ship.Tell([]byte(args)); got != "Run ship"+want {
			t.Errorf("%s: got %q, want %q", args, got, "Run ship"+want)
		}
	}
}
