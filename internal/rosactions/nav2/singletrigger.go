package nav2

import "bt_executor/internal/bt"

var singleTrigger = bt.Spec{
	Name: "SingleTrigger", Kind: bt.KindDecorator, PassesThrough: true, Returns: bt.Also(bt.Failure),
	Doc: "Runs its child to the end once, and then fails until its parent resets it, as in Nav2.",
	New: func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(n *bt.Node) bt.Status {
			if n.Status().Done() {
				return n.Fail(n.Name() + " has already run its child")
			}
			return n.RunChild()
		}), nil
	},
}
