// Package terminal is the command line's side of the JSON API: it starts runs, shows
// their progress, and asks for decisions.
package terminal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"signoff/agents/tool"
)

// Client calls one server with one token.
type Client struct{ BaseURL, Token string }

// Refusal is an error that the server answered with.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// call returns the answer, and decodes it too. header holds pairs of name and value.
func (c Client) call(ctx context.Context, method, path string, body any, into any, header ...string) (json.RawMessage, error) {
	var sent json.RawMessage
	if body != nil {
		var err error
		if sent, err = tool.Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.BaseURL+"/api/v1"+path, bytes.NewReader(sent))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	for i := 0; i+1 < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok && ctx.Err() == nil {
		return nil, fmt.Errorf("no Signoff answers at %s (%w): start it, or give its --addr", c.BaseURL, failure.Err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return answer, json.Unmarshal(answer, into)
	}
	refused := struct{ Error Refusal }{Refusal{response.StatusCode, c.BaseURL + " answered " + response.Status}}
	_ = json.Unmarshal(answer, &refused) // a proxy's page keeps the status as its message
	return nil, &refused.Error
}

type run struct {
	ID, Status, Error, Parked string
	ThreadID                  string `json:"thread_id"`
	Output                    json.RawMessage
	Steps                     []struct{ ID, Status, Sentence, Error string }
	Approvals                 []card
	Kind, Result              string
	Summary                   struct {
		Text  string
		Calls []struct{ Sentence, Fate string }
	}

	raw json.RawMessage
}

type card struct {
	ID, Kind, Tool, Digest, Preview, Sentence, Why, Change string
	RunID                                                  string `json:"run_id"`
	Args                                                   json.RawMessage
	Unsourced                                              []string
	Changes                                                []struct {
		Path, By string
		Was      json.RawMessage
	}
	Irreversible bool
	Approvers    int
	Votes        []struct{ By string }
	Form         *tool.Schema
	Question     *tool.Question
}

func (c Client) run(ctx context.Context, method, path string, body any, header ...string) (r run, err error) {
	raw, err := c.call(ctx, method, path, body, &r, header...)
	r.raw = raw
	return r, err
}
