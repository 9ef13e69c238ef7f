package builtin

import "bt_executor/internal/bt"

const twoOrThree = "2 or 3 children (a condition, a branch for SUCCESS, and perhaps one for FAILURE)"

var branchSpecs = []bt.Spec{
	{
		Name: "IfThenElse", Kind: bt.KindControl, Steady: true, Branches: []bt.Status{bt.Success, bt.Failure},
		Doc:   "Runs its second child if the first succeeds, and its third if the first fails. It evaluates the first only once. If it needs a third child and has none, it fails.",
		Check: func(c *bt.Check) { wantChildren(c, 2, 3, twoOrThree) },
		New:   func(c *bt.Config) (bt.Behavior, error) { return remembering(c, &ifThenElse{}) },
	},
	{
		Name: "WhileDoElse", Kind: bt.KindControl, Steady: true, Rechecks: true, Branches: []bt.Status{bt.Success, bt.Failure}, New: stateless(whileDoElse),
		Doc: "An IfThenElse that ticks its first child on every tick. It halts the running branch when that child's result changes. Format 3 needs all three children.",
		Check: func(c *bt.Check) {
			if c.Format == bt.Format3 {
				wantChildren(c, 3, 3, "3 children in format 3 (a condition, a branch for SUCCESS and one for FAILURE)")
			} else {
				wantChildren(c, 2, 3, twoOrThree)
			}
		},
	},
}

// choose ticks the condition. It returns the branch to run, or nil and the node's own result.
func choose(n *bt.Node) (*bt.Node, bt.Status) {
	children := n.Children()
	answer := children[0].Tick()
	if answer != bt.Running {
		children[0].Reset()
	}
	switch {
	case answer == bt.Success:
		return children[1], answer
	case answer == bt.Failure && len(children) == 3:
		return children[2], answer
	}
	return nil, answer
}

type ifThenElse struct{ branch *bt.Node }

func (f *ifThenElse) Tick(n *bt.Node) bt.Status {
	if f.branch == nil {
		var answer bt.Status
		if f.branch, answer = choose(n); f.branch == nil {
			return answer
		}
	}
	result := n.Children()[f.branch.Index()].Tick() // a graft may have come or gone
	if result != bt.Running {
		n.ResetChildren()
		f.branch = nil
	}
	return result
}

func (f *ifThenElse) Halt(*bt.Node, string) { f.branch = nil }

func (f *ifThenElse) progress(m *bt.Memory) {
	if m.Child("branch", &f.branch); f.branch != nil {
		m.Finished(1)
	}
}

func whileDoElse(n *bt.Node) bt.Status {
	branch, result := choose(n)
	for _, other := range n.Children()[1:] {
		if other != branch {
			other.Reset()
		}
	}
	if branch != nil {
		if result = branch.Tick(); result != bt.Running {
			branch.Reset()
		}
	}
	return result
}
