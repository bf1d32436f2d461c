package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"signoff/agents/spec"
	"signoff/agents/tool/command"
)

const cloneTimeout = 2 * time.Minute

// treePage matches the address of a folder's page on GitHub or GitLab.
var treePage = regexp.MustCompile(`^((?:/[^/]+){2,}?)(?:/-)?/tree/([^/]+)/?(.*)$`)

// StageGit clones a repository for a person to look at. The address is http or
// https, and may end in #BRANCH or be a folder's page, …/tree/BRANCH/FOLDER.
func (l *Library) StageGit(ctx context.Context, address string) (*Staged, error) {
	remote, err := url.Parse(strings.TrimSpace(address))
	if err != nil || remote.Scheme != "https" && remote.Scheme != "http" || remote.Host == "" {
		return nil, errors.New("give the repository's address, starting with https://")
	}
	if remote.User != nil {
		return nil, errors.New("take the name and password out of the address; for a private repository, set up a git credential helper or add a zip")
	}
	origin, branch, subfolder := remote.String(), remote.Fragment, "."
	if parts := treePage.FindStringSubmatch(remote.Path); parts != nil {
		remote.Path, branch, subfolder = parts[1], parts[2], filepath.Clean(parts[3])
	}
	if !filepath.IsLocal(subfolder) {
		return nil, fmt.Errorf("%s leads outside the repository; give a folder inside it", origin)
	}
	remote.Fragment, remote.RawQuery = "", ""
	return l.stage(origin, subfolder, func(dir string) (spec.Problems, error) {
		if err := clone(ctx, remote.String(), branch, dir); err != nil {
			return nil, err
		}
		return keepPlainFiles(dir)
	})
}

func clone(ctx context.Context, remote, branch, dir string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return errors.New("git is not installed; install it, or add a zip")
	}
	args := []string{"clone", "--quiet", "--depth=1", "--no-tags", "--template="}
	if branch != "" {
		args = append(args, "--branch="+branch)
	}
	env := append(command.BaseEnvironment(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=http:https", "GIT_LFS_SKIP_SMUDGE=1")
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy", "HTTPS_PROXY", "NO_PROXY"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	_, err = command.Process{Name: "git clone", Path: git, Args: append(args, "--", remote, dir), Dir: filepath.Dir(dir), Env: env, Timeout: cloneTimeout}.Run(ctx)
	return err
}

// keepPlainFiles removes Git's own folder and every link, and applies the limits of a zip.
func keepPlainFiles(dir string) (problems spec.Problems, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if err := root.RemoveAll(".git"); err != nil {
		return nil, err
	}
	var count, total int64
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			problems = append(problems, warning(name, linkLeftOut))
			return root.Remove(name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if count, total = count+1, total+info.Size(); count > maxFiles || total > maxUnpacked {
			return errTooLarge
		}
		return nil
	})
	return problems, err
}
