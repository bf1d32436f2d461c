package customers

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
)

// A spreadsheet evaluates a cell that starts with one of these signs, and in
// some languages it starts a cell at each semicolon. An apostrophe stops that.
// Apostrophes that were there already get one more, so Import can undo it.
var (
	formula = regexp.MustCompile(`(^|;)([ "]*)('*[=+\-@＝＋－＠])`)
	defused = regexp.MustCompile(`(^|;)([ "]*)'('*[=+\-@＝＋－＠])`)
)

// Export writes the table as CSV that holds no live formula, and that Import
// reads back exactly.
func (b *Book) Export(ctx context.Context, to io.Writer) error {
	// Without a byte-order mark, Excel does not read the file as UTF-8.
	if _, err := io.WriteString(to, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(to)
	records := [][]string{heading()}
	// Page by page, so that a slow download holds no database connection.
	for after := int64(0); ; records = nil {
		list, err := b.reader(ctx).find(where{}.and("id > ?", after), longestPage)
		if err != nil {
			return err
		}
		for _, c := range list {
			for _, f := range c.fields() {
				*f.value = formula.ReplaceAllString(*f.value, "$1$2'$3")
			}
			records, after = append(records, c.cells()), c.ID
		}
		if err := out.WriteAll(records); err != nil || len(list) < longestPage {
			return err
		}
	}
}
