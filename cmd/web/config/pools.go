package config

import (
	"slices"

	"signoff/agents/spec"
)

// readPool reads an entry under models that names other entries. servers are all that it may name.
func readPool(c *Config, entry *spec.Node, servers []string) {
	list := entry.Fields("pool")["pool"]
	members := list.Texts()
	switch {
	case !serverName.MatchString(entry.Key) || isAPI(entry.Key):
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
