package script

import (
	"fmt"
	"strconv"
	"strings"
)

// AsString returns a string, or a number as BehaviorTree.CPP turns it into one:
// a double has six decimals and a bool is 1 or 0. For display, use String.
func (v Value) AsString() (string, error) {
	switch v.kind {
	case String:
		return v.text(), nil
	case Int, Bool:
		return strconv.FormatInt(int64(v.bits), 10), nil
	case Double:
		s := strconv.FormatFloat(v.number(), 'f', 6, 64)
		return strings.ToLower(strings.TrimPrefix(s, "+")), nil // C spells them inf and nan
	}
	return "", fmt.Errorf("%s is not a string", v.describe())
}
