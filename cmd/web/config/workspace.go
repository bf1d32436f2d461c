package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"signoff/agents/spec"
	"signoff/agents/tool/secret"
)

// CheckWorkspace refuses a workspace through which a file tool could read
// Signoff's own data, or write a definition. Call it after Load, which finds the
// secrets' files, and before the workspace is made.
func (l *Loader) CheckWorkspace() error {
	err := cmp.Or(
		l.keepOut("the data folder", l.options.Data),
		l.keepOut("the configuration", l.options.File),
		l.keepOut("the project's definitions", l.projectFolder()),
	)
	for _, parent := range []string{l.options.Data, l.projectFolder()} {
		for _, kind := range []string{"agents", "workflows", "skills"} {
			folder := filepath.Join(parent, kind)
			err = cmp.Or(err, l.keepOut("the "+kind+" folder", folder))
			if err == nil && liesIn(folder, resolve(l.options.Workspace)) {
				err = fmt.Errorf("the workspace %s lies inside %s, so agents could write definitions; choose another with --workspace", l.options.Workspace, folder)
			}
		}
	}
	for _, file := range l.definitionFiles() {
		err = cmp.Or(err, l.keepOut("the definition", file))
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.good != nil {
		for name, source := range l.good.Secrets.Sources() {
			err = cmp.Or(err, l.checkSecretFile(name, source))
		}
	}
	return err
}

func (l *Loader) checkSecretFile(name string, source secret.Source) error {
	if source.File == "" {
		return nil
	}
	return l.keepOut("the file of secret "+name, source.File)
}

func (l *Loader) keepOut(what, path string) error {
	if !Holds(l.options.Workspace, path) {
		return nil
	}
	return fmt.Errorf("the workspace %s holds %s (%s), which agents must not reach; move it, or choose another folder with --workspace",
		l.options.Workspace, what, path)
}

func (l *Loader) definitionFiles() []string {
	var files []string
	for _, folder := range l.definitionFolders() {
		entries, _ := os.ReadDir(folder) // Load reports a folder that cannot be read
		for _, entry := range entries {
			if spec.IsDefinition(entry.Name()) {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}
