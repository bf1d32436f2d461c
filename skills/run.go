package skills

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents/tool"
	"signoff/agents/tool/command"
)

const (
	// maxCompared bounds the workspace files that are looked at before and after a run.
	maxCompared = 100_000
	maxReported = 100
)

type outcome struct {
	*command.Output
	// Files are the workspace paths that were made or changed while it ran.
	Files []string `json:"files"`
}

func (j *job) argv(dir string, args []string) []string {
	argv := slices.Clone(j.program)
	if j.script != "" {
		script := dir + "/" + j.script // never taken for an option
		if at := slices.Index(argv, scriptPlaceholder); at >= 0 {
			argv[at] = script
		} else {
			argv = append(argv, script)
		}
	}
	return append(argv, args...)
}

func (j *job) run(ctx context.Context) (outcome, error) {
	o := j.options
	if err := os.MkdirAll(o.Workspace, 0o700); err != nil {
		return outcome{}, fmt.Errorf("make the workspace: %w", err)
	}
	scratch, err := os.MkdirTemp("", "signoff-skill-")
	if err != nil {
		return outcome{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	dir, temp, args, err := j.furnish(ctx, scratch)
	if err != nil {
		return outcome{}, fmt.Errorf("set up %s: %w", j.name, err)
	}
	argv := j.argv(dir, args)
	process := command.Process{
		Name: j.name, Path: argv[0], Args: argv[1:], Dir: dir, Secrets: o.Secrets, EndChildren: true,
		Timeout: j.limits.timeout(), MaxOutput: j.limits.maxOutput(),
		// Of two values for one name, the last holds.
		Env: append(command.BaseEnvironment(), "PATH="+strings.Join(o.searchPath(), string(filepath.ListSeparator)),
			"HOME="+temp, "TMPDIR="+temp, "WORKSPACE="+o.Workspace, "SKILL_DIR="+dir, "PYTHONDONTWRITEBYTECODE=1"),
	}
	if Confined() {
		policy := o.policy()
		policy.Read, policy.Write = append(policy.Read, dir, scratch), []string{o.Workspace, temp}
		process.Start = policy.Start
	}
	before := survey(o.Workspace)
	out, err := process.Run(ctx)
	if err != nil && out != nil && Confined() && strings.Contains(strings.ToLower(out.Stderr), "permission denied") {
		err = fmt.Errorf("%w (it can write only to the workspace, so give an output file as $WORKSPACE/NAME)", err)
	}
	return outcome{out, changed(before, survey(o.Workspace))}, err
}

// furnish puts in scratch what the job needs on disk. It gives the skill's folder,
// a temporary folder, and the arguments with full paths for the files that they name.
func (j *job) furnish(ctx context.Context, scratch string) (dir, temp string, args []string, err error) {
	dir, temp = j.skill.dir, filepath.Join(scratch, "tmp")
	if err := os.Mkdir(temp, 0o700); err != nil {
		return "", "", nil, err
	}
	if j.skill.embedded != nil {
		dir = filepath.Join(scratch, "skill")
		if err := j.skill.copyTo(dir); err != nil {
			return "", "", nil, err
		}
	}
	for _, arg := range j.args {
		option, value, _ := strings.Cut(arg, "=")
		if option += "="; !strings.HasPrefix(arg, "-") || value == "" {
			option, value = "", arg
		}
		if value, err = j.place(ctx, value, dir, scratch); err != nil {
			return "", "", nil, err
		}
		args = append(args, option+value)
	}
	return dir, temp, args, nil
}

// place gives the full path of an attachment or a workspace file, which a model
// knows only by the path that the file tools take. Any other value stays as it is.
func (j *job) place(ctx context.Context, value, dir, scratch string) (string, error) {
	for _, variable := range []string{"$WORKSPACE/", "${WORKSPACE}/"} {
		if rest, ok := strings.CutPrefix(value+"/", variable); ok {
			return filepath.Join(j.options.Workspace, rest), nil
		}
	}
	// A bare word may be a subcommand, whatever files there are.
	if !filepath.IsLocal(value) || !strings.ContainsAny(value, "./") {
		return value, nil
	}
	if name, ok := strings.CutPrefix(filepath.Clean(value), "attachments/"); ok && tool.CallOf(ctx).Attachments != nil {
		if data, err := fs.ReadFile(tool.CallOf(ctx).Attachments, name); err == nil {
			copied := filepath.Join(scratch, "attachments", name)
			if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
				return "", err
			}
			return copied, os.WriteFile(copied, data, 0o600)
		}
	}
	inWorkspace := filepath.Join(j.options.Workspace, value)
	if _, err := os.Lstat(filepath.Join(dir, value)); err != nil {
		if _, err := os.Lstat(inWorkspace); err == nil {
			return inWorkspace, nil
		}
	}
	return value, nil
}

func (s *Skill) copyTo(dir string) error {
	_, err := inside(s, func(folder fs.FS) (any, error) { return nil, os.CopyFS(dir, folder) })
	return err
}

type version struct{ size, modified int64 }

// survey notes the plain files of the workspace. It follows no link.
func survey(workspace string) map[string]version {
	files := map[string]version{}
	_ = fs.WalkDir(os.DirFS(workspace), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read cannot be downloaded
		switch {
		case err != nil:
		case len(files) == maxCompared:
			return fs.SkipAll
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil {
				files[name] = version{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	return files
}

func changed(before, after map[string]version) []string {
	names := []string{}
	for name, now := range after {
		if then, ok := before[name]; !ok || then != now {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names[:min(len(names), maxReported)]
}
