package config_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"signoff/agents/tool/mcp"
)

func TestEntriesPastedFromOtherClients(t *testing.T) {
	const pasted = `{
	"mcpServers": {
		"fs": {
			"command": "npx",
			"args": ["-y", "@modelcontextprotocol\/server-filesystem", "C:\\notes"],
			"env": {"TOKEN": "${env:MY_TOKEN}", "EMPTY": ""},
			"disabled": false, "autoApprove": [], "timeout": 60, "transportType": "stdio"
		},
		"github.com/acme/tickets": {"type": "streamable-http", "url": "https://tickets.example/mcp", "headers": {"A":"b"}, "timeout": 30000},
		"Old One": {"serverUrl": "http://127.0.0.1:9000/sse", "enabled": false, "disabledTools": ["drop"], "env": null},
		"local": {"command": "./bin/server", "alwaysAllow": ["drop"], "icon": "x"}
	}
}`
	for _, text := range []string{pasted, "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(pasted, "\t", "  "), "\n", "\r\n")} {
		f := setUp(t, map[string]string{configFile: text})
		c, none := f.load(f.loader()), map[string]string{}
		want := []mcp.Definition{
			{
				Name: "fs", Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-filesystem", `C:\notes`},
				Env: map[string]string{"TOKEN": "${env:MY_TOKEN}", "EMPTY": ""}, Headers: none, Timeout: time.Minute,
			},
			{Name: "github.com/acme/tickets", URL: "https://tickets.example/mcp", Env: none, Headers: map[string]string{"A": "b"}, Timeout: 30 * time.Second},
			{Name: "Old One", URL: "http://127.0.0.1:9000/sse", SSE: true, Disabled: true, Exclude: []string{"drop"}, Env: none, Headers: none},
			{Name: "local", Command: f.path("data/bin/server"), Env: none, Headers: none},
		}
		if !reflect.DeepEqual(c.MCP.Servers, want) {
			t.Errorf("got  %+v\nwant %+v", c.MCP.Servers, want)
		}
		if len(c.Problems) != 2 || !strings.Contains(c.Problems.Error(), "config.yaml:11: warning: alwaysAllow is ignored") {
			t.Errorf("got %v", c.Problems)
		}
	}
}

func TestOutboundToolsExistOnlyOnceConfigured(t *testing.T) {
	f := setUp(t, map[string]string{"data/key": "logger://", "data/agents/a.yaml": "prompt: x\ntools: [notify, http_request]"})
	loader := f.loader()
	if c := f.load(loader); c.Tools != nil || c.Problems != nil {
		t.Fatalf("got %v, %v", c.Tools, c.Problems)
	}
	f.put(configFile, `
secrets: {key: {file: key}}
http:
  allow_hosts: ["127.0.0.1:9090", "*.example.com"]
  allow_networks: [10.0.0.0/8, 192.168.1.7]
  headers: {api.example.com: {Authorization: "Bearer ${{ secrets.key }}"}}
  timeout: 5s
channels: {status: {url: "${{ secrets.key }}"}}
mcp_servers: {fs: {command: x, read_only: [read_*]}, all: {command: x, read_only: true, trust_hints: true}}
policy: [{tool: fs_write, action: deny}, {tool: "*_delete", action: deny}]
`)
	f.put("data/agents/b.yaml", "prompt: x\ntools: [fs_*, all_list, read_*]")
	c := f.load(loader)
	if c.Problems != nil || len(c.Tools) != 2 || c.Tools[0].Timeout != 5*time.Second {
		t.Fatalf("got %v, %v", c.Tools, c.Problems)
	}
	got := fmt.Sprint(c.Tools[1].Name, c.Channels.Names(), c.HTTP.AllowNetworks, c.MCP.Reserved, c.MCP.Servers[0].ReadOnly, c.MCP.Servers[1].ReadOnly)
	if want := "notify[status] [10.0.0.0/8 192.168.1.7/32] [read_file read_skill read_skill_file list_skill_directory execute_skill_script run_skill_command search_skills http_request notify query_prometheus] [read_*] [*]"; got != want {
		t.Errorf("got %s", got)
	}
	f.put("data/agents/b.yaml", "prompt: x\ntools: [fx_*]")
	if got := f.load(loader).Problems.Error(); !strings.Contains(got, `b.yaml:2: unknown tool "fx_*"; did you mean "fs_*"?`) {
		t.Errorf("got %s", got)
	}
}

func TestOutboundProblemsHaveTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"mcp_servers:\n  a: {}":                                         "2: server a: give either command or url",
		"mcp_servers:\n  a:\n    url: ftp://x":                          "3: server a: url must start",
		"mcp_servers:\n  a:\n    command: x\n    type: http":            "4: server a: stdio goes with command",
		"mcp_servers:\n  a:\n    command: x\n    read_only: {a: b}":     "4: read_only must be a list",
		"mcp_servers:\n  a:\n    command: x\n    trust: {a: b}":         "4: warning: trust is ignored",
		"mcp_servers:\n  a:\n    command: ${{ secrets.no }}":            `3: there is no secret "no"`,
		"mcp_servers:\n  a:\n    command: ${input:key}":                 "3: Signoff cannot prompt",
		"mcp_servers:\n  a.b: {command: x}\n  a_b: {command: x}":        "3: another server's tools begin with a_b_",
		"http:\n  allow_hosts:\n    - example.com/api":                  `3: "example.com/api" is not a host`,
		"http:\n  allow_hosts: ['*']":                                   `2: "*" is not a host`,
		"http:\n  allow_networks: [lan]":                                `2: "lan" is not a network`,
		"http:\n  headers:\n    a.example: {X: y}":                      "3: warning: these headers are never sent",
		"http:\n  allow_hosts: [a]\n  headers:\n    a:\n      Host: b":  "5: the header Host is set for each request",
		"channels:\n  a:\n    url: https://hooks.example/T0/private-pt": "3: channel a: the url is a plain web address",
		"channels:\n  a: {}":                                            "2: channel a: the url must start with a service",
		"tools:\n  notify: {command: [x]}":                              "2: notify is a built-in tool",
	} {
		c, _ := setUp(t, map[string]string{configFile: text}).loader().Load()
		if got := c.Problems.Error(); !strings.Contains(got, "config.yaml:"+want) || strings.Contains(got, "private-pt") {
			t.Errorf("%s\ngot %s", text, got)
		}
	}
}
