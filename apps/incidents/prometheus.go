package incidents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// PrometheusTool is the name of the tool that Prometheus.Tool makes.
const PrometheusTool = "query_prometheus"

// Prometheus is a server that answers Prometheus's HTTP API. Its texts may name secrets.
type Prometheus struct {
	URL string
	// Token is a bearer token. Username and Password are for basic authentication.
	Token, Username, Password string
	Secrets                   *secret.Set
}

type promQuery struct {
	Query string `json:"query" jsonschema:"PromQL, such as up == 0"`
}

// Series is the answer to a query, with its first series as Prometheus wrote them.
type Series struct {
	Type   string            `json:"type"`
	Count  int               `json:"count"`
	Result []json.RawMessage `json:"result"`
}

// Tool runs instant queries, unasked.
func (p *Prometheus) Tool() *tool.Tool {
	return tool.Func(PrometheusTool, "Query Prometheus for the current value of metrics.",
		func(ctx context.Context, in promQuery) (Series, error) { return p.Query(ctx, in.Query) },
		tool.ReadOnly(), tool.WithSentence(func(in promQuery) string { return "Query Prometheus for " + line(in.Query, longestName) }))
}

// Query follows no redirect, so the query and the credentials reach only the configured server.
func (p *Prometheus) Query(ctx context.Context, query string) (Series, error) {
	const mostBytes, mostSeries = 4 << 20, 20
	request, err := p.request(ctx, query)
	if err != nil {
		return Series{}, err
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return Series{}, fmt.Errorf("no answer from Prometheus (%w): check prometheus.url in the configuration", errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Status, Error string
		Data          struct {
			ResultType string
			Result     []json.RawMessage
		}
	}
	body := &io.LimitedReader{R: response.Body, N: mostBytes}
	switch err := json.NewDecoder(body).Decode(&answer); {
	case err != nil && body.N == 0:
		return Series{}, fmt.Errorf("the answer is over %d MB: narrow the query with labels, sum or topk", mostBytes>>20)
	case answer.Status == "error":
		return Series{}, fmt.Errorf("the query was refused: %s", line(answer.Error, longestTitle))
	case err != nil || answer.Status != "success":
		return Series{}, fmt.Errorf("the server answered %d, with no result: check the url and credentials under prometheus in the configuration", response.StatusCode)
	}
	found := Series{Type: answer.Data.ResultType, Count: len(answer.Data.Result), Result: answer.Data.Result}
	if found.Result = found.Result[:min(found.Count, mostSeries)]; found.Type == "scalar" || found.Type == "string" {
		found.Count = 1 // its result is one pair of time and value
	}
	return found, nil
}

func (p *Prometheus) request(ctx context.Context, query string) (*http.Request, error) {
	settings := *p
	for _, text := range []*string{&settings.URL, &settings.Token, &settings.Username, &settings.Password} {
		var err error
		if *text, err = p.Secrets.Expand(*text); err != nil {
			return nil, err
		}
	}
	base, err := url.Parse(settings.URL)
	if err != nil {
		return nil, errors.New("prometheus.url is not a URL: write it as http://HOST:PORT") // its text may hold a password
	}
	address := base.JoinPath("api/v1/query")
	address.RawQuery = url.Values{"query": {query}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	switch {
	case err != nil:
		return nil, err
	case settings.Token != "":
		request.Header.Set("Authorization", "Bearer "+settings.Token)
	case cmp.Or(settings.Username, settings.Password) != "":
		request.SetBasicAuth(settings.Username, settings.Password)
	}
	return request, nil
}
