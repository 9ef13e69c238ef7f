package goals

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// This file tells what other clients do on the servers that we watch.

const (
	// guardianStall is how late a Poll must be for the guardian to have taken us for dead.
	guardianStall = time.Second
	// guardianWake is how long after such a stall a cancel may be the guardian's.
	guardianWake = 5 * time.Second
)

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

// sign makes an id's last bytes a checksum of the rest and of the sender's name. Status lists name
// no owners, and so a node knows its goals even in an old list, or from an earlier run.
func sign(id ros.GoalID, sender string) ros.GoalID {
	const signed = 12
	binary.BigEndian.PutUint32(id[signed:], crc32.ChecksumIEEE(append([]byte(sender), id[:signed]...)))
	return id
}

// isOthers reports whether an active goal is neither ours nor left to us.
func (l *Ledger) isOthers(a activeGoal) bool {
	return !a.adopted && find(l.goals, a.ID) == nil && sign(a.ID, l.sender) != a.ID
}

// noticeGoals tells, once, of each goal of another client on s.
func (l *Ledger) noticeGoals(s *server) {
	for i := range s.active {
		a := &s.active[i]
		if a.noticed {
			continue
		}
		if a.noticed = true; !l.isOthers(*a) {
			continue
		}
		intervention := Intervention{Action: s.name, Goal: a.ID}
		l.batch.Interventions = append(l.batch.Interventions, intervention)
		for _, g := range l.goals {
			if g.server == s && g.phase != queued {
				g.overruled = &intervention
			}
		}
	}
}

// noticeCancel tells of a goal that is being cancelled although it is wanted.
func (l *Ledger) noticeCancel(g *Goal) {
	cancelled, told := g.state == ros.GoalCanceling || g.state == ros.GoalCanceled, g.overruled != nil && g.overruled.Cancelled
	if g.wanted && cancelled && !told && (g.sentAt.After(l.hungAt) || l.now.Sub(l.hungAt) > guardianWake) {
		g.overruled = &Intervention{Action: g.Action, Goal: g.ID, Cancelled: true}
		l.batch.Interventions = append(l.batch.Interventions, *g.overruled)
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
func (d *Dispatcher) Busy(action string) bool { return len(d.ledger.server(action).active) > 0 }

// Runs reports whether an observed server lists a goal as active.
func (d *Dispatcher) Runs(action string, id ros.GoalID) bool {
	entry, _ := d.ledger.server(action).entry(id)
	return entry.State.Active()
}

// Recent lists the goals that have been sent and are open, or ended within a time.
func (d *Dispatcher) Recent(within time.Duration) []*Goal {
	recent := slices.DeleteFunc(slices.Clone(d.ledger.goals), func(g *Goal) bool { return g.phase == queued })
	for _, s := range d.ledger.servers {
		if s.last != nil && d.now().Sub(s.last.endedAt) < within {
			recent = append(recent, s.last)
		}
	}
	return recent
}

// CancelOthers asks an observed server to cancel each goal that no leaf of ours has sent, and returns
// how many it asked about for the first time. Call it again and again: it asks again when that is due.
func (d *Dispatcher) CancelOthers(action string) (first int) {
	s, c := d.ledger.server(action), d.clients[action]
	room := maxCancels
	for i := range s.active {
		a := &s.active[i]
		if room == 0 || !s.reachable || a.State == ros.GoalCanceling || a.ID == (ros.GoalID{}) || find(d.ledger.goals, a.ID) != nil || d.now().Before(a.cancel.at) {
			continue
		}
		if room--; a.cancel.count == 0 {
			first++
		}
		a.cancel.sent(d.now(), firstCancelGap, longestCancelGap)
		d.node.Loop.After(longestCancelGap, c.Cancel(a.ID, func(ros.CancelAnswer) {})) // the list tells how it went
	}
	return first
}
