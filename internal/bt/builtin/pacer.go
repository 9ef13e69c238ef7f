package builtin

import "bt_executor/internal/bt"

// Pacer runs the child of a decorator that has it wait between its runs, as RateController does.
type Pacer struct {
	waiting  string
	outdated bool // the child's latest run began before that
}

// NewPacer takes what the node waits for, in words.
func NewPacer(c *bt.Config, waitsFor string) *Pacer {
	p := &Pacer{waiting: c.Spec.Name + " waits for " + waitsFor}
	c.OnOutdate(p.Outdate)
	return p
}

// Outdate ends the wait. A child that is running is run once more, however it ends.
func (p *Pacer) Outdate() { p.outdated = true }

// Tick ticks the child if the node is fresh or outdated, the child is running, or else a run is due. Otherwise it is Running.
func (p *Pacer) Tick(n *bt.Node, due func(*bt.Node) bool) bt.Status {
	begins := n.Child().Status() != bt.Running
	if begins && !n.Fresh() && !p.outdated && !due(n) {
		n.Say(p.waiting)
		return bt.Running
	}
	p.outdated = p.outdated && !begins
	result := n.RunChild()
	if result.Done() && p.outdated {
		if n.WakeNow(); result == bt.Failure { // which says nothing of the new work
			return bt.Running
		}
	}
	return result
}
