package bt

import (
	"fmt"

	"bt_executor/internal/bt/script"
)

// Guard is one of the pre- and post-conditions that format 4 allows on any node.
type Guard uint8

// The guards. The first four are tested in this order before a fresh node is ticked.
const (
	GuardFailureIf Guard = iota
	GuardSuccessIf
	GuardSkipIf
	GuardWhile
	GuardOnSuccess
	GuardOnFailure
	GuardOnHalted
	GuardPost
)

// GuardNames holds the attribute of each Guard.
var GuardNames = [...]string{"_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_onHalted", "_post"}

// Guards holds an element's script for each Guard, or nil.
type Guards [len(GuardNames)]*script.Program

// Results returns what the pre-conditions can make a node return without running it. g may be nil.
func (g *Guards) Results() (results Results) {
	for which, verdict := range verdicts {
		if g != nil && g[which] != nil {
			results |= Only(verdict)
		}
	}
	return results
}

// guarded wraps the behavior of a node that has guards, so that other nodes pay nothing for them.
type guarded struct {
	inner   Behavior
	scripts [len(GuardNames)]Script
	verdict [GuardWhile + 1]string // what the node says when that guard decides
}

// verdicts is the result of a node whose pre-condition decides.
var verdicts = [...]Status{GuardFailureIf: Failure, GuardSuccessIf: Success, GuardSkipIf: Skipped, GuardWhile: Skipped}

func guard(n *Node, guards *Guards) Behavior {
	g := &guarded{inner: n.behavior}
	for i, program := range guards {
		if program == nil {
			continue
		}
		g.scripts[i] = n.Bind(program)
		if Guard(i) <= GuardWhile {
			g.verdict[i] = fmt.Sprintf("%s %q is %t", GuardNames[i], program, Guard(i) != GuardWhile)
			if len(n.children) > 0 {
				g.verdict[i] = n.Name() + verbs[verdicts[i]] + " (" + g.verdict[i] + ")"
			}
		}
	}
	return g
}

func (g *guarded) Tick(n *Node) Status {
	result, decided := g.before(n)
	if !decided {
		n.bypassed = false
		result = g.inner.Tick(n)
	}
	if !result.Done() {
		return result
	}
	outcome := GuardOnSuccess
	if result == Failure {
		outcome = GuardOnFailure
	}
	for _, which := range [...]Guard{outcome, GuardPost} {
		if err := g.run(which); err != nil {
			n.settle(result) // it has finished, so the error must not halt it
			n.Abort(err)
		}
	}
	return result
}

func (g *guarded) before(n *Node) (result Status, decided bool) {
	if n.status == Running && g.decides(n, GuardWhile) {
		n.haltBecause(fmt.Sprintf("the _while condition of %s, %q, no longer holds", n.Name(), n.element.Guards[GuardWhile]))
		return g.decide(n, GuardWhile), true
	}
	for which := GuardFailureIf; which <= GuardWhile && n.Fresh(); which++ {
		if (which == GuardWhile || !n.Resumed()) && g.decides(n, which) {
			return g.decide(n, which), true
		}
	}
	return Idle, false
}

func (g *guarded) decides(n *Node, which Guard) bool {
	if g.scripts[which] == nil {
		return false
	}
	holds, err := g.scripts[which].Decide()
	if err != nil {
		n.Abort(fmt.Errorf("%s: %w", GuardNames[which], err))
	}
	return holds != (which == GuardWhile)
}

func (g *guarded) decide(n *Node, which Guard) Status {
	n.bypassed = n.bypassed || n.status == Idle
	n.Say(g.verdict[which])
	return verdicts[which]
}

func (g *guarded) run(which Guard) error {
	if g.scripts[which] == nil {
		return nil
	}
	if _, err := g.scripts[which].Eval(); err != nil {
		return fmt.Errorf("%s: %w", GuardNames[which], err)
	}
	return nil
}

func (g *guarded) Halt(n *Node, cause string) {
	running := n.status == Running
	g.inner.Halt(n, cause)
	if !running {
		return
	}
	n.ResetChildren()
	if err := g.run(GuardOnHalted); err != nil {
		n.Abort(err)
	}
}

func (g *guarded) Explain(n *Node) string { return explanation(g.inner, n) }
