package files

import (
	"strings"
	"unicode/utf8"
)

// firstStandIn begins 256 private-use characters that each stand for one byte.
const firstStandIn = '\U0010FE00'

func isStandIn(r rune) bool { return r >= firstStandIn && r <= firstStandIn+0xff }

// asText spells any bytes as UTF-8, so that JSON can hold them. Unlike base64,
// it leaves text as it is, so a secret in a binary file is still found and masked.
func asText(content string) string {
	var text strings.Builder
	for content != "" {
		r, size := utf8.DecodeRuneInString(content)
		if r == utf8.RuneError && size == 1 || isStandIn(r) {
			r, size = firstStandIn+rune(content[0]), 1
		}
		text.WriteRune(r)
		content = content[size:]
	}
	return text.String()
}

// fromText reverses asText.
func fromText(text string) string {
	var content strings.Builder
	for _, r := range text {
		if isStandIn(r) {
			content.WriteByte(byte((r - firstStandIn) & 0xff))
		} else {
			content.WriteRune(r)
		}
	}
	return content.String()
}
