package config

import (
	"signoff/agents/spec"
	"signoff/agents/tool/secret"
)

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
