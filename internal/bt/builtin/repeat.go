package builtin

import (
	"fmt"

	"bt_executor/internal/bt"
)

var repeatSpecs = []bt.Spec{
	repeatSpec("Repeat", bt.Success, "Runs its child a number of times, and fails as soon as the child does.",
		counting(input("num_cycles", intType, "", "How many times; -1 is for ever."))),
	repeatSpec("RetryUntilSuccessful", bt.Failure, "Runs its child again when it fails, up to a number of attempts.",
		counting(input("num_attempts", intType, "", "How many attempts in all; -1 is no limit."))),
}

func repeatSpec(name string, again bt.Status, doc string, limit bt.Port) bt.Spec {
	return bt.Spec{
		Name: name, Kind: bt.KindDecorator, Unconditional: true, Repeats: again == bt.Success, PassesThrough: again == bt.Failure, Doc: doc, Ports: []bt.Port{limit},
		Returns: func(e *bt.Element, child bt.Results) bt.Results {
			if rounds, _ := bt.Literal[int](e, limit.Name); rounds != -1 {
				return bt.AnyResult
			} else if child.Has(again) {
				return child&^bt.Only(again) | bt.Only(bt.Running)
			}
			return child
		},
		Check: func(c *bt.Check) {
			if rounds, ok := bt.Literal[int](c.Element, limit.Name); ok && rounds != -1 && rounds <= 0 && len(c.Children) > 0 {
				c.Unreachable(0, fmt.Sprintf("%s has a limit of %d", c.Name, rounds))
			}
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return remembering(c, &repeater{again: again, limit: bt.Input[int](c, limit.Name), yields: c.Format == bt.Format4})
		},
	}
}

// repeater is a Repeat or a Retry, which differ only in the result that makes them go round again.
type repeater struct {
	again  bt.Status
	limit  *bt.Reader[int]
	yields bool // after a round that began and ended in one tick
	rounds int
}

func (r *repeater) Tick(n *bt.Node) bt.Status {
	child, limit := n.Child(), r.limit.Must(n)
	for r.within(limit) {
		fresh := child.Fresh()
		result := child.Tick()
		if result == bt.Running {
			return bt.Running
		}
		child.Reset()
		if result == bt.Skipped {
			return bt.Skipped
		}
		if result != r.again {
			r.rounds = 0
			return result
		}
		n.CountUp(&r.rounds, limit)
		if r.yields && r.again == bt.Failure { // format 4 lets a failed attempt change the limit
			if changed, err := r.limit.Get(); err == nil {
				limit = changed
			}
		}
		if r.within(limit) && (r.yields && fresh || !n.MayLoop()) {
			return yield(n)
		}
	}
	if child.Status() == bt.Running || n.Resumed() {
		n.Say(fmt.Sprintf("the limit of %s fell to %d", n.Name(), limit))
		child.Reset()
	}
	r.rounds = 0
	return r.again
}

func (r *repeater) within(limit int) bool { return r.rounds < limit || limit == -1 }

func (r *repeater) Halt(*bt.Node, string) { r.rounds = 0 }

func (r *repeater) progress(m *bt.Memory) {
	if m.Whole() {
		m.Count("rounds", &r.rounds)
	} else if limit, _ := r.limit.Get(); limit != -1 { // or a tree that only waits would keep changing its place
		m.Count("rounds", &r.rounds)
	}
}
