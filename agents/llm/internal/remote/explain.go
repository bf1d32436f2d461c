package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"signoff/agents/llm"
)

// statusOverloaded is Anthropic's.
const statusOverloaded = 529

// silenceError is how long a server sent nothing.
type silenceError time.Duration

func (s silenceError) Error() string { return "it sent nothing for " + time.Duration(s).String() }

func (silenceError) Unwrap() error { return llm.ErrUnreachable }

// endOfFile goes by the wording, since Ollama passes on its runner's as text.
var endOfFile = regexp.MustCompile(`\b(unexpected )?EOF\b`)

// explained is a failure in words for people, with the key masked.
type explained struct {
	text  string
	cause error
}

func (e *explained) Error() string { return e.text }

func (e *explained) Unwrap() error { return e.cause }

// explain names the server, the cause and the remedy.
func (l *Link) explain(model, key string, err error) error {
	var refusal *Refusal
	var transport *url.Error
	if errors.As(err, &transport) {
		// The url.Error itself is dropped, since its query may hold a credential.
		if err = transport.Err; !errors.As(err, &refusal) {
			err = fmt.Errorf("%w: %w", llm.ErrUnreachable, err)
		}
	}
	text := err.Error()
	if key != "" {
		text = strings.ReplaceAll(text, key, "[key]")
	}
	text = endOfFile.ReplaceAllString(text, "the connection closed too early")
	// A proxy may answer with a whole page.
	text = strings.TrimSuffix(fmt.Sprintf("%.500s", text), ".")

	remedy := "Check the server's address and its log"
	for kind, advice := range l.remedies {
		if errors.Is(err, kind) {
			remedy = advice
			if !strings.Contains(text, kind.Error()) {
				text = fmt.Sprintf("%s (%s)", kind, text)
			}
		}
	}
	if errors.As(err, new(silenceError)) {
		remedy = "Try again, or choose a smaller model"
	} else if errors.As(err, &refusal) && refusal.Says(`requires more system memory|out of memory|(unable|failed) to allocate|insufficient memory`) {
		remedy = "Choose a smaller model, give the server a smaller window, or free some of its memory"
	} else if refusal != nil && refusal.Says(`v1/responses`) {
		remedy = "Set api: openai-responses for this server"
	} else if refusal != nil {
		switch refusal.Status {
		case http.StatusUnauthorized, http.StatusForbidden:
			remedy = "Check the server's key"
		case http.StatusTooManyRequests, http.StatusServiceUnavailable, statusOverloaded:
			remedy = "The server is busy or over its quota; try again later"
		}
	}
	subject := "model server"
	if model != "" {
		subject = model + " at"
	}
	return &explained{text: fmt.Sprintf("%s %s: %s. %s.", subject, l.Address(), text, remedy), cause: err}
}
