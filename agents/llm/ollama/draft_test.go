package ollama_test

import (
	"fmt"
	"strings"
	"testing"

	"signoff/agents/llm"
)

// held is the records of tokens, parted by |, that Ollama sends while it waits for a whole call.
func held(tokens string) (records string) {
	for token := range strings.SplitSeq(tokens, "|") {
		records += fmt.Sprintf(`{"logprobs":[{"token":%q}]}`+"\n", token)
	}
	return records
}

func TestDraftSpellsEachCallOnce(t *testing.T) {
	const (
		said = `{"message":{"thinking":"Hm"},"logprobs":[{"token":"Hm"}]}` + "\n" +
			`{"message":{"content":"Sure"},"logprobs":[{"token":"Sure"}]}` + "\n"
		call  = `{"message":{"tool_calls":[{"function":{"name":"t","arguments":{"parameters":1}}}]}}` + "\n"
		whole = "\n" + `{"name": "t", "arguments": {"parameters":1}`
		args  = `|":| {"|parameters|":| 1|}}`
		want  = `{"name": "t", "arguments": {"parameters": 1}}`
	)
	for name, c := range map[string]struct{ reply, want string }{
		"tagged":     {held(`<tool_call>|{"|name|":| "|t|",| "|arg|uments`+args) + call, "<tool_call>" + want},
		"llama":      {strings.Repeat(held(`{"|name|":| "|t|",| "|parameters`+args)+call, 2), want + want},
		"own syntax": {held(`<function=|t|>`) + call, "<function=t>" + whole},
		"no tokens":  {call + call, whole + whole},
	} {
		var draft string
		model := connect(t, canned(t, `{}`, said+c.reply+`{"done":true}`)).Model("m")
		_, err := llm.Collect(t.Context(), model, withTool(`{}`), func(chunk llm.Chunk) { draft += chunk.Draft })
		if err != nil || draft != c.want {
			t.Errorf("%s gave %q, %v; want %q", name, draft, err, c.want)
		}
	}
}
