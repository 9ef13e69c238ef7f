package scenario

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/goals/ledger"
)

// defaultGrace is the time that a goal has to end once it should: enough for a cancel, and not for a server that is slow to stop.
const defaultGrace = 100 * time.Millisecond

// expectNoGoal holds of a window in which no new goal is accepted, and the old ones end within the grace.
func (r *run) expectNoGoal(x *expectation, keys record) func() string {
	e, grace := keys[subjectNoGoal], defaultGrace
	before, p := len(r.Errors), &pattern{kind: kindGoal}
	r.aimAtEndpoint(p, record{string(kindGoal): e}, x.span, "sends goals to no action", r.wiring.actions)
	if keys.Has("grace") {
		grace = r.duration(keys["grace"])
	}
	if grace >= x.to-x.from && len(r.Errors) == before {
		r.Errorf(e.Line, "a grace of %v covers all the time %s, so a goal could run throughout; give a shorter grace", grace, x.window())
	}
	return func() string {
		for _, g := range r.goals {
			if g.accepted == never || !slices.Contains(p.names, g.action) {
				continue
			}
			ran := span{max(g.accepted, x.from), x.to}
			if g.ended != never {
				ran.to = min(g.ended, x.to)
			}
			isNew := g.arrived > x.from && g.accepted <= x.to
			if isNew || ran.to > max(ran.from, x.from+grace) {
				verdict := fmt.Sprintf("expected no goal to run %s, but goal %s on %s ran from %v to %v", x.window(), ledger.ShortID(g.id), g.action, ran.from, ran.to)
				if !isNew {
					verdict += fmt.Sprintf(", which is past the grace of %v", grace)
				}
				x.span = ran
				return verdict
			}
		}
		return ""
	}
}
