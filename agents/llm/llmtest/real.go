package llmtest

import (
	"os"
	"testing"
)

// Real returns the real Ollama and the model that `make test` provides. Without
// them it skips the test, or fails it where CI is set.
func Real(t testing.TB) (url, model string) {
	t.Helper()
	url, model = os.Getenv("SIGNOFF_TEST_OLLAMA"), os.Getenv("SIGNOFF_TEST_MODEL")
	if url == "" || model == "" {
		const why = "this test needs a real model: run `make test`, or set SIGNOFF_TEST_OLLAMA and SIGNOFF_TEST_MODEL"
		if os.Getenv("CI") != "" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	return url, model
}
