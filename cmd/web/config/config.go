// Package config loads the operator's configuration and the definitions into
// one value, and loads them again when they are saved.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"signoff/agents/outbox"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/command"
	"signoff/agents/tool/mcp"
	"signoff/agents/tool/notify"
	"signoff/agents/tool/secret"
	"signoff/agents/tool/web"
	"signoff/agents/workflow"
	"signoff/apps/incidents"
	"signoff/handlers"
	"signoff/skills"
)

// Options say where to look, and what the program already has.
type Options struct {
	// Data, Project and Workspace are folders, which need not exist yet.
	Data, Project, Workspace string
	// File is the configuration, which must then exist. If it is empty,
	// config.yaml in Data is used if present.
	File string

	BuiltInAgents    []*spec.Agent
	BuiltInWorkflows []*workflow.Definition
	// BuiltInTools are read for their names and parameters, and never called.
	BuiltInTools []*tool.Tool
}

// Config is everything in force at one moment. It never changes once loaded.
type Config struct {
	// File is where the configuration is, or would be.
	File    string
	Secrets *secret.Set
	// Pools gives the servers of each pool under models.
	Pools map[string][]string
	// Models and Commands are in written order, and Tools holds each Command's tool,
	// then http_request if a host is allowed, and notify if there is a channel.
	Models   []Model
	Commands []*command.Command
	Tools    []*tool.Tool
	Policy   *policy.Policy
	// MCP is for an mcp.Manager, whose tools go beside Tools.
	MCP      mcp.Setup
	HTTP     web.Options
	Channels *notify.Channels
	// Notifications is for an outbox.Outbox.
	Notifications outbox.Routes
	// Retention is how long ended runs are kept, or 0 for ever.
	Retention time.Duration
	// Prometheus is nil unless one is configured. Its tool is the last of Tools.
	Prometheus *incidents.Prometheus
	// Skills is for a skills.Library.
	Skills skills.Options
	// OIDC is nil unless people sign in through a provider.
	OIDC *handlers.OIDC
	// Trusted is true if the project is among the trusted_projects.
	Trusted bool
	// Agents are in order of name. One that is kept from before a fault may name
	// a tool or a server that is gone.
	Agents []*spec.Agent
	// Workflows are in order of name, and are kept as Agents are.
	Workflows []*workflow.Definition
	// Problems are those of the files as they are now, even where an earlier
	// version is kept in force.
	Problems spec.Problems

	// toolNames includes faulty entries, so that one fault is not reported again
	// by each rule and agent that names the tool.
	toolNames []string
	// toolPrefixes are how the names of each MCP server's tools begin.
	toolPrefixes []string
	// agentTools are the names by which agents list each other.
	agentTools []string
	builtIn    []*tool.Tool
}

// Loader reads the files, and remembers the last good version of each. It is
// safe for concurrent use.
type Loader struct {
	options Options
	// fileOptional is true for the default file.
	fileOptional bool

	mutex sync.Mutex
	// good has no agents or problems, and is nil until the file has once been sound.
	good *Config
	// goodAgents and goodWorkflows are keyed by file.
	goodWorkflows map[string]*workflow.Definition
	goodAgents    map[string]*spec.Agent
}

// NewLoader makes a Loader. It reads nothing yet.
func NewLoader(options Options) (*Loader, error) {
	l := &Loader{options: options, fileOptional: options.File == ""}
	if l.fileOptional {
		l.options.File = filepath.Join(options.Data, "config.yaml")
	}
	for _, path := range []*string{&l.options.Data, &l.options.Project, &l.options.Workspace, &l.options.File} {
		var err error
		if *path, err = filepath.Abs(*path); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Load reads all the files. A broken file keeps its last good version in force,
// and an agent that never had one is left out. If the configuration never had
// one, the error is its spec.Problems, and the Config is fit only for listing
// all the problems.
func (l *Loader) Load() (*Config, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	c, problems := l.readFile()
	err := problems.Err()
	if err == nil {
		l.good = new(c)
	} else if l.good != nil {
		c, err = *l.good, nil
	}
	c.Problems = problems
	l.loadAgents(&c)
	l.loadWorkflows(&c)
	return &c, err
}

func (l *Loader) readFile() (Config, spec.Problems) {
	c := Config{File: l.options.File, toolNames: l.builtInTools(), builtIn: l.options.BuiltInTools}
	data, err := spec.ReadFile(os.DirFS(filepath.Dir(c.File)), filepath.Base(c.File))
	if err != nil && (!l.fileOptional || !errors.Is(err, fs.ErrNotExist)) {
		return c, spec.Problems{{File: c.File, Line: 1, Message: "the configuration cannot be read: " + err.Error()}}
	}
	doc := spec.ParseYAML(c.File, data)
	sections := doc.Root.Fields("secrets", "models", "tools", "mcp_servers", "mcpServers", "http", "channels", "notifications", "retention", "prometheus", "skills", "policy", "oidc", "trusted_projects")
	l.readSecrets(&c, sections["secrets"])
	readModels(&c, sections["models"])
	l.readTools(&c, sections["tools"])
	readHTTP(&c, sections["http"])
	readChannels(&c, sections["channels"])
	readNotifications(&c, sections["notifications"])
	readRetention(&c, sections["retention"])
	readPrometheus(&c, sections["prometheus"])
	l.readSkills(&c, sections["skills"])
	l.readServers(&c, sections["mcp_servers"], sections["mcpServers"])
	readPolicy(&c, sections["policy"])
	readOIDC(&c, sections["oidc"])
	l.readTrust(&c, sections["trusted_projects"])
	return c, doc.Problems()
}
