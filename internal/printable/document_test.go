package printable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/printable"
)

func TestADocumentIsEscapedInItsOwnSyntax(t *testing.T) {
	const text = "門\u202e\u009b\U000e0041"
	assert.Equal(t, `"門\u202e\u009b\udb40\udc41"`+"\n", printable.JSON(`"`+text+"\"\n"))
	assert.Equal(t, "<a>門&#x202E;&#x9B;&#xE0041;</a>\n", printable.XML("<a>"+text+"</a>\n"))
}
