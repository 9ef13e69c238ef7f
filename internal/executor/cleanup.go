package executor

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// This file sees to the clean-ups that a halt has left to finish. Only the tree that is shown has any.

const awaitingCleanUp = "waiting for the last tree's clean-up to end"

// cleaning is a tree or a graft.
type cleaning interface{ CleansUp() bool }

// postponed is what is to be done when one has no clean-up left.
type postponed struct {
	cleaning
	do func()
}

func (e *Executor) cleansUp() bool { return e.shown != nil && e.shown.CleansUp() }

// wakeCleanUps has those of a halt ticked, also if the tree no longer is.
func (e *Executor) wakeCleanUps() {
	if e.cleansUp() {
		e.ticker.wake()
	}
}

// whenClean calls do now, or after the tick that ends c's last clean-up.
func (e *Executor) whenClean(c cleaning, do func()) {
	if c.CleansUp() {
		e.postponed = append(e.postponed, postponed{c, do})
	} else {
		do()
	}
}

// afterCleanUps does, in order, what no longer has to wait.
func (e *Executor) afterCleanUps() {
	for {
		i := slices.IndexFunc(e.postponed, func(p postponed) bool { return !p.CleansUp() })
		if i < 0 {
			return
		}
		do := e.postponed[i].do
		e.postponed = slices.Delete(e.postponed, i, i+1)
		do()
	}
}

func (e *Executor) cutCleanUps(cause string) {
	if e.cleansUp() {
		e.halted(e.shown.CutCleanUps(cause))
		e.afterCleanUps()
	}
}

// awaitEnd is awaitGoals after c's clean-ups, however long they take.
func (e *Executor) awaitEnd(c cleaning, done func(error)) {
	deadline := e.stopDeadline()
	e.whenClean(c, func() { e.awaitGoals(deadline, done) })
}

// awaitStop gives the clean-ups and the halted goals stop_timeout together. It calls between when it no longer waits for the first.
func (e *Executor) awaitStop(between func(), done func(error)) {
	deadline, waiting := e.stopDeadline(), true
	goOn := func() {
		if waiting {
			waiting = false
			between()
			e.awaitGoals(deadline, done)
		}
	}
	if !e.cleansUp() {
		goOn()
		return
	}
	e.node.Loop.After(e.seconds("stop_timeout"), goOn)
	e.whenClean(e.shown, goOn)
}

// tellCleanUps puts those of the last tick or halt into the story.
func (e *Executor) tellCleanUps() {
	for _, c := range e.untold {
		level, text := story.Info, "has ended"
		switch c.Result {
		case bt.Running:
			text = "goes on to its end, after a halt: " + c.Reason
		case bt.Failure:
			level, text = story.Error, "failed: "+c.Reason
		case bt.Idle:
			level, text = story.Error, "was cut short: "+c.Reason
		}
		e.monitor.Note(level, c.Of, fmt.Sprintf("the clean-up of %s (%s) %s", c.Of.Name(), c.Of.Location(), text))
	}
	e.untold = nil
}
