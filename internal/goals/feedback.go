package goals

import (
	"fmt"
	"slices"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Nav2 sends feedback a hundred times a second, and mostly it only shows that the server lives.
// So it is held back unless somebody waits for it, and collected before the ledger hears or decides anything else.

// Feedback decodes a goal's latest feedback. It is nil if there is none, and for a goal that is nil or over.
func (d *Dispatcher) Feedback(g *Goal) rosmsg.Message {
	if g == nil || g.State() == ledger.Closed {
		return nil
	}
	return d.LastFeedback(g)
}

// LastFeedback is Feedback, also for a goal that is over.
func (d *Dispatcher) LastFeedback(g *Goal) rosmsg.Message {
	if g.State() != ledger.Closed {
		d.clients[g.Action].CollectFeedback()
	}
	if g.feedback == nil {
		return nil
	}
	feedback, _ := ros.DecodeFeedback(g.typ, g.feedback)
	return feedback
}

func (d *Dispatcher) holdFeedback(c *client) {
	read := slices.ContainsFunc(d.wanted, func(g *Goal) bool { return g.Server == c.server && g.onFeedback != nil })
	c.HoldFeedback(!read && !d.ledger.AwaitsFeedback(c.server))
}

// upToDate returns the ledger, told the time and a client's feedback.
func (d *Dispatcher) upToDate(c *client) *ledger.Ledger {
	c.CollectFeedback()
	return d.now()
}

func (d *Dispatcher) onFeedback(c *client, id ros.GoalID, s ros.Sample) {
	entry, news := d.now().Feedback(c.server, id, s.Held)
	if news {
		d.flushSoon()
	}
	g := d.goals[entry]
	if g == nil || !g.Wanted() {
		return
	}
	if g.feedback = s.Data; g.onFeedback == nil {
		return
	}
	feedback, err := ros.DecodeFeedback(g.typ, s.Data)
	if err != nil {
		d.node.Log.Warn(fmt.Sprintf("dropped feedback from %s that does not fit its definition: %v", c.Name, err))
		return
	}
	g.onFeedback(feedback)
}
