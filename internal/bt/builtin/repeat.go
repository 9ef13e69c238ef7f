package builtin

import (
	"fmt"

	"bt_executor/internal/bt"
)

var repeatSpecs = []bt.Spec{
	{
		Name: "Repeat", Kind: bt.KindDecorator, Repeats: true, New: newRepeater("num_cycles", bt.Success),
		Doc:   "Runs its child a number of times, and fails as soon as the child does.",
		Ports: []bt.Port{input("num_cycles", intType, "", "How many times; -1 is for ever.")},
	},
	{
		Name: "RetryUntilSuccessful", Kind: bt.KindDecorator, New: newRepeater("num_attempts", bt.Failure),
		Doc:   "Runs its child again when it fails, up to a number of attempts.",
		Ports: []bt.Port{input("num_attempts", intType, "", "How many attempts in all; -1 is no limit.")},
	},
}

// repeater is a Repeat or a Retry, which differ only in the result that makes them go round again.
type repeater struct {
	again  bt.Status
	limit  *bt.Reader[int]
	yields bool // after a round that began and ended in one tick
	rounds int
}

func newRepeater(port string, again bt.Status) func(*bt.Config) (bt.Behavior, error) {
	return func(c *bt.Config) (bt.Behavior, error) {
		return &repeater{again: again, limit: bt.Input[int](c, port), yields: c.Format == bt.Format4}, nil
	}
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
		r.rounds++
		if r.yields && r.again == bt.Failure { // format 4 lets a failed attempt change the limit
			if changed, err := r.limit.Get(); err == nil {
				limit = changed
			}
		}
		if r.within(limit) && (r.yields && fresh || !n.MayLoop()) {
			return yield(n)
		}
	}
	if child.Status() == bt.Running {
		n.Say(fmt.Sprintf("the limit of %s fell to %d", n.Name(), limit))
		child.Reset()
	}
	r.rounds = 0
	return r.again
}

func (r *repeater) within(limit int) bool { return r.rounds < limit || limit == -1 }

func (r *repeater) Halt(*bt.Node, string) { r.rounds = 0 }
