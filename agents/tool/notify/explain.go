package notify

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"signoff/agents/tool"
)

var (
	quotedURL  = regexp.MustCompile(`[a-z]+://\S+`)
	statusCode = regexp.MustCompile(`(?:^|[\s"(])([45]\d\d)(?:$|[\s"),:])`)

	// refusals are phrases that say the message was not taken.
	refusals = []string{
		"connection refused", "no such host", "network is unreachable", "no route to host", "certificate", "authenticating",
		"channel_not_found", "not_in_channel", "invalid_auth", "invalid_token", "chat not found",
	}
	// silences are phrases that say the answer was lost.
	silences = []string{"EOF", "connection reset", "broken pipe", "timeout", "timed out", "deadline exceeded", "server closed"}
)

// explain words an error anew from fixed phrases. Services cut a URL into tokens
// and quote them in other arrangements, which masking would not recognise.
func explain(err error) error {
	text := quotedURL.ReplaceAllString(err.Error(), "")
	for _, phrase := range refusals {
		if strings.Contains(text, phrase) {
			return fmt.Errorf("the message was not sent (%s); check the channel's url", phrase)
		}
	}
	if match := statusCode.FindStringSubmatch(text); match != nil {
		code, _ := strconv.Atoi(match[1]) // three digits
		answer := strings.TrimSpace(fmt.Sprintf("the service answered %d %s", code, http.StatusText(code)))
		if code == http.StatusBadGateway || code == http.StatusGatewayTimeout {
			return fmt.Errorf("%s, so %w", answer, tool.ErrOutcomeUnknown)
		}
		return errors.New(answer + "; check the channel's url")
	}
	for _, phrase := range silences {
		if strings.Contains(text, phrase) {
			return fmt.Errorf("the service did not answer (%s), so %w", phrase, tool.ErrOutcomeUnknown)
		}
	}
	return errors.New("the service refused the message; check the channel's url, and the message's length")
}
