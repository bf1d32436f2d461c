package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

type appendArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a appendArgs) path(view) string { return a.Path }
func (a appendArgs) sentence() string { return "Append to " + cmp.Or(a.Path, "a file") }

func (w *Workspace) planAppend(ctx context.Context, in appendArgs) (change, error) {
	if in.Content == "" {
		return change{}, errors.New("content is empty; give the text to add")
	}
	before, err := w.writable(ctx, in.Path)
	if err != nil {
		return change{}, err
	}
	if before.notText != nil {
		return change{}, fmt.Errorf("cannot append: %w", before.notText)
	}
	in.Path = before.name
	after := appendLines(before.content, in.Content)
	c := change{args: in, before: before, after: after, amountsToWrite: true}
	return c, mustFit(in.Path, int64(len(after)))
}

// appendLines adds whole lines, with the last line ending that text has. Every byte of text stays.
func appendLines(text, lines string) string {
	if !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	lastLineIsOpen := strings.TrimPrefix(text, byteOrderMark) != "" && !strings.HasSuffix(text, "\n")
	if lastLineIsOpen && !strings.HasPrefix(withLF(lines), "\n") {
		lines = "\n" + lines
	}
	lastEnd := strings.LastIndexByte(text, '\n')
	if lastEnd < 0 {
		return text + lines
	}
	lines = withLF(lines)
	if strings.HasSuffix(text[:lastEnd], "\r") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return text + lines
}
