// Package literal reads the text that people write for a value, so that it means the same in every
// port, field, key and script. It imports nothing of the project.
//
//	number    12, 0042, -1.5e3, 0x1F, inf, nan; whole ones are exact to 64 bits
//	bool      true, False, 1, 0
//	duration  seconds (1.5), or with a unit (200ms)
//	pose      x;y;yaw, or Nav2's stamp_ns;frame;x;y;z;qx;qy;qz;qw
//	list      a;b or [a, b], and | between items that have a ; of their own
//	record    {x: 1, y: 2}, which is YAML, and so JSON too
//
// Any of them may be JSON after json:, as BehaviorTree.CPP writes it.
package literal

import "strings"

const jsonPrefix = "json:"

// trim takes off what may stand around a value.
func trim(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), jsonPrefix))
}
