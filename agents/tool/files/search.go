package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"
)

const (
	maxMatches = 50
	// excerptLength is in characters.
	excerptLength = 240
)

type searchArgs struct {
	Query string `json:"query"`
	Path  string `json:"path,omitempty"`
}

func (a searchArgs) sentence() string {
	return fmt.Sprintf("Search %s for %q", placeName(a.Path), a.Query)
}

type findings struct {
	// Total counts all matching lines, and comes first so that it survives any cut.
	Total int `json:"total"`
	// Matches are the first of them, as PATH:LINE: text.
	Matches []string `json:"matches"`
	// Names are files whose own name matches.
	Names []string `json:"names,omitempty"`
	// Skipped counts files that are binary, too large or unreadable.
	Skipped int `json:"skipped,omitempty"`
}

func (w *Workspace) search(ctx context.Context, in searchArgs) (findings, error) {
	found := findings{Matches: []string{}}
	query := strings.ToLower(strings.Trim(in.Query, "\r\n"))
	if strings.TrimSpace(query) == "" || strings.Contains(query, "\n") {
		return found, errors.New("query must be some text from a single line")
	}
	v := w.view(ctx)
	top, _, err := v.find(ctx, in.Path)
	if err != nil {
		return found, err
	}
	err = v.walk(ctx, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !found.searchFile(v, name, query) {
			found.Skipped++
		}
		return nil
	})
	return found, err
}

// searchFile reports whether the file could be searched.
func (f *findings) searchFile(v view, name, query string) bool {
	info, err := v.Stat(name)
	if err != nil {
		return false
	}
	if len(f.Names) < maxMatches && strings.Contains(strings.ToLower(info.Name()), query) {
		f.Names = append(f.Names, name)
	}
	content, err := v.load(name, info)
	if err != nil || isBinary(content) {
		return false
	}
	if !strings.Contains(strings.ToLower(content), query) { // as most do not, and this is quicker than line by line
		return true
	}
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(content, byteOrderMark)) {
		number++
		// Lowering keeps the number of characters, though not of bytes.
		before, _, matched := strings.Cut(strings.ToLower(line), query)
		if !matched {
			continue
		}
		if f.Total++; f.Total <= maxMatches {
			text := excerpt(strings.TrimRight(line, "\r\n"), utf8.RuneCountInString(before))
			f.Matches = append(f.Matches, fmt.Sprintf("%s:%d: %s", name, number, text))
		}
	}
	return true
}

// excerpt shortens a long line to the part around one of its characters.
func excerpt(line string, around int) string {
	first := max(0, min(around-excerptLength/3, utf8.RuneCountInString(line)-excerptLength))
	var out strings.Builder
	if first > 0 {
		out.WriteRune('…')
	}
	position := 0
	for _, r := range line {
		if position == first+excerptLength {
			out.WriteRune('…')
			break
		}
		if position >= first {
			out.WriteRune(r)
		}
		position++
	}
	return out.String()
}
