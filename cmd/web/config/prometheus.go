package config

import (
	"cmp"

	"signoff/agents/spec"
	"signoff/apps/incidents"
)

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
