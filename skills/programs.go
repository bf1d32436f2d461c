package skills

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents/tool/sandbox"
)

const scriptPlaceholder = "${{ script }}"

var defaultInterpreters = map[string][]string{
	".py":  {"python3"},
	".sh":  {"bash"},
	".js":  {"node"},
	".ps1": {"pwsh", "-NoProfile", "-NonInteractive", "-File"},
	".cs":  {"dotnet", "run", "--file", scriptPlaceholder, "--"},
}

// Confined reports whether this system can confine scripts and commands.
func Confined() bool { return sandbox.Available() == nil }

// CheckRunning says why scripts and commands stay off although they are listed, or is nil.
func (o *Options) CheckRunning() error {
	if o.Workspace == "" {
		return errors.New("scripts and commands need a workspace; set Options.Workspace")
	}
	if err := sandbox.Available(); err != nil && !o.Sandbox.AllowUnconfined {
		return fmt.Errorf("skills' scripts and commands are off, as %w; to run them with all of Signoff's rights, set skills.sandbox.allow_unconfined", err)
	}
	return nil
}

// Interpreter gives the program, by its full path, and the first arguments for
// scripts with that extension. Its error names what is missing.
func (o *Options) Interpreter(extension string) ([]string, error) {
	argv := o.Scripts.Interpreters[extension]
	if len(argv) == 0 {
		argv = defaultInterpreters[extension]
	}
	if len(argv) == 0 {
		return nil, fmt.Errorf("no interpreter is known for %s; name one in skills.scripts.interpreters", extension)
	}
	file, err := o.findProgram(argv[0])
	if err != nil {
		return nil, fmt.Errorf("the interpreter for %s scripts: %w", extension, err)
	}
	return append([]string{file}, argv[1:]...), nil
}

// Command gives the words of an entry of Commands.Allow, with the program by its full path.
func (o *Options) Command(allowed string) ([]string, error) {
	words := strings.Fields(allowed)
	if len(words) == 0 {
		return nil, errors.New("an allowed command is empty; give the words that it begins with")
	}
	file, err := o.findProgram(words[0])
	return append([]string{file}, words[1:]...), err
}

func (o *Options) policy() sandbox.Policy {
	return sandbox.Policy{Read: slices.Clone(o.Sandbox.Read), Private: o.private(), Network: o.Sandbox.Network}
}

// searchPath is PATH less the folders that a confined program cannot read, such
// as a version manager's in the home folder.
func (o *Options) searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) || !o.reaches(folder) })
}

func (o *Options) reaches(path string) bool { return !Confined() || o.policy().Reads(path) }

func (o *Options) findProgram(name string) (string, error) {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		if strings.ContainsRune(name, filepath.Separator) {
			return "", fmt.Errorf("%s depends on the folder it is run in; give its full path", name)
		}
		candidates = nil
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	var outOfReach error
	for _, file := range candidates {
		if _, err := exec.LookPath(file); err != nil || !filepath.IsAbs(file) {
			continue
		}
		if o.reaches(file) {
			return file, nil
		}
		outOfReach = cmp.Or(outOfReach, fmt.Errorf("%s is outside the sandbox; add the folder it is installed in to skills.sandbox.read", file))
	}
	return "", cmp.Or(outOfReach, fmt.Errorf("%s is not installed; install it, or give its full path in the configuration", name))
}
