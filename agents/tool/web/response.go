package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"signoff/agents/tool"
)

// shownHeaders are those that a next step needs. Others cost tokens, and cookies are credentials.
var shownHeaders = []string{"content-type", "location", "link", "etag", "last-modified", "retry-after"}

type output struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

func (c *client) result(in arguments, response *http.Response) (json.RawMessage, error) {
	out := output{Status: response.StatusCode, Headers: map[string]string{}}
	for _, name := range shownHeaders {
		if values := response.Header.Values(name); values != nil {
			out.Headers[name] = c.mask(strings.Join(values, ", "))
		}
	}
	var broken, failure error
	out.Body, broken = c.body(response)
	answer := fmt.Sprintf("%s answered %d %s", c.mask(response.Request.URL.Host), out.Status, http.StatusText(out.Status))
	switch {
	case !in.onlyReads() && (out.Status == http.StatusBadGateway || out.Status == http.StatusGatewayTimeout):
		failure = fmt.Errorf("%s, so %w", answer, tool.ErrOutcomeUnknown)
	case out.Status >= http.StatusBadRequest:
		failure = fmt.Errorf("%s%s", answer, firstWords(out.Body))
	case out.Status >= http.StatusMultipleChoices && out.Status != http.StatusSeeOther && out.Status != http.StatusFound && !in.onlyReads():
		failure = fmt.Errorf("%s, and did not take the request; send it to %s if that is meant", answer, out.Headers["location"])
	case broken != nil && in.onlyReads(): // after any other request, the status has already told the outcome
		failure = fmt.Errorf("%s, but its body broke off: %s", answer, c.mask(broken.Error()))
	}
	encoded, err := tool.Encode(out)
	return encoded, cmp.Or(failure, err)
}

// body gives the text, with a mark where it is incomplete.
func (c *client) body(response *http.Response) (string, error) {
	var reader io.Reader = response.Body
	kind, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // without a type, UTF-8 is assumed
	if encoding, _ := charset.Lookup(params["charset"]); encoding != nil {
		reader = encoding.NewDecoder().Reader(reader)
	}
	data, err := io.ReadAll(io.LimitReader(reader, int64(c.MaxBytes)+1))
	text, mark := string(data), ""
	switch {
	case strings.Contains(text, "\x00"):
		return fmt.Sprintf("[%s, which is not text]", cmp.Or(c.mask(kind), "binary data")), err
	case len(text) > c.MaxBytes:
		text, mark = c.maskHead(text[:c.MaxBytes]), fmt.Sprintf("\n[cut at %d bytes]", c.MaxBytes)
	case err != nil:
		text, mark = c.maskHead(text), "\n[the answer broke off here]"
	}
	return strings.ToValidUTF8(strings.TrimPrefix(c.mask(text), "\ufeff"), "\ufffd") + mark, err
}

// firstWords is the start of a body, where servers say what went wrong.
func firstWords(body string) string {
	if body = strings.TrimSpace(body); body == "" {
		return ""
	}
	return fmt.Sprintf(": %.300s", body)
}
