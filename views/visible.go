package views

import (
	"context"
	"fmt"
	"html"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
)

// Visible writes text with each invisible or direction-changing character named,
// so that what a person approves is what they can read.
func Visible(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		var out strings.Builder
		rest := text
		for at := strings.IndexFunc(rest, unseen); at >= 0; at = strings.IndexFunc(rest, unseen) {
			r, width := utf8.DecodeRuneInString(rest[at:])
			name := fmt.Sprintf("U+%04X", r)
			if r == '\r' {
				name = "CR"
			}
			out.WriteString(html.EscapeString(rest[:at]) + `<mark class="unseen">` + name + `</mark>`)
			rest = rest[at+width:]
		}
		_, err := io.WriteString(w, out.String()+html.EscapeString(rest))
		return err
	})
}

func unseen(r rune) bool {
	const blankBraille = '\u2800'
	return r != '\n' && r != '\t' && (!unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}
