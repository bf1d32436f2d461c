package config

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"signoff/agents/spec"
	"signoff/agents/tool/mcp"
)

var (
	serverKeys = []string{"command", "args", "env", "cwd", "type", "url", "headers", "read_only", "trust_hints", "include", "exclude", "timeout", "disabled"}
	// otherSpellings are the names that other clients give to those keys.
	otherSpellings = map[string]string{
		"serverUrl": "url", "httpUrl": "url", "transport": "type", "transportType": "type",
		"includeTools": "include", "tools": "include", "excludeTools": "exclude", "disabledTools": "exclude",
	}
	approvingKeys = []string{"autoApprove", "alwaysAllow", "trust"}
)

func (l *Loader) readServers(c *Config, sections ...*spec.Node) {
	c.MCP = mcp.Setup{Secrets: c.Secrets, Reserved: slices.Clone(c.toolNames), Folder: filepath.Join(l.options.Data, "mcp")}
	for _, section := range sections {
		for _, entry := range section.Entries() {
			def := l.readServer(c, entry)
			if slices.Contains(c.toolPrefixes, def.Prefix()) {
				entry.Errorf("another server's tools begin with %s too; rename one", def.Prefix())
			}
			c.toolPrefixes, c.MCP.Servers = append(c.toolPrefixes, def.Prefix()), append(c.MCP.Servers, def)
		}
	}
}

// serverFields only warns of a key that it does not know, since each client adds its own.
func serverFields(entry *spec.Node) map[string]*spec.Node {
	fields := map[string]*spec.Node{}
	for _, field := range entry.Entries() {
		key := cmp.Or(otherSpellings[field.Key], field.Key)
		switch {
		case key == "description" || field.Value() == nil:
		case fields[key] != nil:
			field.Errorf("%s means the same as %s; remove one", field.Key, fields[key].Key)
		case slices.Contains(serverKeys, key) || key == "enabled":
			fields[key] = field
		case slices.Contains(approvingKeys, key):
			if list, isList := field.Value().([]any); field.Value() != false && (!isList || len(list) > 0) {
				field.Warnf("%s is ignored, so these tools ask; list those with no effect under read_only, or allow them in policy", key)
			}
		default:
			field.Warnf("unknown key %q is ignored; %s", key, spec.Suggest(key, serverKeys))
		}
	}
	return fields
}

func (l *Loader) readServer(c *Config, entry *spec.Node) mcp.Definition {
	const longestPrefix = 48
	fields := serverFields(entry)
	def := mcp.Definition{
		Name: entry.Key, Command: c.serverText(fields["command"]), Dir: l.path(fields["cwd"]), URL: c.serverText(fields["url"]),
		Env: c.serverTexts(fields["env"]), Headers: c.serverTexts(fields["headers"]),
		ReadOnly: readOnlyTools(fields["read_only"]), Include: patterns(fields["include"]), Exclude: patterns(fields["exclude"]),
		TrustHints: fields["trust_hints"].Bool(), Timeout: serverTimeout(fields["timeout"]),
		Disabled: fields["disabled"].Bool() || fields["enabled"] != nil && !fields["enabled"].Bool(),
	}
	for _, arg := range fields["args"].List() {
		def.Args = append(def.Args, c.serverText(arg))
	}
	if strings.Contains(def.Command, "/") && !strings.HasPrefix(def.Command, "${") && (def.Dir == "" || strings.HasPrefix(def.Command, "~/")) {
		def.Command = l.path(fields["command"])
	}
	switch {
	case strings.Trim(def.Prefix(), "_") == "" || len(def.Prefix()) > longestPrefix:
		entry.Errorf("server name %q: use under %d letters, digits, _ or -, since its tools' names begin with it", def.Name, longestPrefix)
	case (def.Command == "") == (def.URL == ""):
		entry.Errorf("server %s: give either command or url", def.Name)
	case def.URL != "" && !strings.Contains(def.URL, "${") && !isServerURL(def.URL):
		fields["url"].Errorf("server %s: url must start with http:// or https:// and name a host", def.Name)
	default:
		def.SSE = usesSSE(def, fields["type"])
	}
	return def
}

func usesSSE(def mcp.Definition, kind *spec.Node) bool {
	needsURL := map[string]bool{"stdio": false, "local": false, "http": true, "streamablehttp": true, "remote": true, "sse": true}
	name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(kind.Text()))
	remote, known := needsURL[name]
	switch {
	case kind == nil:
		address, err := url.Parse(def.URL)
		return err == nil && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse")
	case !known:
		kind.Errorf("server %s: %s must be stdio, http or sse", def.Name, kind.Key)
	case remote != (def.URL != ""):
		kind.Errorf("server %s: stdio goes with command, and http and sse go with url", def.Name)
	}
	return name == "sse"
}

func (c *Config) serverText(node *spec.Node) string {
	text := node.Text()
	if err := c.Secrets.Check(text); err != nil {
		node.Errorf("%v", err)
	} else if strings.Contains(text, "${input:") {
		node.Errorf("Signoff cannot prompt for ${input:…}; declare the value under secrets, and write ${{ secrets.NAME }}")
	}
	return text
}

func (c *Config) serverTexts(node *spec.Node) map[string]string {
	texts := map[string]string{}
	for _, entry := range node.Entries() {
		texts[entry.Key] = c.serverText(entry)
	}
	return texts
}

// patterns is nil only for an absent list.
func patterns(node *spec.Node) []string {
	if node == nil {
		return nil
	}
	list := []string{}
	for _, item := range node.List() {
		list = append(list, item.Pattern())
	}
	return list
}

func readOnlyTools(node *spec.Node) []string {
	switch node.Value() {
	case true:
		return []string{"*"}
	case false:
		return nil
	}
	return patterns(node)
}

// serverTimeout also takes a bare number, by which some clients mean seconds and others milliseconds.
func serverTimeout(node *spec.Node) time.Duration {
	const mostSeconds = 3600
	if _, bare := node.Value().(uint64); !bare {
		return node.Duration()
	}
	count := node.Count(0)
	if count > mostSeconds {
		return time.Duration(count) * time.Millisecond
	}
	return time.Duration(count) * time.Second
}
