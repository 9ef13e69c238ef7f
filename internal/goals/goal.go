package goals

import (
	"fmt"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Route is an action server, and what is known of its habits. All names are fully qualified.
type Route struct {
	Action string `json:"action"`
	nav2.Habits
	typ *rosmsg.Action // nil unless Open returned it
}

func routeOf(g *ledger.Goal) Route { return Route{Action: g.Action, Habits: nav2.Of(g)} }

// Request is a leaf's wish for a goal.
type Request struct {
	Route
	Owner    string // the leaf's name, for messages
	Node     int    // the leaf's UID, handed on in events
	Resource string // goals that share one never overlap; "" for none
	Limits   ledger.Limits
}

func (r Request) forLedger() ledger.Request {
	return ledger.Request{Action: r.Action, Owner: r.Owner, Node: r.Node, Resource: r.Resource, Limits: r.Limits, Terms: r.Habits}
}

// Goal is a goal in the ledger, with the messages and calls that the ledger does not hold.
type Goal struct {
	*ledger.Goal
	// Result is nil if none came: the goal never ran, or the status list told how it ended but the result was lost.
	Result rosmsg.Message
	// Rejected says that the server refused the goal, which therefore never ran.
	Rejected bool
	// Overruled is another client's cancel of the goal, or its goal on the same server meanwhile; or nil.
	Overruled *Intervention

	*work                   // nil unless a leaf has asked for it
	before            *Goal // the goal that it updates, until it is sent
	request           []byte
	send, cancel, ask func() // each forgets a call in flight
}

// work is what a goal shares with its updates.
type work struct {
	typ        *rosmsg.Action
	feedback   []byte
	onFeedback func(rosmsg.Message)
}

// Reason says why the goal failed. After an abort it quotes the fields in which Nav2 and its like say what went wrong.
func (g *Goal) Reason() string {
	reason := g.Goal.Reason()
	if g.Report.State != ros.GoalAborted {
		return reason
	}
	if code := g.Result.Int("error_code"); code != 0 {
		reason += fmt.Sprintf(" with error code %d%s", code, codeName(g.typ.Result, code))
	}
	if text := g.Result.Text("error_msg"); text != "" {
		reason += ": " + text
	}
	return reason
}

// codeName returns the constant of a result that has a value, in brackets, or "". On Jazzy that is all there is to say why.
func codeName(result *rosmsg.Type, code int64) string {
	for _, layout := range append([]*rosmsg.Type{result}, result.Layouts()...) {
		for _, c := range layout.Constants {
			if (rosmsg.Message{"value": c.Value}).Int("value") == code {
				return " (" + c.Name + ")"
			}
		}
	}
	return ""
}
