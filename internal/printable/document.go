package printable

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// JSON escapes what an encoder has left raw and [Line] would not. The document's values stay the same.
func JSON(document string) string {
	return respell(document, func(r rune) (escape string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escape += fmt.Sprintf(`\u%04x`, unit)
		}
		return escape
	})
}

// XML is [JSON] for a document that is indented with spaces, and has no comments or CDATA.
func XML(document string) string {
	return respell(document, func(r rune) string { return fmt.Sprintf("&#x%X;", r) })
}

func respell(document string, escape func(rune) string) string {
	var out strings.Builder
	for _, r := range document {
		if shows(r) || r == '\n' {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(r))
		}
	}
	return out.String()
}
