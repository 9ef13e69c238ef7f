package rosactions

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

const (
	// vetoPoll is how often a leaf asks its veto again.
	vetoPoll = 100 * time.Millisecond
	// activationPoll is how often a goal is offered to a Nav2 that is not active yet.
	activationPoll = 500 * time.Millisecond
)

// goalLeaf is every leaf that sends a goal. It only says which goal it wants; the ledger does the rest.
// Its Halt is in navigate_to_goal.go.
type goalLeaf struct {
	bt.Action
	*Senders
	node               *bt.Node
	follows            func(*bt.Node) bool // a node that stands before it in a sequence
	mover              *mover              // nil unless it moves this robot
	request            goals.Request
	draft              *bind.Draft
	results, feedbacks bind.Outputs
	answers            bt.Answers
	successIf          *bind.Expression
	needsResult        bool // to tell whether it has succeeded
	reason             *bt.Writer
	veto               Veto
	client             *goalClient // nil unless a function gives it its goals
	forgiving          func(*bt.Node) bool

	retryDelay, retryRejected time.Duration
	waitForGoal, replace      bool
	eager                     bool     // it does not pause before a RecoveryNode's retry
	updatable                 []string // the goal's fields that may change with no cancel
	resend                    resend
	ties                      *bt.Node // the sequence whose later steps it ties to its goal, or nil
	confirms                  bool     // none of those moves the robot, so they can go on once it is back

	goal        *goals.Goal    // nil while none is wanted
	cutShort    *goals.Goal    // one that a leaf has cancelled, and that counts as done
	sent        rosmsg.Message // what that goal says
	withheld    string         // why none has been sent, if the robot must not move yet
	outdated    bool           // the ports have changed since it was made
	feedbackErr error
	patience    bt.Timer // with rejections

	// What the leaf keeps from one run to the next.
	failures    int // in a row, of this goal
	lastFailure string
	pause       bt.Timer // from the start of the last try
	reached     bool
	reachedAt   uint64 // the draft's writes
	arrival     time.Time
	pace        pace
	waypoints   waypoints

	// Nav2 rejects goals until it is active. So that the robot sets off as soon as it is, the goal is also
	// sent during the pause, and a rejection then is no new failure.
	inactive, polling bool
	poll              bt.Timer
}

// backOff returns the time to leave between tries after some failures in a row.
func backOff(first time.Duration, failures int) time.Duration {
	return min(first, ledger.Forever/8) << min(failures-1, 3)
}

func (g *goalLeaf) start(n *bt.Node) bt.Status {
	if g.Operator.wouldUndo(g) {
		return bt.Running // until the executor has halted it
	}
	if g.eager && g.client == nil && n.IsRetry() {
		g.pause = bt.Timer{}
	}
	g.patience.Start(n, g.retryRejected)
	g.pace.quick = false // a run that was halted may have waited
	return g.step(n)
}

func (g *goalLeaf) step(n *bt.Node) bt.Status {
	if g.feedbackErr != nil {
		n.Abort(g.feedbackErr)
	}
	if g.confirms {
		n.Confirms()
	}
	if g.refresh(); g.goal != nil {
		g.follow(n)
	}
	switch {
	case g.goal == nil:
		return g.send(n)
	case g.goal == g.cutShort:
		g.goal, g.cutShort, g.failures = nil, nil, 0
		g.answers.Settle(n)
		return bind.Finish(n, g.reason, "")
	case g.goal.Outcome() == ledger.Pending:
		g.goal.Node = n.UID() // which a graft may have changed before the goal is sent
		return g.obeyVeto(n)
	}
	return g.conclude(n)
}

// refresh reads the ports, and forgets how the last goal did if they now spell another.
func (g *goalLeaf) refresh() {
	if g.draft.Refresh() {
		g.outdated, g.failures, g.reached, g.pace = true, 0, false, pace{delay: g.pace.delay}
		g.waypoints.next = 0
	}
}

