package remote

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries    = 2
	firstPause = 500 * time.Millisecond
	// longestPause is the longest Retry-After that is waited for. A longer one ends the attempt.
	longestPause = 2 * time.Minute
)

// AnthropicHeader marks a request as one to Anthropic's API, which takes its key in X-Api-Key.
func AnthropicHeader() http.Header { return http.Header{"Anthropic-Version": {"2023-06-01"}} }

// Post asks for a stream of events, with the operator's params laid over body. The response has succeeded.
func (l *Link) Post(ctx context.Context, path string, header http.Header, body Object) (*http.Response, error) {
	encoded, err := l.encode(body)
	if err != nil {
		return nil, err
	}
	address := l.Base.JoinPath(path) //nolint:gosec // each API has fixed paths
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, address.String(), encoded)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	maps.Copy(req.Header, header)
	return l.send(req, retries)
}

// Get returns a response that has succeeded. It does not retry, since a page may be waiting.
func (l *Link) Get(ctx context.Context, path string, header http.Header, query url.Values) (*http.Response, error) {
	address := l.Base.JoinPath(path) //nolint:gosec // each API has fixed paths
	if len(query) > 0 {
		all := address.Query()
		maps.Copy(all, query)
		address.RawQuery = all.Encode()
	}
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	return l.send(req, 0)
}

func (l *Link) send(req *retryablehttp.Request, retries int) (*http.Response, error) {
	client := retryablehttp.Client{
		HTTPClient: &http.Client{Transport: l}, RetryMax: retries, RetryWaitMin: firstPause, RetryWaitMax: longestPause,
		CheckRetry: worthRetrying, Backoff: retryablehttp.DefaultBackoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	res, err := client.Do(req)
	if err == nil && res.StatusCode >= http.StatusBadRequest {
		return nil, ReadRefusal(res)
	}
	return res, err
}

func worthRetrying(ctx context.Context, res *http.Response, err error) (bool, error) {
	if res != nil && res.Header.Get("X-Should-Retry") == "false" {
		return false, nil
	}
	if retryablehttp.DefaultBackoff(firstPause, longestPause, 0, res) > longestPause {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, res, err)
}

type keyInContext struct{}

// RoundTrip implements http.RoundTripper. It adds the key, except to a request
// that was redirected to another origin.
func (l *Link) RoundTrip(req *http.Request) (*http.Response, error) {
	key, _ := req.Context().Value(keyInContext{}).(string)
	if key != "" && req.URL.Scheme == l.Base.Scheme && req.URL.Host == l.Base.Host {
		req = req.Clone(req.Context())
		if req.Header.Get("Anthropic-Version") != "" {
			req.Header.Set("X-Api-Key", key)
		} else {
			req.Header.Set("Authorization", "Bearer "+key)
		}
	}
	return http.DefaultTransport.RoundTrip(req)
}
