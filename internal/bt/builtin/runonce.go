package builtin

import "bt_executor/internal/bt"

var runOnceSpecs = []bt.Spec{{
	Name: "RunOnce", Kind: bt.KindDecorator, Only: bt.Format4,
	Doc:   "Runs its child to the end once in the life of the tree.",
	Ports: []bt.Port{guessed(input("then_skip", bt.Bool, "true", "Afterwards return SKIPPED; if false, repeat the child's result."), "true", "false")},
	New: func(c *bt.Config) (bt.Behavior, error) {
		thenSkip, result := bt.Input[bool](c, "then_skip"), bt.Idle
		c.Remember(func(m *bt.Memory) {
			succeeded, failed := result == bt.Success, result == bt.Failure
			m.Flag("succeeded", &succeeded)
			m.Flag("failed", &failed)
			if result = bt.Idle; succeeded || failed {
				result = bt.SuccessIf(succeeded)
				m.Finished(1)
			}
		})
		return bt.Func(func(n *bt.Node) bt.Status {
			if !result.Done() {
				result = n.RunChild()
				return result
			}
			n.Blame(n.Child())
			if skip, err := thenSkip.Get(); skip || err != nil {
				return bt.Skipped
			}
			return result
		}), nil
	},
}}
