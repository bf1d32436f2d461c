package config

import (
	"slices"
	"time"

	"signoff/agents/outbox"
	"signoff/agents/spec"
)

// readNotifications needs the channels. Declaring one sends it nothing: it may well be a public status feed.
func readNotifications(c *Config, section *spec.Node) {
	fields := section.Fields("cards", "failures", "details", "gap")
	channels := func(list *spec.Node) (names []string) {
		for _, item := range list.List() {
			switch name := item.Text(); {
			case !slices.Contains(c.Channels.Names(), name):
				item.Errorf("there is no channel %q; declare it under channels", name)
			case !slices.Contains(names, name):
				names = append(names, name)
			}
		}
		return names
	}
	c.Notifications = outbox.Routes{
		Channels: c.Channels, Cards: channels(fields["cards"]), Failures: channels(fields["failures"]),
		Details: fields["details"].Bool(), Gap: fields["gap"].Duration(),
	}
}

// readRetention takes days and no duration, in which 6m would be minutes and not months.
func readRetention(c *Config, section *spec.Node) {
	const mostDays = 36_500
	node := section.Fields("days")["days"]
	if days := node.Count(1); days > mostDays {
		node.Errorf("days can be at most %d; leave retention out to keep everything", mostDays)
	} else {
		c.Retention = time.Duration(days) * 24 * time.Hour
	}
}
