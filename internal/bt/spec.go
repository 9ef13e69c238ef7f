package bt

import (
	"cmp"
	"strings"
)

// Kind says what part a node type plays in a tree.
type Kind uint8

// The kinds. Actions and conditions are leaves.
const (
	KindAction Kind = iota
	KindCondition
	KindControl
	KindDecorator
	KindSubTree
)

// String returns the kind's XML tag: Action, Condition, Control, Decorator or SubTree.
func (k Kind) String() string {
	return [...]string{"Action", "Condition", "Control", "Decorator", "SubTree"}[k]
}

// IsLeaf reports whether nodes of this kind have no children.
func (k Kind) IsLeaf() bool { return k <= KindCondition }

// Format is a dialect of the tree language, named after the BehaviorTree.CPP release that reads it.
type Format uint8

// The formats. Where a Format restricts something, the zero value means both.
const (
	Format3 Format = 3
	Format4 Format = 4
)

// Spec is the one declaration of a node type. Validation, the editor palette,
// the reference page and the running node all come from it.
type Spec struct {
	Name  string
	Kind  Kind
	Doc   string // plain sentences; the first one stands alone as a summary
	Ports []Port

	// AliasOf names the type that this one is only another name for. See [Spec.Alias].
	AliasOf string
	// Only restricts the type to one format.
	Only Format
	// Counterpart names what the other format has in its place, if anything.
	Counterpart string
	// Standard marks a type of BehaviorTree.CPP itself, which Groot2 knows without a palette.
	Standard bool

	// The traits say what a node means. Without any, nothing is assumed of it. Only the checks that refuse
	// what BehaviorTree.CPP's parser refuses go by a type's name, as that parser does.

	// Instant marks an action that always finishes in the tick that starts it,
	// so that validation does not warn of it being restarted.
	Instant bool
	// Guard marks a condition that succeeds when the robot must not go on with its work. See [Node.Holder].
	Guard bool
	// Emergency marks a Guard that holds while an emergency stop is set.
	Emergency bool
	// Reactive marks a control that begins every tick at its first child, and halts a later one when an earlier one decides.
	Reactive bool
	// Rechecks marks a control that is not Reactive, but also ticks earlier children again while a later one runs.
	Rechecks bool
	// Sequence marks a control that goes on to its next child when one succeeds, and fails with the first that fails.
	Sequence bool
	// Fallback marks a control that goes on to its next child when one fails, and succeeds with the first that succeeds.
	Fallback bool
	// Parallel marks a control that runs all its children at the same time.
	Parallel bool
	// Branches is for a control whose first child decides: the result of it that leads to each of the others.
	Branches []Status
	// PassesThrough marks a decorator that starts its child at once, and is over when the child succeeds.
	PassesThrough bool
	// Unconditional marks a node that begins every run with its first child. The five traits above imply it.
	Unconditional bool
	// Repeats marks a node that is there to run a child again after it has succeeded, as Repeat is.
	// A retry after a failure is not that, nor is a second look at an earlier child to see whether it still holds.
	Repeats bool
	// Tallies marks a node that counts its child's result as work done or failed. Under it, a node that a guard holds always waits.
	Tallies bool
	// Steady marks a node that need not be polled: to tick it again changes nothing, until a key is written or it asks for a tick.
	// Of an action that is not Instant, that is said only while it runs. See [Tree.Rests].
	Steady bool
	// Slot marks a leaf that only keeps a place for a [Graft].
	Slot bool
	// Asks, if set, reports whether a leaf only waits for a yes or a no, and so can guard a running branch. See [Question].
	Asks func(e *Element) bool
	// Waits, if set, reports whether an action only lets time pass, so that its end is not why the robot stopped.
	Waits func(e *Element) bool
	// StaysDone, if set, reports whether an action that has succeeded does so again at once, until its work has been undone.
	StaysDone func(e *Element) bool
	// HasSequel, if set, reports whether a leaf calls [Node.OnSequelDone], so that a failure may rewind its sequence.
	HasSequel func(e *Element) bool
	// CleansUp, if set, reports whether a halt of the node may leave its last child to finish. See [Node.CleanUp].
	CleansUp func(e *Element) bool
	// Pure, if set, reports whether a node goes by nothing but its children, its ports, its scripts and its timers, and gives out
	// all that it keeps to a [Memory] that is Whole. An [Explorer] can run such a node. Of any other it is only assumed
	// that it ticks one child at a time, and ticks or halts one that is running.
	Pure func(e *Element) bool
	// Senses, if set, says what a condition answers from.
	Senses func(e *Element) Sense
	// Unknown marks what stands in for a type that is not known.
	Unknown bool
	// Moves, if set, tells validation whether an action may move the robot. See [Action.Moves].
	Moves func(e *Element) bool

	// Returns, if set, tells validation what an element can return. usual is what a leaf of its kind, a decorator's
	// child, or a plain Sequence or Fallback of its children can. Any other node, and a decorator without this, may return anything.
	Returns func(e *Element, usual Results) Results
	// Check, if set, reports what the declared ports cannot show. It runs once per element
	// when a file is read, after the ports were checked, and must not need ROS.
	// It also runs if a port was missing or bad.
	Check func(c *Check)
	// CheckWhole, if set, runs after Check, once the SubTree elements below have their trees. It returns its work, in bytes read or the like.
	CheckWhole func(c *Check) (work int)
	// Resource, if set, names what an instance needs for itself while it runs, such as an action
	// server, or returns "" if that is not known. Two parallel leaves on one resource get a warning.
	Resource func(e *Element) string
	// Prepare, if set, is called for each element of a file that is about to be run, also for those
	// of trees that may only be built later. It is for what must be heard from now on, and runs where [Config.OnOpen] does.
	Prepare func(e *Element)
	// New makes the behavior of one node. It may run on any goroutine while other trees are ticked, and its node may never be used.
	// So it only reads ports and allocates; all else belongs in [Config.OnOpen]. Validation never calls it.
	New func(c *Config) (Behavior, error)
}

