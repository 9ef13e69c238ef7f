package soak

import (
	"fmt"
	"math"
	"strings"
)

// counter is a kind of thing that runs count.
type counter int

const (
	none counter = iota

	// The hard cases, all of which the runs must reach.
	fairRuns
	goalsSent
	rejected
	haltBeforeAccept
	cancelOvertookGoal
	acceptedAfterCancel
	cancelRefused
	cancelRepeated
	finishedDuringCancel
	serverDiedWithGoal
	presumedOverButRunning
	handoverTimedOut
	partitions
	partitionsPastLease
	stalls
	cleanExits
	leftToOperator
	guardiansKilled
	takenOverByGuardian
	recoveredFromJournal
	foreignGoals
	innerLeaked
	abortedWithInnerGoal
	innerCancelled
	updatesSent
	endedUnderUpdate
	updatesParked

	// The times that a run went beyond a limit of the promise.
	acceptAfterTimeout
	serverLongGone
	navigatorDied
	deadNavigatorsList
	clocksUnread
	abortUndated
	innerListLate
	outerListLate
	directInnerGoal
	strayInnerGoal
	navigationBetween

	counters
	firstLimit = acceptAfterTimeout
)

var counterNames = [counters]string{
	fairRuns:               "fair runs, in which nothing is excused",
	cleanExits:             "exits that left no goal",
	leftToOperator:         "pauses for someone else's goal",
	guardiansKilled:        "guardians killed",
	abortedWithInnerGoal:   "navigations aborted with an inner goal on its way",
	goalsSent:              "goals sent",
	rejected:               "goals rejected",
	haltBeforeAccept:       "halts before the accept",
	cancelOvertookGoal:     "cancels that overtook a goal which then ran",
	acceptedAfterCancel:    "goals accepted after a cancel had found nothing",
	cancelRefused:          "cancels refused",
	cancelRepeated:         "goals that only a repeated cancel stopped",
	finishedDuringCancel:   "goals that succeeded while canceling",
	serverDiedWithGoal:     "goals whose server died or restarted",
	presumedOverButRunning: "goals presumed over, then found running",
	handoverTimedOut:       "handovers that timed out",
	partitions:             "partitions",
	partitionsPastLease:    "partitions longer than the lease",
	stalls:                 "stalls of the executor",
	takenOverByGuardian:    "goals taken over by a guardian",
	recoveredFromJournal:   "goals recovered from the journal",
	foreignGoals:           "foreign goals",
	innerLeaked:            "inner goals leaked by the navigator",
	innerCancelled:         "inner goals that we cancelled",
	updatesSent:            "goals sent over a running one",
	endedUnderUpdate:       "goals that ended by themselves with the next one pending",
	updatesParked:          "updates that the server parked",

	acceptAfterTimeout: "limit: a goal was accepted after its accept_timeout",
	serverLongGone:     "limit: a goal's server had been unmatched for 4 s",
	navigatorDied:      "limit: the navigator died, and nothing showed that it had started its inner goal",
	deadNavigatorsList: "limit: a dead navigator's last list showed it as busy",
	clocksUnread:       "limit: the servers' clocks differed, and could not be read exactly enough",
	abortUndated:       "limit: on simulated time, nothing showed that an aborted navigation had run",
	innerListLate:      "limit: the controller's list was late",
	outerListLate:      "limit: the navigator's list was late",
	strayInnerGoal:     "limit: an inner goal outlived someone else's navigation, and began during ours",
	directInnerGoal:    "limit: someone called an inner action directly, during our navigation",
	navigationBetween:  "limit: someone else's navigation may have started our leak",
}

// caps is how often, in a million runs, each limit may be invoked: about half as much again as it is.
var caps = [counters]float64{
	acceptAfterTimeout: 350, serverLongGone: 240, navigatorDied: 480, deadNavigatorsList: 60, clocksUnread: 130, abortUndated: 20,
	innerListLate: 180, outerListLate: 90, directInnerGoal: 9000, strayInnerGoal: 40, navigationBetween: 100,
}

// mostExcused is the cap for a number of runs, with room for chance.
func mostExcused(limit counter, runs uint64) int {
	mean := caps[limit] * float64(runs) / 1e6
	return int(mean + 3*math.Sqrt(mean) + 1)
}

type tally [counters]int

func (t *tally) add(other tally) {
	for i, n := range other {
		t[i] += n
	}
}

func (t tally) String() string {
	var table strings.Builder
	for c := none + 1; c < counters; c++ {
		fmt.Fprintf(&table, "%10d  %s\n", t[c], counterNames[c])
	}
	return table.String()
}

func (w *world) countAccept(g *goal) {
	if g.cancelled {
		w.tally[acceptedAfterCancel]++
	}
	if g.overtook {
		w.tally[cancelOvertookGoal]++
	}
}

func (w *world) countCancel(g *goal) {
	if g.cancelsSent > 1 {
		w.tally[cancelRepeated]++
	}
	if g.parent != nil {
		w.tally[innerCancelled]++
	}
}
