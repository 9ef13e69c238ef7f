package bt

import (
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt/script"
)

// Element is one node as a file describes it. Every instance of its tree shares it,
// and nothing changes it once the file has been read.
type Element struct {
	Spec   *Spec
	Name   string // the name attribute; without one the type's name, or a SubTree's ID
	File   string
	Line   int
	Format Format

	Attrs              // as written, in order
	Bindings []Binding // the ports that are given, in order, then those that have a default
	Guards   *Guards   // nil if there is no pre- or post-condition
	Children []*Element
	Top      *Element // of its own tree; set only if its type has a CheckWhole
	Call     *Call    // set on a SubTree, which has no Children

	// Reads and Writes are the keys that it uses other than through a {key} port, as in scripts.
	Reads, Writes []string
	// WritesAny is set if a key's value decides which keys it writes.
	WritesAny bool
	// Updates are those of Writes that must have a value already.
	Updates []string
	// Fields and Cases are for the loader to follow values from key to key.
	Fields []KeyField
	Cases  *Cases
	// Defect, if set, is an error that the node raises when it is ticked. See [Check.Defectf].
	Defect error
	// ExtraWeight is what a Check adds to [Element.Weight], for what a node holds that its text does not show.
	ExtraWeight int64

	scripts []*script.Program
}

// Attr is an XML attribute.
type Attr struct {
	Name, Value string
	Line        int // 0 if it is from no file
}

// Attrs are the attributes of one element.
type Attrs []Attr

// Binding is what a file gives a port: a literal or a blackboard key.
type Binding struct {
	Port  *Port
	Name  string // the attribute; for a member of a family this is not Port.Name
	Text  string // as written
	Key   string // the key that Text names, or "" if it is a literal
	Given bool   // false if Text is the port's default
}

// Call is what a SubTree element says: the tree to run, and how that tree's blackboard is joined to the caller's.
type Call struct {
	ID   string
	Root *Element

	Board     *Blackboard       // if set, the subtree has this root blackboard, and shares nothing
	Shared    bool              // the subtree works on the caller's blackboard itself
	Autoremap bool              // keys that are not named below are the caller's
	Remaps    map[string]string // the subtree's key to the caller's
	Literals  map[string]Value  // keys of its own, with their first values
}

// Attr returns an attribute as it was written.
func (list Attrs) Attr(name string) (value string, ok bool) {
	for _, a := range list {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

// Binding returns what a port is bound to. ok is false if it was left out and has no default.
func (e *Element) Binding(port string) (b Binding, ok bool) {
	for _, b := range e.Bindings {
		if b.Name == port {
			return b, true
		}
	}
	return Binding{}, false
}

// Asks reports whether the element has the trait of that name.
func (e *Element) Asks() bool { return e.Spec.Asks != nil && e.Spec.Asks(e) }

// Moves reports whether the element has the trait of that name.
func (e *Element) Moves() bool { return e.Spec.Moves != nil && e.Spec.Moves(e) }

func (e *Element) hasOutput() bool {
	return slices.ContainsFunc(e.Bindings, func(b Binding) bool { return b.Port.Dir == Out })
}

// Family returns the bindings whose names start with prefix, such as "goal.", in the file's order.
func (e *Element) Family(prefix string) []Binding {
	var family []Binding
	for _, b := range e.Bindings {
		if strings.HasPrefix(b.Name, prefix) {
			family = append(family, b)
		}
	}
	return family
}

// Literal returns the value of a port that is bound to a good literal, its default included.
// It is for Check and Resource, which have no blackboard. A bad literal has been reported already.
func Literal[T any](e *Element, port string) (value T, ok bool) {
	convert := converter[T](e.Spec, port)
	if b, bound := e.Binding(port); bound && b.Key == "" {
		if v, err := convert(script.StringValue(b.Text)); err == nil {
			return v, true
		}
	}
	return value, false
}

// Gravity says how bad a problem with an element is.
type Gravity uint8

// The gravities, from least to worst.
const (
	Doubt  Gravity = iota // it runs, but probably not as meant
	Defect                // it is wrong, though BehaviorTree.CPP notices only when the node is ticked
	Fault                 // it cannot be built
)

// Check is what a Spec's Check gets: the element, with its children, and ways to report on it.
// Messages get the file and line put before them; they should name the node type themselves.
type Check struct {
	*Element
	Report func(g Gravity, message string)
	// Unreachable warns that the child with this index can never run.
	Unreachable func(child int, why string)
}

// Errorf reports an error.
func (c *Check) Errorf(format string, args ...any) { c.Report(Fault, fmt.Sprintf(format, args...)) }

// Warnf reports a warning.
func (c *Check) Warnf(format string, args ...any) { c.Report(Doubt, fmt.Sprintf(format, args...)) }

// Defectf reports an error that BehaviorTree.CPP raises only when the node is ticked.
// It refuses the file like any other, unless the file is loaded leniently.
func (c *Check) Defectf(format string, args ...any) { c.Report(Defect, fmt.Sprintf(format, args...)) }

// UsesScript notes the keys that a script reads and writes, for the warning about keys that nothing writes.
func (e *Element) UsesScript(p *script.Program) {
	e.scripts = append(e.scripts, p)
	e.Reads = append(e.Reads, p.Reads()...)
	e.Writes = append(e.Writes, p.Writes()...)
	for _, key := range p.Writes() {
		if !p.Creates(key) {
			e.Updates = append(e.Updates, key)
		}
	}
}