// Alias returns the same type under another name.
func (s Spec) Alias(name string) Spec {
	s.Name, s.AliasOf = name, cmp.Or(s.AliasOf, s.Name)
	return s
}

// Loops reports whether one run of the node can take its child through several successes.
func (s *Spec) Loops() bool { return s.Repeats && !s.PassesThrough }

// Direction says whether a node reads a port, writes it, or both.
type Direction uint8

// The directions.
const (
	In Direction = iota
	Out
	InOut
)

// String returns input, output or inout.
func (d Direction) String() string { return [...]string{"input", "output", "inout"}[d] }

// Port declares one attribute of a node type.
type Port struct {
	// Name may end in "*" to declare a family: "goal.*" stands for every attribute
	// that starts with "goal.", and "*" for any attribute at all.
	Name string
	Dir  Direction
	Type *Type // nil means Any
	// Default is used if the attribute is left out. It is a literal or a {key}; "" is no default.
	Default string
	// Required makes it an error to leave out a port that has no default.
	Required bool
	// Tolerant says that the node does without the port if its key has no value.
	Tolerant bool
	// Guesses, on an input of a Pure node, returns texts that between them make the node do all that any value could. "" is no value.
	Guesses func(e *Element) []string
	// Counts marks the input that limits the rounds of a loop. See [Node.CountUp].
	Counts bool
	Doc    string
	// Group is set by [NewPortGroup]. A port without one is its type's own.
	Group *PortGroup

	// Only restricts the port to one format.
	Only Format
	// Counterpart names the port that the other format has in its place, if any.
	Counterpart string
	// FixesKey gives the port's type to its key, as BehaviorTree.CPP does for its built-in nodes.
	// Other ports leave the key alone and convert what they read.
	FixesKey bool
}

// IsFamily reports whether the port stands for every attribute with its prefix.
func (p *Port) IsFamily() bool { return strings.HasSuffix(p.Name, "*") }

// Port returns the declaration that covers an attribute, or nil.
// A port of that very name comes before any family, and an earlier family before a later one.
func (s *Spec) Port(attribute string) *Port {
	var family *Port
	for i := range s.Ports {
		p := &s.Ports[i]
		if p.Name == attribute {
			return p
		}
		if family == nil && p.IsFamily() && strings.HasPrefix(attribute, p.Name[:len(p.Name)-1]) {
			family = p
		}
	}
	return family
}
