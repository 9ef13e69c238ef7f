package bt

// Behavior is the logic of one node.
type Behavior interface {
	// Tick does a step of work without blocking, and returns any status but Idle.
	// n.Status() is still what it was before this tick.
	Tick(n *Node) Status
	// Halt stops the work and forgets it, so that the next tick starts afresh.
	// cause says why, in plain words.
	//
	// A leaf is halted only while it is running. A node with children may also be halted when
	// it is not, to make it forget; the engine resets its children afterwards.
	Halt(n *Node, cause string)
}

// Explainer is a Behavior that can put its last result, or what it waits for, into words.
// It is asked only when somebody wants to know, so a tick pays nothing for it.
// See [Node.Say] for what to write.
type Explainer interface {
	// Explain returns "" if there is nothing to say. The node may have been reset
	// by then, or even closed: n.Last() is the result to explain.
	Explain(n *Node) string
}

// Func is a Behavior that has nothing to halt.
type Func func(n *Node) Status

// Tick calls f.
func (f Func) Tick(n *Node) Status { return f(n) }

// Halt does nothing.
func (Func) Halt(*Node, string) {}

// Condition is a Behavior that succeeds or fails at once.
type Condition struct {
	Holds func(n *Node) bool
	Why   func(n *Node) string // optional; see [Explainer]
}

// Tick returns Success if the condition holds.
func (c *Condition) Tick(n *Node) Status { return SuccessIf(c.Holds(n)) }

// Halt does nothing, as a condition never runs.
func (*Condition) Halt(*Node, string) {}

// Explain calls Why.
func (c *Condition) Explain(n *Node) string { return explainWith(c.Why, n) }

// Action is a Behavior that takes time. Once it has finished it repeats its result,
// without starting again, until its parent resets it; PipelineSequence relies on that.
//
// It does not start while a clean-up runs that could undo it, and is Running meanwhile.
type Action struct {
	Start   func(n *Node) Status        // the first tick
	Running func(n *Node) Status        // each further tick, for as long as Running is returned
	Halted  func(n *Node, cause string) // optional
	Why     func(n *Node) string        // optional; see [Explainer]
	// Moves, if set, reports whether it would move the robot. After a halt, a clean-up skips such an action.
	Moves func() bool
	// Yields, if set, reports whether there is a further clean-up to wait for.
	Yields func(n *Node) bool

	ticked  uint64
	waiting bool // to start
}

// Tick calls Start or Running.
func (a *Action) Tick(n *Node) Status {
	previous := a.ticked
	a.ticked = n.ticked
	switch {
	case n.status.Done():
		if n.note.at == previous {
			n.note.at = n.ticked // the same result, for the same reason
		}
		return n.status
	case n.InCleanUp() && a.moves():
		const why = "after a halt, a clean-up does not move the robot"
		if n.status == Running {
			n.haltBecause(why)
		}
		n.Say(why)
		return Skipped
	case n.status == Running && !a.waiting:
		return a.Running(n)
	}
	why := a.waitsFor(n)
	if a.waiting = why != ""; a.waiting {
		n.Say(why)
		return Running
	}
	return a.Start(n)
}

func (a *Action) moves() bool { return a.Moves != nil && a.Moves() }

// waitsFor says what keeps the action from starting, or is "".
func (a *Action) waitsFor(n *Node) string {
	switch {
	case n.FollowsCleanUp(), a.Yields != nil && a.Yields(n):
		return "waiting for a clean-up to end"
	case n.tree.unanswered && a.moves():
		return "waiting for a check to be answered"
	}
	return ""
}

// Halt calls Halted, if the action has started.
func (a *Action) Halt(n *Node, cause string) {
	if a.Halted != nil && !a.waiting {
		a.Halted(n, cause)
	}
}

// Explain calls Why.
func (a *Action) Explain(n *Node) string { return explainWith(a.Why, n) }

func explainWith(why func(*Node) string, n *Node) string {
	if why == nil {
		return ""
	}
	return why(n)
}