// send enters the goal, unless there is none, it has been reached, or it has to wait.
func (g *goalLeaf) send(n *bt.Node) bt.Status {
	pausing := g.failures > 0 && !g.pause.Expired(n)
	switch err := g.draft.Err; {
	case g.waitForGoal && errors.Is(err, bt.ErrNoValue):
		return bt.Running
	case err != nil:
		g.answers.Retract(n)
		g.answers.Settle(n)
		return bind.Finish(n, g.reason, err.Error())
	case g.stillReached():
		return bind.Finish(n, g.reason, "")
	case g.pace.waits(n):
		g.withheld = "waiting to send again a goal that succeeded at once"
		return bt.Running
	case g.pace.skips(n, g.stands() && g.usedLast()):
		return bind.Finish(n, g.reason, "")
	}
	switch g.answers.Retract(n); {
	case pausing && (!g.inactive || !g.poll.Expired(n)):
		return bt.Running
	case g.mover != nil && g.veto == nil && g.guards.BacksAwayFirst(n):
		g.withheld = "waiting for the robot to back away"
		return bt.Running
	}
	g.sent, g.waypoints.cut = g.waypoints.rest(g.draft.Message)
	if status := g.obeyVeto(n); g.withheld != "" {
		return status
	}
	if g.mover != nil && g.veto == nil && g.guards.LooksFirst(n, g.mover.Current()) {
		g.withheld = "waiting for a look at the way"
		return bt.Running
	}
	if n.AwaitsSave() {
		return bt.Running
	}
	var onFeedback func(rosmsg.Message)
	if len(g.feedbacks) > 0 || g.client.wantsFeedback() || g.waypoints.action != nil && n.Tree().Saves() {
		onFeedback = g.onFeedback
	}
	g.request.Node = n.UID()
	goal, err := g.dispatcher.Start(g.request, g.draft.WithFreshStamps(g.sent, g.Stamp()), onFeedback)
	if err != nil {
		return bind.Finish(n, g.reason, err.Error())
	}
	if g.mover != nil {
		g.course.Starts(g.mover)
	}
	g.goal, g.outdated, g.reached = goal, false, false
	if g.polling = pausing; !pausing {
		g.pause.Start(n, backOff(g.retryDelay, g.failures+1))
	}
	g.lastUser[g.resource()] = g
	if g.mover != nil && g.mover.Current().Direction != 0 {
		g.course.Departures++ // so that the obstacle conditions look that way before the goal leaves
		g.wake()
	}
	return bt.Running
}

// obeyVeto drops the goal, if any, while there is a reason not to drive.
func (g *goalLeaf) obeyVeto(n *bt.Node) bt.Status {
	if g.withheld = ""; g.veto == nil {
		return bt.Running
	}
	n.WakeAt(n.Now().Add(vetoPoll))
	var final bool
	if g.withheld, final = g.veto(n.Tree(), g.mover.Current().Remaining); g.withheld != "" {
		g.drop(g.withheld)
	}
	if final {
		return bind.Finish(n, g.reason, g.withheld)
	}
	return bt.Running
}

