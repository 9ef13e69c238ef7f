package goals

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
)

// This file tells what other clients do on the servers that we watch.

// guardianWake is how long after we have hung a cancel may be the guardian's.
const guardianWake = 5 * time.Second

// firstList is how long after a server is found its status list may take. One that has had no goal sends none.
const firstList = 250 * time.Millisecond

// Intervention is another client's cancel of a goal that a leaf wants, or a goal of its own.
type Intervention struct {
	Action    string
	Goal      ros.GoalID
	Cancelled bool
}

func (i Intervention) String() string {
	if i.Cancelled {
		return "someone else cancelled the goal on " + i.Action
	}
	return "someone else sent a goal to " + i.Action
}

// other is how far the cancelling of a listed goal has come.
type other struct {
	ledger.Retry
	answered bool
}

// sign makes an id's last bytes a checksum of the rest and of the node's name. Status lists name
// no owners, and so a node knows its goals even in an old list, or from an earlier run.
func (d *Dispatcher) sign(id ros.GoalID) ros.GoalID {
	const signed = 12
	binary.BigEndian.PutUint32(id[signed:], crc32.ChecksumIEEE(append([]byte(d.node.Identity().FullName()), id[:signed]...)))
	return id
}

// noticeCancels tells, once, of each goal that is being cancelled although it is wanted.
func (d *Dispatcher) noticeCancels() {
	l := &d.ledger
	for _, g := range d.wanted {
		told := g.Overruled != nil && g.Overruled.Cancelled
		if g.Cancelled() && !told && (g.SentAt.After(l.HungAt) || l.Now.Sub(l.HungAt) > guardianWake) {
			intervention := Intervention{Action: g.Action, Goal: g.ID, Cancelled: true}
			for _, other := range d.wanted {
				if other.work == g.work {
					other.Overruled = &intervention
				}
			}
			d.intervened(intervention)
		}
	}
	d.wanted = slices.DeleteFunc(d.wanted, func(g *Goal) bool { return !g.Wanted() })
}

// noticeGoals tells, once, of each goal of another client.
func (d *Dispatcher) noticeGoals(c *client) {
	s := c.server
	for _, active := range s.Active {
		if c.others[active.ID] != nil {
			continue
		}
		if c.others[active.ID] = &(other{}); d.ledger.Knows(s, active.ID) || d.sign(active.ID) == active.ID {
			continue
		}
		intervention := Intervention{Action: s.Name, Goal: active.ID}
		for _, g := range d.wanted {
			if g.Server == s && g.State() != ledger.Queued {
				g.Overruled = &intervention
			}
		}
		d.intervened(intervention)
	}
	if len(c.others) > len(s.Active) {
		maps.DeleteFunc(c.others, func(id ros.GoalID, _ *other) bool { return !d.Runs(s.Name, id) })
	}
}

// Observe follows the goals on an action, by its name as a user writes it, and returns the resolved name.
func (d *Dispatcher) Observe(action string) (string, error) {
	name, err := d.node.ResolveAction(action)
	if err != nil {
		return "", err
	}
	return name, d.watch(name)
}

// OnIntervention sets the function that hears of each, before the tick that it causes.
func (d *Dispatcher) OnIntervention(f func(Intervention)) { d.intervened = f }

// Busy reports whether an observed server lists an active goal, whoever sent it.
func (d *Dispatcher) Busy(action string) bool { return len(d.ledger.Server(action).Active) > 0 }

// Runs reports whether an observed server lists a goal as active.
func (d *Dispatcher) Runs(action string, id ros.GoalID) bool {
	return slices.ContainsFunc(d.ledger.Server(action).Active, func(r *ledger.Report) bool { return r.ID == id })
}

// Recent lists our goals that have been sent and are open, or ended within a time.
func (d *Dispatcher) Recent(within time.Duration) (recent []Request) {
	goals := slices.Clone(d.Goals())
	for _, s := range d.ledger.Servers() {
		goals = append(goals, s.Ended...)
	}
	for _, g := range goals {
		if g.Live() || d.node.Loop.Now().Sub(g.EndedAt) < within {
			recent = append(recent, Request{Route: routeOf(g), Owner: g.Owner, Resource: g.Resource})
		}
	}
	return recent
}

// CancelOthers asks an observed server to cancel each goal that no leaf of ours has sent, and returns
// how many it asked about for the first time. Call it again and again: it asks again when that is due.
func (d *Dispatcher) CancelOthers(action string) (first int) {
	c, now, room := d.clients[action], d.node.Loop.Now(), ledger.MaxCancels
	for _, active := range c.server.Active {
		retry := c.others[active.ID]
		ours := slices.ContainsFunc(d.Goals(), func(g *ledger.Goal) bool { return g.ID == active.ID })
		if room == 0 || !c.server.Reachable || active.State == ros.GoalCanceling || active.ID == (ros.GoalID{}) || ours || now.Before(retry.At) {
			continue
		}
		if room--; retry.At.IsZero() {
			first++
		}
		retry.Sent(now, ledger.FirstCancelGap, ledger.LongestCancelGap)
		d.node.Loop.After(ledger.LongestCancelGap, c.Cancel(active.ID, func(answer ros.CancelAnswer) {
			// The list tells how it went, unless it is a dead server's. Of two servers, one denies the other's goals.
			if retry.answered = true; answer == ros.CancelUnknown && c.server.Alone() {
				c.server.Strike(active.ID)
			}
		}))
	}
	return first
}

// Reachable reports whether a cancel would reach an observed server.
func (d *Dispatcher) Reachable(action string) bool { return d.clients[action].server.Reachable }

// ForgetAnswers has CancelOthers start afresh on an observed server.
func (d *Dispatcher) ForgetAnswers(action string) {
	for _, o := range d.clients[action].others {
		*o = other{}
	}
}

// CancelsAnswered reports whether an observed server is there, and has answered a cancel for each goal that no leaf of ours wants.
func (d *Dispatcher) CancelsAnswered(action string) bool {
	c := d.clients[action]
	s := c.server
	ours := func(g *ledger.Goal) bool { return g.Server == s && g.AwaitsCancelAnswer() }
	theirs := func(r *ledger.Report) bool {
		return r.State != ros.GoalCanceling && !d.ledger.Knows(s, r.ID) && !c.others[r.ID].answered
	}
	listed := len(s.Latest) > 0 || d.node.Loop.Now().Sub(s.FoundAt) >= firstList
	return s.Reachable && listed && !slices.ContainsFunc(d.Goals(), ours) && !slices.ContainsFunc(s.Active, theirs)
}
