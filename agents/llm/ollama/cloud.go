package ollama

import (
	"net/http"
	"net/url"
	"os"
	"regexp"

	"github.com/ollama/ollama/api"

	"signoff/agents/llm/internal/remote"
)

const (
	cloudHost = "ollama.com"
	// standIn is the host that Ollama's client is given in place of cloudHost. It is never dialled.
	standIn = "ollama.invalid"
)

var cloudTag = regexp.MustCompile(`(?i):([^/]*-)?cloud$`)

// cloudKey gives OLLAMA_API_KEY, if it is set, for ollama.com alone.
func cloudKey(address string) func() (string, error) {
	base, err := url.Parse(address)
	key := os.Getenv("OLLAMA_API_KEY")
	if err != nil || base.Scheme != "https" || base.Hostname() != cloudHost || key == "" {
		return nil
	}
	return func() (string, error) { return key, nil }
}

// newClient hides ollama.com from Ollama's client when there is a key. For that
// host, the client signs with ~/.ollama/id_ed25519, and fails without the file.
func newClient(link *remote.Link, hasKey bool) *api.Client {
	base := *link.Base
	if hasKey && base.Hostname() == cloudHost {
		base.Host = standIn
	}
	return api.NewClient(&base, &http.Client{Transport: transport{link}})
}

// transport makes an error of every failed response. Ollama's client takes one
// with an empty body for a success.
type transport struct{ link *remote.Link }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host == standIn {
		req = req.Clone(req.Context())
		req.URL.Host, req.Host = t.link.Base.Host, t.link.Base.Host
	}
	res, err := t.link.RoundTrip(req)
	if err == nil && res.StatusCode >= http.StatusBadRequest {
		return nil, remote.ReadRefusal(res)
	}
	return res, err
}
