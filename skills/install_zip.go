package skills

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"signoff/agents/spec"
)

const (
	// maxZipSize bounds an upload, in bytes.
	maxZipSize  = 50 << 20
	maxUnpacked = 200 << 20
	maxNesting  = 32
	linkLeftOut = "this is a link or a special file, and was left out"
)

var errTooLarge = fmt.Errorf("it is over the limit of %d files or %d MiB; add a zip of only the skills that you want", maxFiles, maxUnpacked>>20)

// StageZip unpacks a zip for a person to look at. name is what errors call it.
func (l *Library) StageZip(name string, upload io.Reader) (*Staged, error) {
	return l.stage(name, "", func(dir string) (spec.Problems, error) {
		data, err := io.ReadAll(io.LimitReader(upload, maxZipSize+1))
		if err != nil {
			return nil, err
		}
		if len(data) > maxZipSize {
			return nil, fmt.Errorf("it is over the limit of %d MiB; zip only the skills that you want", maxZipSize>>20)
		}
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			return nil, fmt.Errorf("it cannot be read as a zip (%w); zip the skill's folder again", err)
		}
		if err := checkZip(archive); err != nil {
			return nil, err
		}
		return unzip(archive, dir)
	})
}

// entryPath also takes the backslashes that some Windows tools write.
func entryPath(entry *zip.File) string { return path.Clean(strings.ReplaceAll(entry.Name, `\`, "/")) }

// checkZip can trust the stated sizes, since the reader fails on an entry that is longer.
func checkZip(archive *zip.Reader) error {
	var total uint64
	for i, entry := range archive.File {
		total += min(entry.UncompressedSize64, maxUnpacked+1)
		switch name := entryPath(entry); {
		case !filepath.IsLocal(name):
			return fmt.Errorf("the entry %q leads outside the zip's folder, so nothing was unpacked", entry.Name)
		case strings.Count(name, "/") > maxNesting:
			return fmt.Errorf("an entry lies more than %d folders deep; flatten it", maxNesting)
		case i == maxFiles || total > maxUnpacked:
			return errTooLarge
		}
	}
	return nil
}

func unzip(archive *zip.Reader, dir string) (problems spec.Problems, err error) {
	for _, entry := range archive.File {
		name := entryPath(entry)
		switch folders := "/" + strings.ToLower(name) + "/"; {
		case entry.Mode().IsDir() || strings.HasSuffix(entry.Name, `\`):
		case strings.Contains(folders, "/.git/") || strings.Contains(folders, "/__macosx/"):
		case !entry.Mode().IsRegular():
			problems = append(problems, warning(name, linkLeftOut))
		default:
			if err := extract(entry, filepath.Join(dir, name)); err != nil {
				if pathError, ok := errors.AsType[*fs.PathError](err); ok {
					err = pathError.Err
				}
				return nil, fmt.Errorf("the entry %q cannot be unpacked: %w", entry.Name, err)
			}
		}
	}
	return problems, nil
}

func extract(entry *zip.File, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	from, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|entry.Mode()&0o100) //nolint:gosec // checkZip has passed the path, and no link is ever made
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.LimitReader(from, maxUnpacked))
	return cmp.Or(err, to.Close())
}
