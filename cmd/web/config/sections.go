package config

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool/command"
	"signoff/agents/tool/secret"
)

// The APIs, which are also the names of the built-in servers.
const (
	APIOllama = "ollama"
	APIOpenAI = "openai"
)

var serverName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func isAPI(name string) bool { return name == APIOllama || name == APIOpenAI }

// path reads a path that is absolute, starts with ~/, or is relative to the file's folder.
func (l *Loader) path(node *spec.Node) string {
	text := node.Text()
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			node.Errorf("%v; give the full path", err)
		}
		return filepath.Join(home, rest)
	}
	if text == "" || filepath.IsAbs(text) {
		return text
	}
	return filepath.Join(filepath.Dir(l.options.File), text)
}

func (l *Loader) readSecrets(c *Config, section *spec.Node) {
	sources := map[string]secret.Source{}
	entries := section.Entries()
	for _, entry := range entries {
		fields := entry.Fields("env", "file")
		source := secret.Source{Env: fields["env"].Text(), File: l.path(fields["file"])}
		if err := source.Validate(entry.Key); err != nil {
			entry.Errorf("%v", err)
			continue
		}
		sources[entry.Key] = source
		if err := l.checkSecretFile(entry.Key, source); err != nil {
			entry.Errorf("%v", err)
		}
	}
	var err error
	if c.Secrets, err = secret.New(sources); err != nil {
		section.Errorf("%v", err)
	}
	for _, entry := range entries {
		if _, declared := sources[entry.Key]; declared {
			if _, err := c.Secrets.Value(entry.Key); err != nil {
				entry.Warnf("%v", err)
			}
		}
	}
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
		fields := entry.Fields("api", "url", "key", "context", "concurrency")
		m := Model{
			Name: entry.Key, API: fields["api"].Text(), URL: fields["url"].Text(), Key: fields["key"].Text(),
			Context: fields["context"].Count(smallestContext), Concurrency: fields["concurrency"].Count(1),
		}
		builtIn := isAPI(m.Name)
		if builtIn {
			m.API = cmp.Or(m.API, m.Name)
		}
		api, address := cmp.Or(fields["api"], entry), cmp.Or(fields["url"], entry)
		switch {
		case !serverName.MatchString(m.Name):
			entry.Errorf("server name %q: use letters, digits, _ or -", m.Name)
		case !isAPI(m.API):
			api.Errorf("server %s: api must be ollama or openai", m.Name)
		case builtIn && m.API != m.Name:
			api.Errorf("%s is the built-in server, whose api is %[1]s; give this server another name", m.Name)
		case (m.URL != "" || !builtIn) && !isServerURL(m.URL):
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

// isServerURL passes one with a secret in it, which is known only when it is used.
func isServerURL(text string) bool {
	if strings.Contains(text, "${{") {
		return true
	}
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func (l *Loader) readTools(c *Config, section *spec.Node) {
	for _, entry := range section.Entries() {
		if slices.Contains(l.builtInTools(), entry.Key) {
			entry.Errorf("%s is a built-in tool; give this one another name", entry.Key)
			continue
		}
		c.toolNames = append(c.toolNames, entry.Key)
		fields := entry.Fields("description", "params", "command", "read_only", "idempotent", "timeout", "env", "preview", "guard", "undo")
		def := command.Definition{
			Name: entry.Key, Description: strings.TrimSpace(fields["description"].Text()), Params: fields["params"].Schema(),
			ReadOnly: fields["read_only"].Bool(), Idempotent: fields["idempotent"].Bool(), Timeout: fields["timeout"].Duration(),
			Command: fields["command"].Texts(), Preview: fields["preview"].Texts(), Guard: fields["guard"].Texts(),
			Undo: fields["undo"].Texts(), Env: map[string]string{},
		}
		for _, variable := range fields["env"].Entries() {
			def.Env[variable.Key] = variable.Text()
		}
		if def.Params == nil && fields["params"] != nil {
			continue // reported already, and each placeholder would seem wrong too
		}
		made, err := command.New(def, l.options.Workspace, c.Secrets)
		if err != nil {
			place := entry
			if fault, ok := errors.AsType[*command.DefinitionError](err); ok {
				place = cmp.Or(fields[fault.Key], entry)
			}
			place.Errorf("tool %s: %v", entry.Key, err)
			continue
		}
		c.Commands, c.Tools = append(c.Commands, made), append(c.Tools, made.Tool())
	}
}

func readPolicy(c *Config, section *spec.Node) {
	var rules []policy.Rule
	for _, entry := range section.List() {
		fields := entry.Fields("tool", "agent", "origin", "when", "action", "approvers", "expires", "self_approval")
		rule := policy.Rule{
			Tool: fields["tool"].Text(), Agent: fields["agent"].Text(), Origin: fields["origin"].Text(), When: fields["when"].Text(), Action: policy.Action(fields["action"].Text()),
			Terms: policy.Terms{
				Approvers: fields["approvers"].Count(1), Expires: fields["expires"].Duration(),
				NoSelfApproval: fields["self_approval"] != nil && !fields["self_approval"].Bool(),
			},
		}
		if err := rule.Validate(); err != nil {
			entry.Errorf("%v", err)
			continue
		}
		if !c.mayHaveTool(rule.Tool) && !strings.HasPrefix(rule.Tool, (&spec.Agent{}).ToolName()) {
			fields["tool"].Warnf("this rule has no effect, as no tool is named %q; %s", rule.Tool, spec.Suggest(rule.Tool, c.knownTools()))
		}
		rules = append(rules, rule)
	}
	var err error
	if c.Policy, err = policy.New(rules); err != nil {
		section.Errorf("%v", err)
	}
}

func (l *Loader) readTrust(c *Config, section *spec.Node) {
	for _, entry := range section.List() {
		if path := l.path(entry); path != "" && samePlace(path, l.options.Project) {
			c.Trusted = true
		}
	}
}