func (g *goalLeaf) conclude(n *bt.Node) bt.Status {
	goal := g.goal.Decider()
	if goal.Overruled != nil {
		g.waypoints = g.waypointsNow()
	} else if goal.Result != nil || goal.Outcome() == ledger.Succeeded {
		g.waypoints.next = 0
	}
	g.goal = nil
	why, result := g.withMismatch(goal.Reason()), g.waypoints.inWholeList(goal.Result)
	if result != nil {
		if err := g.results.Answer(result); err != nil {
			n.Abort(err)
		}
	}
	if g.answers.Settle(n); g.client != nil {
		g.client.result, g.client.overruled = result, goal.Overruled != nil && g.request.Resource == baseResource
	}
	if g.inactive && !goal.Rejected { // its rejections say nothing of how it does now
		g.failures = 0
		g.pause.Start(n, g.retryDelay)
	}
	if g.inactive = goal.Rejected && g.request.Parks && g.retryDelay <= time.Second; g.inactive {
		if g.poll.Start(n, activationPoll); g.polling {
			return g.send(n)
		}
	}
	if goal.Outcome() == ledger.Succeeded {
		if result == nil && g.needsResult {
			why = "the goal on " + goal.Action + " succeeded, but its result was lost"
		} else if why = g.shortfall(goal, result); why == "" {
			g.failures, g.reached, g.reachedAt, g.arrival = 0, !g.outdated, g.draft.Writes, n.Now()
			g.pace.succeeded = g.reached
			return bind.Finish(n, g.reason, "")
		}
	}
	if g.forgives(n, goal) {
		g.failures = 0
		return bind.Finish(n, g.reason, "")
	}
	if i := goal.Overruled; i != nil && g.request.Resource == baseResource {
		g.Operator.overrule(g, i.String())
	}
	g.failures, g.lastFailure = g.failures+1, why
	if goal.Rejected && !g.patience.Expired(n) {
		return g.send(n)
	}
	// In a priority list this failure starts a lower branch. The sooner the next tick, the sooner that is undone.
	n.WakeNow()
	return bind.Finish(n, g.reason, why)
}

// shortfall says why a goal that its server calls a success is none, or is "".
func (g *goalLeaf) shortfall(goal *goals.Goal, result rosmsg.Message) string {
	if g.successIf != nil {
		return g.successIf.Refuses(result)
	}
	if missed := reflect.ValueOf(result["missed_waypoints"]); missed.Kind() == reflect.Slice && missed.Len() > 0 {
		return fmt.Sprintf("%s missed %d of its waypoints", goal.Action, missed.Len())
	}
	return refusal(goal.Action, result)
}

func (g *goalLeaf) onFeedback(feedback rosmsg.Message) {
	g.noteWaypoint(feedback)
	if feedback = g.waypoints.inWholeList(feedback); g.client.wantsFeedback() {
		g.client.onFeedback(feedback)
	} else if g.feedbacks.Differ(feedback) {
		g.feedbackErr = g.feedbacks.Answer(feedback)
		g.wake()
	}
}

func (g *goalLeaf) drop(why string) {
	g.dispatcher.Abandon(g.goal, why)
	g.goal = nil
}

func (g *goalLeaf) withMismatch(text string) string {
	if err := g.dispatcher.Mismatch(g.request.Action); err != nil && text != "" {
		return text + ": " + err.Error()
	}
	return text
}

func (g *goalLeaf) resource() string { return cmp.Or(g.request.Resource, g.request.Action) }

// usedLast does not count the steps that it ties, while those run: they may well turn the robot.
func (g *goalLeaf) usedLast() bool {
	last := g.lastUser[g.resource()]
	return last == g || last != nil && g.ties != nil && g.ties.Status() == bt.Running && last.node.Under(g.ties)
}

// stands reports whether the goal has been reached, and has not been asked for anew.
func (g *goalLeaf) stands() bool {
	// A guard before it may have failed, and held anew, while no tick came by.
	return g.reached && g.reachedAt == g.draft.Writes && !g.guards.BeganAfter(g.arrival, g.follows)
}

func (g *goalLeaf) stillReached() bool {
	return (g.resend == resendIfNew || g.resend == resendIfMoved && g.usedLast()) && g.stands()
}

func (g *goalLeaf) Explain(n *bt.Node) string {
	switch {
	case n.Last() == bt.Success, g.goal != nil && g.goal.Outcome() == ledger.Succeeded:
		return "the goal on " + g.request.Action + " succeeded"
	case g.goal != nil && g.goal.Outcome() == ledger.Failed:
		return g.withMismatch(g.goal.Reason())
	case g.goal != nil:
		return g.withMismatch("waiting for " + g.goal.Waiting())
	case g.draft.Err != nil:
		return "waiting for a goal: " + g.draft.Err.Error()
	case g.withheld == "" && g.failures > 0:
		return "waiting to try again: " + g.lastFailure
	}
	return g.withheld
}
