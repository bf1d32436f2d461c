package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"signoff/agents/llm"
)

// silenceError is how long a server sent nothing.
type silenceError time.Duration

func (s silenceError) Error() string { return "it sent nothing for " + time.Duration(s).String() }

func (silenceError) Unwrap() error { return llm.ErrUnreachable }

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
	} else if errors.As(err, &refusal) {
		switch refusal.Status {
		case http.StatusUnauthorized, http.StatusForbidden:
			remedy = "Check the server's key"
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			remedy = "The server is busy or over its quota; try again later"
		}
	}
	subject := "model server"
	if model != "" {
		subject = model + " at"
	}
	return &explained{text: fmt.Sprintf("%s %s: %s. %s.", subject, l.Address(), text, remedy), cause: err}
}
