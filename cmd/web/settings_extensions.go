package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/tool/mcp"
	"signoff/cmd/web/config"
	"signoff/skills"
	"signoff/views"
)

func mcpSection(manager *mcp.Manager) views.Section {
	section := views.Section{Title: "MCP servers", Hint: "None. Paste a server's entry under mcp_servers in the configuration."}
	for _, status := range manager.Status() {
		entry := views.Entry{
			Name: status.Name, State: string(status.State), Fault: status.Error, Output: status.Output, Warnings: status.Warnings,
			Test: func(ctx context.Context) (string, error) {
				return status.Name + " answers, and has listed its tools. None was called.", manager.Test(ctx, status.Name)
			},
		}
		asking := 0
		for _, t := range status.Tools {
			if entry.Tools = append(entry.Tools, t.Name); !t.ReadOnly {
				asking++
			}
		}
		if len(status.Tools) > 0 {
			entry.Detail = fmt.Sprintf("%s, %d read-only", views.Count(len(status.Tools), "tool"), len(status.Tools)-asking)
		}
		if status.State == mcp.Disabled {
			entry.Test = nil
		}
		section.Entries = append(section.Entries, entry)
	}
	return section
}

func channelSection(c *config.Config) views.Section {
	section := views.Section{Title: "Channels", Hint: "None. Add a URL under channels in the configuration, and agents get notify."}
	for _, name := range c.Channels.Names() {
		section.Entries = append(section.Entries, views.Entry{
			Name: name, Detail: "Test sends a message to it.",
			Test: func(ctx context.Context) (string, error) {
				return "A test message was sent to " + name + ".", c.Channels.Test(ctx, name)
			},
		})
	}
	return section
}

func hostSection(c *config.Config) views.Section {
	section := views.Section{Title: "Allowed hosts", Hint: "None. List hosts under http.allow_hosts in the configuration, and agents get http_request."}
	for _, host := range c.HTTP.AllowHosts {
		var headers []string
		for _, header := range c.HTTP.Headers {
			if header.Host.Overlaps(host) {
				headers = append(headers, header.Name)
			}
		}
		entry := views.Entry{Name: host.String()}
		if headers != nil {
			entry.Detail = "Signoff adds the headers " + strings.Join(headers, ", ") + "."
		}
		section.Entries = append(section.Entries, entry)
	}
	return section
}

func scriptSection(o skills.Options) views.Section {
	section := views.Section{
		Title: "Skill scripts and commands",
		Hint:  "Off. List extensions under skills.scripts, or commands under skills.commands, in the configuration.",
	}
	reach := "Confined, with no network."
	switch {
	case !skills.Confined():
		reach = "Not confined."
	case o.Sandbox.Network:
		reach = "Confined, with the network."
	}
	add := func(name, tool string, find func() ([]string, error)) {
		test := func(context.Context) (string, error) {
			argv, err := find()
			switch {
			case slices.Contains(o.ToolsOff, tool):
				return "", fmt.Errorf("%s is turned off under skills.tools", tool)
			case o.CheckRunning() != nil:
				return "", o.CheckRunning()
			}
			return "Runs as " + strings.Join(argv, " ") + ". " + reach, err
		}
		entry := views.Entry{Name: name, Test: test}
		if found, err := test(context.Background()); err != nil {
			entry.Fault = err.Error()
		} else {
			entry.Detail = found
		}
		section.Entries = append(section.Entries, entry)
	}
	for _, extension := range o.Scripts.Extensions {
		add(extension+" scripts", skills.ScriptTool, func() ([]string, error) { return o.Interpreter(extension) })
	}
	for _, allowed := range o.Commands.Allow {
		add(allowed, skills.CommandTool, func() ([]string, error) { return o.Command(allowed) })
	}
	return section
}
