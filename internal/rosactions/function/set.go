package function

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/loop"
)

const (
	// A run that has not ended so long after its halt is reported, and later interrupted. Nothing waits for it from then on.
	reportAfter    = time.Second
	interruptAfter = 3 * time.Second
	// maxInterrupted is how many runs of a function may linger beyond that, before its leaves fail.
	maxInterrupted = 8
	// Patience is how long virtual time stands still for a function.
	Patience = 2 * time.Second
)

// Set is the runs of one node. Call it on the loop.
type Set struct {
	loop loop.Loop
	log  *slog.Logger
	life context.Context // ends with the node
	wake func()

	queued    []*Run
	lingering []*Run
	silent    []*leaf              // that hold the tree for want of an answer
	logged    map[string]time.Time // when each kind of error last was
}

// NewSet takes the function that asks for a tick.
func NewSet(life context.Context, l loop.Loop, log *slog.Logger, wake func()) *Set {
	return &Set{loop: l, log: log, life: life, wake: wake, logged: map[string]time.Time{}}
}

// enter starts a run once the tick is over, since a reactive node halts the old branch only after it has ticked the new.
func (s *Set) enter(r *Run) {
	s.queued = append(s.queued, r)
	s.loop.Post(s.startQueued)
}

// startQueued lets a run wait for the halted ones of its function, whose clean-up could undo its work.
func (s *Set) startQueued() {
	queued := s.queued
	s.queued = nil
	for _, r := range queued {
		switch ending, stuck := s.lingerers(r.Name); {
		case ending > 0:
			s.queued = append(s.queued, r)
		case stuck >= maxInterrupted:
			r.End(Fault(fmt.Sprintf("%s: %d earlier runs have not ended since they were halted", r.Where(), stuck)))
		default:
			r.work = r.Start(r)
		}
	}
}

func (s *Set) lingerers(name string) (ending, interrupted int) {
	for _, r := range s.lingering {
		if r.Name == name && r.interrupted {
			interrupted++
		} else if r.Name == name {
			ending++
		}
	}
	return ending, interrupted
}

// halt gives a run's goals up at once, whatever its function does.
func (s *Set) halt(r *Run, cause string) {
	if r.halted = s.loop.Now(); r.outcome != nil {
		return
	}
	if r.drop(cause, every); r.work == nil {
		s.queued = slices.DeleteFunc(s.queued, func(other *Run) bool { return other == r })
		return
	}
	s.lingering = append(s.lingering, r)
	r.timer = s.loop.After(reportAfter, func() {
		r.timer = s.loop.After(interruptAfter-reportAfter, func() {
			r.interrupted = true
			r.work.Interrupt()
			s.startQueued()
		})
		r.work.Locate()
	})
	s.loop.Post(func() { // after the tick, and so after its cancels
		if r.outcome == nil {
			r.work.Halt(cause)
		}
	})
}

// Overdue reports that a halted run is still at a file:line.
func (r *Run) Overdue(where string) {
	if r.outcome == nil && r.Halted() {
		r.overdue = fmt.Sprintf("%s: %s has not ended since it was halted", where, r.Name)
		r.leaf.set.log.Warn(r.overdue + "; its outputs will be dropped")
	}
}

// Stuck reports that virtual time no longer waits for a run.
func (r *Run) Stuck() {
	if !r.Halted() {
		r.leaf.set.log.Warn(fmt.Sprintf("%s: %s has been busy for %v of real time, and counts as running until it is halted", r.Where(), r.Name, Patience))
	}
}

func (s *Set) ended(r *Run) {
	if !r.Halted() {
		s.wake()
		return
	}
	r.timer.Stop()
	if r.overdue != "" {
		s.log.Warn(fmt.Sprintf("%s has ended, %v after its halt", r.Name, s.loop.Now().Sub(r.halted).Round(time.Millisecond)))
	}
	if r.outcome.Trace != "" {
		s.logError(r.Name+" failed after its halt", r.outcome)
	}
	s.lingering = slices.DeleteFunc(s.lingering, func(other *Run) bool { return other == r })
	s.loop.Post(s.startQueued)
}

var place = regexp.MustCompile(`^.*?:\d+: `)

// logError leaves out one that has just come from the same place, and the middle of a long trace.
func (s *Set) logError(what string, o *Outcome) {
	const half, gap = 20, time.Minute
	now, kind := s.loop.Now(), what+place.FindString(o.Error)
	maps.DeleteFunc(s.logged, func(_ string, at time.Time) bool { return now.Sub(at) >= gap })
	if _, lately := s.logged[kind]; lately {
		return
	}
	s.logged[kind] = now
	s.log.Error(what + ": " + o.Error)
	lines := strings.Split(strings.TrimSpace(o.Trace), "\n")
	if len(lines) > 2*half {
		lines = slices.Concat(lines[:half], []string{"..."}, lines[len(lines)-half:])
	}
	for i := 0; i < len(lines) && o.Trace != o.Error && o.Trace != ""; i++ {
		s.log.Error("  " + strings.ReplaceAll(lines[i], "\t", "  "))
	}
}

// Ending reports whether a halted run may yet be cleaning up.
func (s *Set) Ending() bool {
	return slices.ContainsFunc(s.lingering, func(r *Run) bool { return !r.interrupted })
}

// Problem names a leaf that has no answer, or a run that has outlasted its halt, or is "".
func (s *Set) Problem() string {
	if len(s.silent) > 0 {
		return s.silent[0].node.Name() + " holds the tree, since " + s.silent[0].silence
	}
	for _, r := range s.lingering {
		if r.overdue != "" {
			return r.overdue
		}
	}
	return ""
}
