package literal

import (
	"encoding/json"
	"slices"
	"strings"
)

// JoinList writes items as a;b, or as ["a", "b"] if that would not be read back as the same items, as when they are poses.
func JoinList(items []string) string {
	text := strings.Join(items, ";")
	if len(items) == 1 { // which would otherwise be mere text
		text += ";"
	}
	back, _ := ParseList(text)
	if slices.EqualFunc(back, items, func(read any, item string) bool { return read == any(Bare(item)) }) {
		return text
	}
	quoted, _ := json.Marshal(items) // strings always can be
	return string(quoted)
}
