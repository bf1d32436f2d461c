// Package sheet writes CSV in which no cell is a live formula.
package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
)

// A spreadsheet may split a cell at a semicolon, a tab or a line's end, so each of those starts a cell too.
var (
	formula = regexp.MustCompile(`(^|[;\t\r\n])([ "]*)('*[=+\-@＝＋－＠])`)
	defused = regexp.MustCompile(`(^|[;\t\r\n])([ "]*)'('*[=+\-@＝＋－＠])`)
)

// Writer is a csv.Writer that puts an apostrophe before whatever would start a formula.
type Writer struct{ out *csv.Writer }

// NewWriter writes the heading, after the byte-order mark without which Excel does not read UTF-8.
func NewWriter(to io.Writer, heading []string) (*Writer, error) {
	if _, err := io.WriteString(to, "\ufeff"); err != nil {
		return nil, err
	}
	w := &Writer{csv.NewWriter(to)}
	return w, w.Write(heading)
}

// Write adds a row.
func (w *Writer) Write(cells []string) error {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = formula.ReplaceAllString(cell, "$1$2'$3")
	}
	return w.out.Write(safe)
}

// Flush sends the rows that are held back.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}

// Restore gives a cell as it was before Write.
func Restore(cell string) string { return defused.ReplaceAllString(cell, "$1$2$3") }
