package config

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/skills"
)

var scriptExtension = regexp.MustCompile(`^\.[a-z0-9]+$`)

func (l *Loader) readSkills(c *Config, section *spec.Node) {
	fields := section.Fields("sources", "tools", "catalogue_tokens", "scripts", "commands", "sandbox")
	scripts := fields["scripts"].Fields("extensions", "interpreters", "timeout", "max_output")
	commands := fields["commands"].Fields("allow", "timeout", "max_output")
	sandbox := fields["sandbox"].Fields("network", "read", "allow_unconfined")
	o := skills.Options{
		Sources: l.skillSources(fields["sources"]), Data: l.options.Data, Workspace: l.options.Workspace,
		Private: []string{c.File}, Secrets: c.Secrets, CatalogueTokens: fields["catalogue_tokens"].Count(50),
		Scripts:  skills.Scripts{Interpreters: l.interpreters(scripts["interpreters"]), Limits: runLimits(scripts)},
		Commands: skills.Commands{Allow: allowedCommands(commands["allow"]), Limits: runLimits(commands)},
		Sandbox:  skills.Sandbox{Network: sandbox["network"].Bool(), AllowUnconfined: sandbox["allow_unconfined"].Bool()},
	}
	for _, source := range c.Secrets.Sources() {
		if source.File != "" {
			o.Private = append(o.Private, source.File)
		}
	}
	for name, on := range fields["tools"].Fields(skills.ToolNames()...) {
		if !on.Bool() {
			o.ToolsOff = append(o.ToolsOff, name)
		}
	}
	slices.Sort(o.Private)
	slices.Sort(o.ToolsOff)
	for _, item := range sandbox["read"].List() {
		o.Sandbox.Read = append(o.Sandbox.Read, l.path(item))
	}
	for _, item := range scripts["extensions"].List() {
		extension := extensionOf(item, item.Text())
		o.Scripts.Extensions = append(o.Scripts.Extensions, extension)
		if _, err := o.Interpreter(extension); err != nil && scriptExtension.MatchString(extension) {
			item.Warnf("%v", err)
		}
	}
	if len(o.Scripts.Extensions)+len(o.Commands.Allow) > 0 {
		if err := o.CheckRunning(); err != nil {
			section.Warnf("%v", err)
		}
	}
	c.Skills = o
}

// skillSources moves or drops the default sources, and puts new ones before the built-in skills.
func (l *Loader) skillSources(section *spec.Node) []skills.Source {
	home, _ := os.UserHomeDir() // without one, its sources are left out
	sources := skills.DefaultSources(l.options.Project, l.options.Data, home)
	var known []string
	for _, source := range skills.DefaultSources(".", ".", ".") {
		known = append(known, source.Name)
	}
	for _, entry := range section.Entries() {
		at := slices.IndexFunc(sources, func(source skills.Source) bool { return source.Name == entry.Key })
		on, isSwitch := entry.Value().(bool)
		switch {
		case isSwitch && !slices.Contains(known, entry.Key):
			entry.Errorf("unknown source %q; %s", entry.Key, spec.Suggest(entry.Key, known))
		case isSwitch:
			if !on && at >= 0 {
				sources = slices.Delete(sources, at, at+1)
			}
		case entry.Key == skills.BuiltInSource:
			entry.Errorf("the built-in skills cannot be moved; write false to turn them off")
		case entry.Value() == nil || entry.Value() == "":
			entry.Errorf("source %s: give its folder, or false to turn it off", entry.Key)
		case at >= 0:
			sources[at].Dir = l.path(entry)
		default:
			if at = len(sources); at > 0 && sources[at-1].Name == skills.BuiltInSource {
				at--
			}
			sources = slices.Insert(sources, at, skills.Source{Name: entry.Key, Dir: l.path(entry)})
		}
	}
	return sources
}

func extensionOf(node *spec.Node, written string) string {
	extension := "." + strings.TrimPrefix(strings.ToLower(written), ".")
	if !scriptExtension.MatchString(extension) {
		node.Errorf("%q is not a file extension such as .py", written)
	}
	return extension
}

// interpreters takes a program, or a list of it and its first arguments.
func (l *Loader) interpreters(section *spec.Node) map[string][]string {
	byExtension := map[string][]string{}
	for _, entry := range section.Entries() {
		words := []*spec.Node{entry}
		if _, isList := entry.Value().([]any); isList {
			words = entry.List()
		}
		var argv []string
		for _, word := range words {
			argv = append(argv, word.Text())
		}
		if len(argv) == 0 || argv[0] == "" {
			entry.Errorf("name the program that runs %s scripts, as in [python3, -I]", entry.Key)
			continue
		}
		if strings.Contains(argv[0], "/") {
			argv[0] = l.path(words[0])
		}
		byExtension[extensionOf(entry, entry.Key)] = argv
	}
	return byExtension
}

func allowedCommands(list *spec.Node) (allowed []string) {
	for _, item := range list.List() {
		text := item.Text()
		if strings.TrimSpace(text) == "" || strings.ContainsAny(text, "*\"'|&;<>`$") {
			item.Errorf("write the plain words that a command may begin with, such as git log; there is no shell and no wildcard")
		}
		allowed = append(allowed, text)
	}
	return allowed
}

func runLimits(fields map[string]*spec.Node) skills.Limits {
	const mostOutput = 16 << 20
	limits := skills.Limits{Timeout: fields["timeout"].Duration(), MaxOutput: fields["max_output"].Count(1)}
	if limits.MaxOutput > mostOutput {
		fields["max_output"].Errorf("max_output can be at most %d", mostOutput)
	}
	return limits
}
