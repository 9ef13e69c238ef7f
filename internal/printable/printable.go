// Package printable keeps users' text from acting on a terminal. It imports nothing of the project.
package printable

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Line spells out, as Go would, whatever could start another line, command a terminal or turn the text around.
func Line(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if shows(r) && (r != utf8.RuneError || size > 1) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

// shows admits the two joiners, without which Persian words and many emoji fall apart.
func shows(r rune) bool { return strconv.IsGraphic(r) || r == '\u200c' || r == '\u200d' }
