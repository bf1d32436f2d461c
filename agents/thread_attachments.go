package agents

import (
	"context"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// attachmentFolder is where the file tools show a thread's files.
const attachmentFolder = "attachments/"

// Limits on what a message brings.
const (
	MaxTextBytes = 8 << 20
	MaxFiles     = 10
	// spillBytes is the length from which a message is also kept as a file.
	spillBytes = 4 << 10
)

// File is a text file that belongs to a thread.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Attachment returns the text of one of a thread's files.
func (e *Engine) Attachment(ctx context.Context, threadID, name string) (string, error) {
	text, err := e.db.AttachmentText(ctx, threadID, name)
	return text, missing(err, "attachment", name)
}

func (f File) check() error {
	switch {
	case len(f.Text) > MaxTextBytes:
		return Refuse(ErrTooLarge, "%s is over the limit of %d MB: attach a part of it", f.Name, MaxTextBytes>>20)
	case !utf8.ValidString(f.Text) || strings.ContainsRune(f.Text, 0):
		return Refuse(ErrInvalid, "%s is not a text file: attach text, saved as UTF-8", f.Name)
	}
	return nil
}

// fileNames gives each of a thread's files a plain name of its own.
type fileNames map[string]bool

func (e *Engine) fileNames(ctx context.Context, threadID string) (fileNames, error) {
	files, err := e.db.Attachments(ctx, threadID)
	taken := fileNames{}
	for _, file := range files {
		taken[file.Name] = true
	}
	return taken, err
}

func (taken fileNames) claim(wanted string) string {
	name := plainName(wanted)
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	taken[name] = true
	return name
}

func plainName(wanted string) string {
	const longest = 120
	name := headline(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, wanted[strings.LastIndexAny(wanted, `/\`)+1:]), longest)
	if strings.Trim(name, ".") == "" {
		return "file.txt"
	}
	return name
}
