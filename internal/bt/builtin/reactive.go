package builtin

import "bt_executor/internal/bt"

var reactiveSpecs = []bt.Spec{
	{
		Name: "ReactiveFallback", Kind: bt.KindControl, Steady: true, Reactive: true, Fallback: true, New: newReactive(bt.Failure),
		Doc: "A priority list: every tick starts at the first child. The first child that succeeds or is RUNNING gives the result, and any other running child is halted.",
	},
	{
		Name: "ReactiveSequence", Kind: bt.KindControl, Steady: true, Sequence: true, Reactive: true, New: newReactive(bt.Success), Check: checkOneAsyncChild,
		Doc: "A sequence that checks its earlier children again on every tick. The first child that fails or is RUNNING gives the result, and any other running child is halted.",
	},
}

// reactive is a ReactiveFallback or a ReactiveSequence, which differ only in the result that moves them on.
type reactive struct{ goOn bt.Status }

func newReactive(goOn bt.Status) func(*bt.Config) (bt.Behavior, error) {
	return func(*bt.Config) (bt.Behavior, error) { return &reactive{goOn}, nil }
}

func (r *reactive) Tick(n *bt.Node) bt.Status {
	children := n.Children()
	skipped := 0
	for _, child := range children {
		switch result := child.Tick(); result {
		case r.goOn:
		case bt.Skipped:
			child.Reset()
			skipped++
		case bt.Running:
			for _, other := range children {
				if other != child {
					other.Reset()
				}
			}
			return bt.Running
		default:
			n.ResetChildren()
			return result
		}
	}
	n.ResetChildren()
	if skipped > 0 && skipped == len(children) {
		return bt.Skipped
	}
	return r.goOn
}

func (*reactive) Halt(*bt.Node, string) {}

// checkOneAsyncChild refuses what BehaviorTree.CPP does. It goes by the name there, so a SequenceWithMemory passes.
func checkOneAsyncChild(c *bt.Check) {
	count := 0
	for _, child := range c.Children {
		if child.Spec.Name == "AsyncSequence" {
			count++
		}
	}
	if count > 1 {
		c.Errorf("ReactiveSequence has %d AsyncSequence children, and the first would keep halting the others; use Sequence for all but the last", count)
	}
}
