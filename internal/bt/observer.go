package bt

import "slices"

// Transition is a change in one node. A child's comes before its parent's.
type Transition struct {
	Node     *Node
	From, To Status
	Halted   bool // it was running and has been halted; To is Idle
}

// Reason returns the cause of a halt, or else the node's [Node.Reason] for its result.
// It is worked out when asked, so ask during the call to the observer.
func (t Transition) Reason() string {
	if t.To == Idle && !t.Halted {
		return ""
	}
	return t.Node.Reason()
}

// Observer hears of transitions as they happen, in the middle of a tick or a halt.
// It must not block, tick or halt.
type Observer func(Transition)

// Filter chooses the transitions that an observer hears.
type Filter uint8

const (
	// Changes is a start, a finish, a halt, or a result that differs from the node's last one.
	// From and To are values of [Node.Last]. A tick that changes nothing costs nothing.
	Changes Filter = iota
	// Everything is every change of [Node.Status], so a condition that keeps failing
	// goes from Idle to Failure and back on each tick. It slows every tick down.
	Everything
)

type subscription struct {
	filter  Filter
	observe Observer
}

// Observe adds an observer, and returns the function that removes it.
func (t *Tree) Observe(filter Filter, observe Observer) (stop func()) {
	s := &subscription{filter, observe}
	t.setObservers(append(slices.Clone(t.observers), s))
	return func() {
		t.setObservers(slices.DeleteFunc(slices.Clone(t.observers), func(o *subscription) bool { return o == s }))
	}
}

func (t *Tree) setObservers(observers []*subscription) {
	t.observers, t.tracers = observers, 0
	for _, s := range observers {
		if s.filter == Everything {
			t.tracers++
		}
	}
	if t.tracers == 0 {
		return
	}
	for _, n := range t.nodes {
		n.steady = unsteady
	}
}

func (t *Tree) notify(filter Filter, transition Transition) {
	if !transition.Node.Attached() { // a clean-up may go on after a graft, but has no UID then
		return
	}
	for _, s := range t.observers {
		if s.filter == filter {
			t.protect(transition.Node, func() { s.observe(transition) })
		}
	}
}
