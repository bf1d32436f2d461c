package skills

import (
	"cmp"
	"embed"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// The sources that have a role of their own.
const (
	// UserSource receives the skills that are installed.
	UserSource    = "user"
	BuiltInSource = "built-in"
)

const (
	defaultCatalogueTokens = 600
	defaultMaxOutput       = 50 << 10
)

//go:embed builtin
var builtIn embed.FS

// Source is a place that holds skills.
type Source struct {
	Name string
	// Dir is a folder, which need not exist yet. If FS is set, it is a folder of FS.
	Dir string
	FS  fs.FS
}

// DefaultSources lists Signoff's folders and the ecosystem's, the project's
// first. It leaves out those under an empty argument.
func DefaultSources(project, data, home string) []Source {
	var sources []Source
	for _, s := range []struct{ name, parent, folder string }{
		{"project", project, ".signoff"}, {"project-agents", project, ".agents"}, {"project-claude", project, ".claude"},
		{UserSource, data, ""}, {"user-agents", home, ".agents"}, {"user-claude", home, ".claude"},
	} {
		if s.parent != "" {
			sources = append(sources, Source{Name: s.name, Dir: filepath.Join(s.parent, s.folder, "skills")})
		}
	}
	return append(sources, Source{Name: BuiltInSource, Dir: "builtin", FS: builtIn})
}

// Options are the configuration's skills section, and the folders it applies to.
// With only Sources set, skills can be read and nothing can be run.
type Options struct {
	// Sources are in order: of two skills with one name, the earlier hides the later.
	Sources []Source
	// Data keeps which skills are off, and those that wait to be installed.
	Data string
	// Workspace is where scripts may write.
	Workspace string
	// Private lists what else, beside Data, no skill may reach, such as the configuration.
	Private []string
	// Secrets are masked in output before it is cut.
	Secrets *secret.Set

	// CatalogueTokens bounds the catalogue in the prompt. Zero means 600.
	CatalogueTokens int
	// ToolsOff names the tools that are turned off.
	ToolsOff []string
	Scripts  Scripts
	Commands Commands
	Sandbox  Sandbox
}

// Scripts governs execute_skill_script, which is off without Extensions.
type Scripts struct {
	// Extensions are written with their dot, as in .py.
	Extensions []string
	// Interpreters replaces the program and first arguments for an extension. The
	// script follows them, or takes the place of an element ${{ script }}.
	Interpreters map[string][]string
	Limits
}

// Commands governs run_skill_command, which is off without Allow.
type Commands struct {
	// Allow lists the words that a command may begin with, such as "git log".
	Allow []string
	Limits
}

// Limits bound one run of a script or command.
type Limits struct {
	// Timeout kills the whole process group. Zero means 30 seconds.
	Timeout time.Duration
	// MaxOutput bounds each of stdout and stderr, in bytes. Zero means 50 KiB.
	MaxOutput int
}

// Sandbox widens what scripts and commands may reach.
type Sandbox struct {
	// Network lets them open IP sockets.
	Network bool
	// Read lists more folders that they may read, such as a Python environment.
	Read []string
	// AllowUnconfined runs them with all of Signoff's own rights where the system
	// cannot confine them. Where it can, it still does.
	AllowUnconfined bool
}

func (l Limits) timeout() time.Duration { return cmp.Or(l.Timeout, tool.DefaultTimeout) }

func (l Limits) maxOutput() int { return cmp.Or(l.MaxOutput, defaultMaxOutput) }

func (o *Options) private() []string { return append(slices.Clone(o.Private), o.Data) }

// absolute keeps paths right for programs that run in another folder.
func (o Options) absolute() Options {
	o.Sources, o.Private, o.Sandbox.Read = slices.Clone(o.Sources), slices.Clone(o.Private), slices.Clone(o.Sandbox.Read)
	paths := []*string{&o.Data, &o.Workspace}
	for i := range o.Sources {
		if o.Sources[i].FS == nil {
			paths = append(paths, &o.Sources[i].Dir)
		}
	}
	for _, list := range [][]string{o.Private, o.Sandbox.Read} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for _, path := range paths {
		if absolute, err := filepath.Abs(*path); err == nil && *path != "" {
			*path = absolute
		}
	}
	return o
}
