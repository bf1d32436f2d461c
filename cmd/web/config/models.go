package config

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/spec"
)

// The APIs.
const (
	APIOllama    = "ollama"
	APIOpenAI    = "openai"
	APIResponses = "openai-responses"
	APIAnthropic = "anthropic"
)

var (
	apis = []string{APIOllama, APIOpenAI, APIResponses, APIAnthropic}
	// builtInServers are named after their APIs.
	builtInServers = []string{APIOllama, APIOpenAI, APIAnthropic}
)

var serverName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// Model is an entry under models: a server. One named ollama, openai or anthropic
// tunes the built-in server. Its zero values mean the default.
type Model struct {
	Name string
	API  string
	// URL and Key are as written: pass them through Secrets.Expand at the moment of use.
	URL, Key string
	// Context is the window in tokens, and Concurrency the most requests at once.
	Context, Concurrency int
	// Repairs is nil unless the operator has chosen.
	Repairs *bool
	// Params go into each request as they are.
	Params map[string]any
}

func (m Model) isBuiltIn() bool {
	return m.API == m.Name || m.Name == APIOpenAI && m.API == APIResponses
}

// hasDefaultURL is false for the APIs of many servers, where a forgotten url would send a key to the wrong one.
func (m Model) hasDefaultURL() bool {
	return m.isBuiltIn() || m.API == APIResponses || m.API == APIAnthropic
}

func readModels(c *Config, section *spec.Node) {
	const smallestContext = 256
	var pools []*spec.Node
	servers := []string{APIOllama}
	for _, entry := range section.Entries() {
		if isPool(entry) {
			pools = append(pools, entry)
			continue
		}
		fields := entry.Fields("api", "url", "key", "context", "concurrency", "repairs", "params")
		m := Model{
			Name: entry.Key, API: fields["api"].Text(), URL: fields["url"].Text(), Key: fields["key"].Text(),
			Context: fields["context"].Count(smallestContext), Concurrency: fields["concurrency"].Count(1),
			Params: readParams(fields["params"]),
		}
		if repairs := fields["repairs"]; repairs != nil {
			m.Repairs = new(repairs.Bool())
		}
		if slices.Contains(builtInServers, m.Name) {
			m.API = cmp.Or(m.API, m.Name)
		}
		api, address := cmp.Or(fields["api"], entry), cmp.Or(fields["url"], entry)
		switch {
		case !serverName.MatchString(m.Name):
			entry.Errorf("server name %q: use letters, digits, _ or -", m.Name)
		case !slices.Contains(apis, m.API):
			api.Errorf("server %s: api must be one of %s", m.Name, strings.Join(apis, ", "))
		case (m.Name == APIOllama || m.Name == APIOpenAI) && !m.isBuiltIn():
			api.Errorf("%s is the built-in server, whose api is %[1]s; give this server another name", m.Name)
		case (m.URL != "" || !m.hasDefaultURL()) && !isServerURL(m.URL):
			address.Errorf("server %s: url must start with http:// or https:// and name a host", m.Name)
		}
		if err := c.Secrets.Check(m.URL); err != nil {
			address.Errorf("url: %v", err)
		}
		if err := c.Secrets.Check(m.Key); err != nil {
			fields["key"].Errorf("key: %v", err)
		}
		c.Models, servers = append(c.Models, m), append(servers, m.Name)
	}
	c.Pools = map[string][]string{}
	for _, entry := range pools {
		readPool(c, entry, servers)
	}
}

// readParams refuses the fields that carry the conversation, and the window, which Signoff must know.
func readParams(node *spec.Node) map[string]any {
	var params map[string]any
	for _, param := range node.Entries() {
		if slices.Contains([]string{"model", "messages", "input", "system", "tools", "stream"}, param.Key) {
			param.Errorf("params: Signoff sets %s itself; leave it out", param.Key)
		}
		value := param.Value()
		if options, _ := value.(map[string]any); param.Key == "options" && options["num_ctx"] != nil {
			param.Errorf("params: set the window with context, beside params, in place of num_ctx")
		}
		if params == nil {
			params = map[string]any{}
		}
		params[param.Key] = value
	}
	return params
}

// isServerURL passes one with a secret in it, which is known only when it is used.
func isServerURL(text string) bool {
	if strings.Contains(text, "${{") {
		return true
	}
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// readPool reads an entry under models that names other entries. servers are all that it may name.
func readPool(c *Config, entry *spec.Node, servers []string) {
	list := entry.Fields("pool")["pool"]
	members := list.Texts()
	switch {
	case !serverName.MatchString(entry.Key) || entry.Key == APIOllama || entry.Key == APIOpenAI:
		entry.Errorf("pool name %q: use letters, digits, _ or -, and neither ollama nor openai", entry.Key)
	case len(members) == 0:
		entry.Errorf("pool %s is empty: list the names of its servers", entry.Key)
	}
	for _, name := range members {
		if !slices.Contains(servers, name) {
			list.Errorf("pool %s: %q is not a server under models; %s", entry.Key, name, spec.Suggest(name, servers))
		}
	}
	c.Pools[entry.Key] = members
}

func isPool(entry *spec.Node) bool {
	return slices.ContainsFunc(entry.Entries(), func(field *spec.Node) bool { return field.Key == "pool" })
}
