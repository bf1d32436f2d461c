package openai

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"signoff/agents/llm/internal/remote"
)

const (
	retries    = 2
	firstPause = 500 * time.Millisecond
	// longestPause is the longest Retry-After that is waited for. A longer one ends the attempt.
	longestPause = 2 * time.Minute
)

// request returns a response that succeeded. It does without the SDK's client,
// whose thousands of types would be a quarter of Signoff's memory.
func (s *Server) request(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, method, s.link.Base.JoinPath(path).String(), body) //nolint:gosec // path is a constant
	if err != nil {
		return nil, err
	}
	client := retryablehttp.Client{
		HTTPClient: &http.Client{Transport: s.link}, RetryWaitMin: firstPause, RetryWaitMax: longestPause,
		CheckRetry: worthRetrying, Backoff: retryablehttp.DefaultBackoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	if method == http.MethodPost { // a page may be waiting for a lookup
		client.RetryMax = retries
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	}
	res, err := client.Do(req)
	if err == nil && res.StatusCode >= http.StatusBadRequest {
		return nil, remote.ReadRefusal(res)
	}
	return res, err
}

func worthRetrying(ctx context.Context, res *http.Response, err error) (bool, error) {
	if res != nil && res.Header.Get("X-Should-Retry") == "false" || retryablehttp.DefaultBackoff(firstPause, longestPause, 0, res) > longestPause {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, res, err)
}
