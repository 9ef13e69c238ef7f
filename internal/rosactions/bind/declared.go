package bind

import (
	"fmt"
	"regexp"
	"sync"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/builtin"
)

// This file checks the names that users give to leaves of their own.

var (
	leafName = regexp.MustCompile(`^[\pL_][\pL\pN_.:-]*$`)
	portName = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)

	builtins = sync.OnceValue(builtin.Registry)
)

// IsBuiltIn reports whether a name is that of one of the engine's own node types.
func IsBuiltIn(name string) bool { return builtins().Lookup(name) != nil }

// CheckLeafName reports why a user's leaf cannot have a name. It may replace any leaf but the built-in and the generic ones.
func CheckLeafName(r *bt.Registry, name string) error {
	if !leafName.MatchString(name) {
		return fmt.Errorf("%q cannot be the name of an XML element", name)
	}
	if old := r.Lookup(name); IsBuiltIn(name) || old != nil && IsGeneric(old) {
		return fmt.Errorf("%s is built in and cannot be replaced; choose another name", name)
	}
	return nil
}

// CheckPortName reports why a port of a leaf cannot have a name.
func CheckPortName(leaf, port string) error {
	if !portName.MatchString(port) || port == "name" || port == "ID" {
		return fmt.Errorf("%s cannot have a port called %q: start with a letter, and leave name and ID to the tree", leaf, port)
	}
	return nil
}
