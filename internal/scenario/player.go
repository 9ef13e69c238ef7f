package scenario

import (
	"slices"

	"bt_executor/internal/bt"
)

// This file notes what nodes do.

// player is the behavior of a node in a running tree, with its ticks noted. An observer would not hear a running node's.
type player struct {
	bt.Behavior
	run  *run
	node *bt.Node
	role *role

	runs   []span
	acted  int  // the run's work when it was last ticked
	killed bool // with its process, while it was running
}

func (p *player) enter(opening *bt.Opening, in *process, as *role) {
	p.role, as.players, in.players[p.node] = as, append(as.players, p), p
	opening.OnClose(func() {
		if p.acted == 0 { // as in an order that was built only to be checked
			as.players = slices.DeleteFunc(as.players, func(other *player) bool { return other == p })
			delete(in.players, p.node)
		}
	})
}

func (p *player) Tick(n *bt.Node) bt.Status {
	p.run.returned = nil
	p.ticked(n.Status())
	result := p.Behavior.Tick(n)
	p.run.returned = n
	p.ended(result)
	if !n.Attached() { // no observer hears the clean-up of an order that has made way
		p.setRunning(result == bt.Running)
	}
	return result
}

func (p *player) Halt(n *bt.Node, cause string) {
	if p.Behavior.Halt(n, cause); !n.Attached() && p.isRunning() {
		p.did(kindHalted, Halted)
		p.setRunning(false)
	}
}

func (p *player) Explain(n *bt.Node) string {
	if explainer, ok := p.Behavior.(bt.Explainer); ok {
		return explainer.Explain(n)
	}
	return ""
}

// act notes that a tick has come to the node.
func (p *player) act() {
	r := p.run
	if r.firstTick == never {
		r.firstTick = r.now()
	}
	r.work++
	p.acted = r.work
}

func (p *player) ticked(before bt.Status) {
	p.act()
	p.role.reached = true
	p.did(kindTicked, 0)
	if before != bt.Running {
		p.did(kindStarted, 0)
	}
}

func (p *player) ended(result bt.Status) {
	switch result {
	case bt.Success:
		p.did(kindSucceeded, Succeeded)
	case bt.Failure:
		p.did(kindFailed, Failed)
	}
}

func (p *player) did(k kind, ending Endings) {
	p.role.seen |= ending
	if _, asked := p.role.asked[k]; asked {
		p.run.happen(happening{kind: k, node: p.role})
	}
}

func (p *player) isRunning() bool { return len(p.runs) > 0 && p.runs[len(p.runs)-1].to == never }

func (p *player) setRunning(is bool) {
	switch r := p.run; {
	case is == p.isRunning():
	case is:
		r.noted++
		p.runs = append(p.runs, span{r.now(), never})
	default:
		p.runs[len(p.runs)-1].to = r.now()
	}
}

// observe hears every change of the node's status.
func (p *player) observe(t bt.Transition) {
	r, n := p.run, p.node
	if t.To == bt.Skipped {
		p.act()
	}
	// A pre-condition has answered for it, unless it has only got back the result that it had before a pause.
	if t.To.Done() && r.returned != n && n.Visited() {
		p.ticked(t.From)
		p.ended(t.To)
	}
	r.returned = nil
	if t.Halted {
		p.did(kindHalted, Halted)
	}
	// Only now, with its status set, can a node give the reason for what was just noted of it.
	if last := len(r.happenings) - 1; last >= 0 && (t.Halted || t.To.Done()) {
		if noted := &r.happenings[last]; noted.node == p.role && noted.reason == "" && p.role.asked[noted.kind] {
			noted.reason = t.Reason()
		}
	}
	p.setRunning(t.To == bt.Running)
}

// lastResult returns that of the player of these roles that was ticked last, with its reason.
func lastResult(roles []*role) (bt.Status, string) {
	latest := &player{}
	for _, n := range roles {
		for _, p := range n.players {
			if p.acted > latest.acted {
				latest = p
			}
		}
	}
	switch {
	case latest.node == nil:
		return bt.Idle, ""
	case latest.killed:
		return bt.Idle, "the executor was killed"
	}
	return latest.node.Last(), latest.node.Reason()
}
