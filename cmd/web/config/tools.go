package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool/command"
	"signoff/agents/tool/notify"
	"signoff/agents/tool/web"
	"signoff/apps/incidents"
	"signoff/skills"
)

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

func readPrometheus(c *Config, section *spec.Node) {
	if section == nil {
		return
	}
	fields := section.Fields("url", "token", "username", "password")
	server := &incidents.Prometheus{
		URL: fields["url"].Text(), Token: fields["token"].Text(), Username: fields["username"].Text(), Password: fields["password"].Text(), Secrets: c.Secrets,
	}
	if !isServerURL(server.URL) {
		cmp.Or(fields["url"], section).Errorf("prometheus: url must start with http:// or https:// and name a host")
	}
	if server.Token != "" && server.Username+server.Password != "" {
		fields["token"].Errorf("prometheus: give either a token, or a username and password")
	}
	for _, entry := range section.Entries() {
		if err := c.Secrets.Check(entry.Text()); err != nil {
			entry.Errorf("%s: %v", entry.Key, err)
		}
	}
	c.Prometheus, c.Tools = server, append(c.Tools, server.Tool())
}

// mayHaveTool reports whether a name or pattern fits a tool, or could fit one of
// an MCP server's, which are known only once it runs.
func (c *Config) mayHaveTool(pattern string) bool {
	start := pattern
	if at := strings.IndexAny(pattern, `*?[\`); at >= 0 {
		start = pattern[:at]
	}
	return slices.ContainsFunc(c.toolNames, (&spec.Agent{Tools: []string{pattern}}).Allows) ||
		slices.ContainsFunc(c.toolPrefixes, func(prefix string) bool {
			return strings.HasPrefix(start, prefix) || start != pattern && strings.HasPrefix(prefix, start)
		})
}

// knownTools is what to suggest for a name that fits no tool.
func (c *Config) knownTools() []string {
	names := slices.Clone(c.toolNames)
	for _, prefix := range c.toolPrefixes {
		names = append(names, prefix+"*")
	}
	return names
}

// builtInTools includes those that exist only once configured, so an agent may always list them.
func (l *Loader) builtInTools() []string {
	var names []string
	for _, t := range l.options.BuiltInTools {
		names = append(names, t.Name)
	}
	for _, name := range append(skills.ToolNames(), web.ToolName, notify.ToolName, incidents.PrometheusTool) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
