package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"signoff/agents/tool"
)

const (
	// maxFileSize bounds any file that is held in memory.
	maxFileSize = 32 << 20
	// maxReadSize bounds the text of one read_file call.
	maxReadSize   = 1 << 20
	maxListed     = 500
	byteOrderMark = "\ufeff"
)

type readArgs struct {
	Path     string `json:"path"`
	FromLine int    `json:"from_line,omitempty"`
	Lines    int    `json:"lines,omitempty"`
}

func (a readArgs) sentence() string {
	if a.Lines > 0 {
		return fmt.Sprintf("Read %s of %s from line %d", count(a.Lines, "line"), a.Path, max(a.FromLine, 1))
	}
	if a.FromLine > 1 {
		return fmt.Sprintf("Read %s from line %d", a.Path, a.FromLine)
	}
	return "Read " + cmp.Or(a.Path, "a file")
}

// prepareRead settles the path's spelling, so that a rule about it sees one form.
func (w *Workspace) prepareRead(ctx context.Context, in readArgs) (prepared tool.Prepared, err error) {
	given := in.Path
	if in.Path, err = w.view(ctx).clean(given); err == nil && in.Path != given {
		prepared.Args, err = tool.Encode(in)
	}
	return prepared, err
}

func (w *Workspace) read(ctx context.Context, in readArgs) (string, error) {
	if in.FromLine < 0 || in.Lines < 0 {
		return "", errors.New("from_line and lines cannot be negative; the first line is 1")
	}
	v := w.view(ctx)
	name, info, err := v.find(ctx, in.Path)
	if err != nil {
		return "", err
	}
	whole, err := v.load(name, info)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(whole, byteOrderMark)
	if in.FromLine > 1 {
		if text = text[lengthOfLines(text, in.FromLine-1):]; text == "" {
			return "", fmt.Errorf("%s has only %s; give a smaller from_line", name, count(lineCount(whole), "line"))
		}
	}
	if in.Lines > 0 {
		text = text[:lengthOfLines(text, in.Lines)]
	}
	if err := mustBeText(name, text); err != nil {
		return "", err
	}
	if len(text) > maxReadSize {
		return "", fmt.Errorf("%s has %s, and one read gives at most %d MiB; set from_line and lines, or use search_files",
			name, count(lineCount(whole), "line"), maxReadSize>>20)
	}
	return text, nil
}

func (v view) load(name string, info fs.FileInfo) (string, error) {
	if err := mustBePlain(name, info); err != nil {
		return "", err
	}
	if err := mustFit(name, info.Size()); err != nil {
		return "", err
	}
	var content strings.Builder
	content.Grow(int(info.Size()))
	if err := v.copy(&content, name, info.Size()); err != nil {
		return "", err
	}
	return content.String(), mustFit(name, int64(content.Len()))
}

// copy takes the size only as a hint, since the file may have grown.
func (v view) copy(to io.Writer, name string, size int64) error {
	file, err := v.Open(name)
	if err == nil {
		_, err = io.CopyBuffer(to, io.LimitReader(file, maxFileSize+1), make([]byte, min(max(size, 512), 32<<10)))
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return failure("read", name, err)
	}
	return nil
}

func mustFit(name string, size int64) error {
	if size > maxFileSize {
		return fmt.Errorf("%s is over the limit of %d MiB for a file; split it", name, maxFileSize>>20)
	}
	return nil
}

func isBinary(content string) bool { return strings.Contains(content, "\x00") }

func mustBeText(name, content string) error {
	if isBinary(content) || !utf8.ValidString(content) {
		return fmt.Errorf("%s is binary, or text in another encoding; only UTF-8 text can be used", name)
	}
	return nil
}

// lengthOfLines is the length in bytes of the first n lines.
func lengthOfLines(text string, n int) int {
	length := 0
	for line := range strings.Lines(text) {
		if n--; n < 0 {
			break
		}
		length += len(line)
	}
	return length
}

func lineCount(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

type listArgs struct {
	Path string `json:"path,omitempty"`
}

func (a listArgs) sentence() string { return "List the files in " + placeName(a.Path) }

func placeName(name string) string {
	if strings.Trim(name, "./") == "" {
		return "the workspace"
	}
	return name
}

type listing struct {
	// Entries are paths that the other tools take. A folder's ends in a slash.
	Entries []string `json:"entries"`
	Total   int      `json:"total"`
}

func (w *Workspace) list(ctx context.Context, in listArgs) (listing, error) {
	v := w.view(ctx)
	folder, info, err := v.find(ctx, in.Path)
	if err != nil {
		return listing{}, err
	}
	if !info.IsDir() {
		return listing{[]string{folder}, 1}, nil
	}
	entries, err := v.ReadDir(folder)
	if err != nil {
		return listing{}, failure("list", folder, err)
	}
	out := listing{[]string{}, len(entries)}
	for _, entry := range entries[:min(len(entries), maxListed)] {
		name := path.Join(folder, entry.Name())
		if entry.IsDir() {
			name += "/"
		}
		out.Entries = append(out.Entries, name)
	}
	return out, nil
}
