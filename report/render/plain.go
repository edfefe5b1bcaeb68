package render

import (
	"strconv"
	"strings"
	"unicode"
)

// Plain makes text from a dump safe for a terminal: control and invisible formatting characters,
// and bytes that are not UTF-8, become escapes.
func Plain(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		if invisible(r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

func invisible(r rune) bool { return (r < ' ' || r > '~') && !unicode.IsGraphic(r) }
