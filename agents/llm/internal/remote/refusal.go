package remote

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"signoff/agents/llm"
)

// Refusal is a failure that a server reported itself.
type Refusal struct {
	// Status is the HTTP status, or zero for a failure in the middle of a reply.
	Status  int
	Message string
}

// ReadRefusal reads and closes a failed response.
func ReadRefusal(res *http.Response) *Refusal {
	// The status says enough when the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10))
	_ = res.Body.Close()
	return &Refusal{Status: res.StatusCode, Message: ErrorText(body)}
}

// ErrorText finds the message in an error record, which servers nest differently.
func ErrorText(record []byte) string {
	var text string
	if json.Unmarshal(record, &text) == nil {
		return text
	}
	var list []json.RawMessage
	if json.Unmarshal(record, &list) == nil && len(list) > 0 {
		return ErrorText(list[0])
	}
	var nested struct {
		Error   json.RawMessage
		Message string
		// Metadata is where OpenRouter passes on its provider's record, in a string.
		Metadata struct{ Raw json.RawMessage }
	}
	if json.Unmarshal(record, &nested) == nil && nested.Message == "" && nested.Error != nil {
		return ErrorText(nested.Error)
	}
	if nested.Metadata.Raw != nil {
		return nested.Message + ": " + ErrorText([]byte(ErrorText(nested.Metadata.Raw)))
	}
	return cmp.Or(nested.Message, string(record))
}

func (r *Refusal) Error() string {
	message := strings.Join(strings.Fields(r.Message), " ")
	if r.Status == 0 {
		return message
	}
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.Status, http.StatusText(r.Status), message), ": ")
}

// Unwrap returns the llm error that the refusal amounts to, if any. Servers
// share no error codes, so it goes by their wording.
func (r *Refusal) Unwrap() error {
	switch {
	case r.Says(`context[ _](length|size|window|limit)|maximum context|(prompt|input) is too long`),
		r.Says(`model token limit|input token count.*exceeds|reduce the length of the messages`):
		return llm.ErrContextFull
	case r.Says(`not support tools|support tool use|enable-auto-tool-choice|tools param requires`):
		return llm.ErrNoTools
	case r.Status == http.StatusNotFound && r.Says(`model`):
		return llm.ErrNoModel
	case r.Status == http.StatusBadGateway, r.Status == http.StatusGatewayTimeout:
		return llm.ErrUnreachable
	case r.Status == 0:
		return llm.ErrCutOff
	}
	return nil
}

// Says reports whether the message matches a regular expression, in any letter case.
func (r *Refusal) Says(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(r.Message)
}
