package customers

import (
	"context"
	"io"

	"signoff/agents/tool/sheet"
)

// Export writes the table as CSV that holds no live formula, and that Import reads back exactly.
func (b *Book) Export(ctx context.Context, to io.Writer) error {
	out, err := sheet.NewWriter(to, heading())
	if err != nil {
		return err
	}
	// Page by page, so that a slow download holds no database connection.
	for after := int64(0); ; {
		list, err := b.reader(ctx).find(where{}.and("id > ?", after), longestPage)
		if err != nil {
			return err
		}
		for _, c := range list {
			if err := out.Write(c.cells()); err != nil {
				return err
			}
			after = c.ID
		}
		if len(list) < longestPage {
			return out.Flush()
		}
	}
}
