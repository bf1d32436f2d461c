package config

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool/notify"
	"signoff/agents/tool/web"
)

func readHTTP(c *Config, section *spec.Node) {
	const mostBytes = 16 << 20
	fields := section.Fields("allow_hosts", "allow_networks", "headers", "timeout", "max_bytes")
	options := web.Options{Timeout: fields["timeout"].Duration(), MaxBytes: fields["max_bytes"].Count(1)}
	if options.MaxBytes > mostBytes {
		fields["max_bytes"].Errorf("max_bytes can be at most %d", mostBytes)
	}
	for _, item := range fields["allow_hosts"].List() {
		host, err := web.ParseHost(item.Text())
		if err != nil {
			item.Errorf("%v", err)
			continue
		}
		options.AllowHosts = append(options.AllowHosts, host)
	}
	for _, item := range fields["allow_networks"].List() {
		text := item.Text()
		network, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			item.Errorf("%q is not a network; write one as 10.0.0.0/8 or 192.168.1.7", text)
		}
		options.AllowNetworks = append(options.AllowNetworks, network)
	}
	for _, entry := range fields["headers"].Entries() {
		options.Headers = append(options.Headers, c.readHeaders(entry, options.AllowHosts)...)
	}
	if c.HTTP = options; options.AllowHosts == nil {
		return
	}
	made, err := web.New(options, c.Secrets)
	if err != nil {
		section.Errorf("%v", err)
		return
	}
	c.Tools = append(c.Tools, made)
}

func (c *Config) readHeaders(entry *spec.Node, allowed []web.Host) []web.Header {
	host, err := web.ParseHost(entry.Key)
	if err != nil {
		entry.Errorf("%v", err)
	} else if !slices.ContainsFunc(allowed, host.Overlaps) {
		entry.Warnf("these headers are never sent, as %s is not under allow_hosts", host)
	}
	var headers []web.Header
	for _, item := range entry.Entries() {
		header := web.Header{Host: host, Name: item.Key, Value: item.Text()}
		if err := cmp.Or(web.CheckHeader(header.Name, header.Value), c.Secrets.Check(header.Value)); err != nil {
			item.Errorf("%v", err)
		}
		headers = append(headers, header)
	}
	return headers
}

func readChannels(c *Config, section *spec.Node) {
	var channels []notify.Channel
	for _, entry := range section.Entries() {
		address := entry.Fields("url")["url"]
		channel := notify.Channel{Name: entry.Key, URL: strings.TrimSpace(address.Text())}
		channels = append(channels, channel)
		if !serverName.MatchString(channel.Name) {
			entry.Errorf("channel name %q: use letters, digits, _ or -", channel.Name)
		}
		if err := c.Secrets.Check(channel.URL); err != nil {
			address.Errorf("channel %s: %v", channel.Name, err)
			continue
		}
		url, err := c.Secrets.Expand(channel.URL)
		if err != nil {
			continue // the secret has a warning of its own
		}
		report := cmp.Or(address, entry).Errorf
		if url != channel.URL {
			report = address.Warnf // the secret can be mended without touching this file
		}
		if err := notify.CheckURL(url); err != nil {
			report("channel %s: %v", channel.Name, err)
		}
	}
	c.Channels = notify.New(channels, c.Secrets)
	if made, err := c.Channels.Tool(); err != nil {
		section.Errorf("%v", err)
	} else if made != nil {
		c.Tools = append(c.Tools, made)
	}
}
