package printable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/printable"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`Tür "2" \ 門 �`:     `Tür "2" \ 門 �`,
		"می\u200cروم":       "می\u200cروم",
		"a\r\nb\u2028":      `a\r\nb\u2028`,
		"\x1b[2J\u009b\x7f": `\x1b[2J\u009b\x7f`,
		"\u202eab\u2066":    `\u202eab\u2066`,
		"\xff":              `\xff`,
	} {
		assert.Equal(t, want, printable.Line(text))
	}
}
