package catalog

import (
	"regexp"
	"strings"

	"bt_executor/internal/printable"
)

// This file turns plain text into Markdown that shows just that text, in a paragraph, a heading or a table's cell.

var (
	// A word's punctuation stays outside its code span.
	wordParts = regexp.MustCompile(`^(\(*)(.*?)([,.;:)?!]*)$`)
	plainWord = regexp.MustCompile(`^[\pL\pM\pN\x{200c}\x{200d}'./%-]*$`)
	// A bare address, and what would make a paragraph a list or a rule.
	address    = regexp.MustCompile(`(?i)www\.`)
	startsList = regexp.MustCompile(`^(-|\d+[.)]$)`)
	backticks  = regexp.MustCompile("`+")
)

// prose sets as code each word that could be markup. Backslashes would not do: GitHub links an e-mail address in spite of them.
func prose(text string) string {
	words := strings.Fields(printable.Line(text))
	for i, word := range words {
		if parts := wordParts.FindStringSubmatch(word); i == 0 && startsList.MatchString(word) {
			words[i] = code(word)
		} else if !plainWord.MatchString(parts[2]) || address.MatchString(word) {
			words[i] = parts[1] + code(parts[2]) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

// code leaves a | outside its spans, since renderers disagree on one within them.
func code(text string) string {
	pieces := strings.Split(printable.Line(text), "|")
	for i, piece := range pieces {
		fence := "`"
		for _, run := range backticks.FindAllString(piece, -1) {
			fence = max(fence, run+"`")
		}
		if fence != "`" {
			piece = " " + piece + " "
		}
		if piece != "" {
			pieces[i] = fence + piece + fence
		}
	}
	return strings.Join(pieces, `\|`)
}
