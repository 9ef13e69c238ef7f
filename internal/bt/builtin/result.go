package builtin

import "bt_executor/internal/bt"

var resultSpecs = []bt.Spec{
	{
		Name: "AlwaysSuccess", Kind: bt.KindAction, Instant: true, Doc: "Succeeds.",
		New: stateless(func(*bt.Node) bt.Status { return bt.Success }),
	},
	{
		Name: "AlwaysFailure", Kind: bt.KindAction, Instant: true, Doc: "Fails.",
		New: stateless(func(*bt.Node) bt.Status { return bt.Failure }),
	},
	{
		Name: "Inverter", Kind: bt.KindDecorator, New: stateless(replaceResult(bt.Failure, bt.Success)),
		Doc: "Fails if its child succeeds, and succeeds if it fails.",
	},
	{
		Name: "ForceSuccess", Kind: bt.KindDecorator, New: stateless(replaceResult(bt.Success, bt.Success)),
		Doc: "Succeeds when its child has finished, however it did.",
	},
	{
		Name: "ForceFailure", Kind: bt.KindDecorator, New: stateless(replaceResult(bt.Failure, bt.Failure)),
		Doc: "Fails when its child has finished, however it did.",
	},
	{
		Name: "KeepRunningUntilFailure", Kind: bt.KindDecorator, Repeats: true, New: stateless(keepRunning),
		Doc: "Starts its child again, on the next tick, until it fails.",
	},
}

func replaceResult(forSuccess, forFailure bt.Status) bt.Func {
	return func(n *bt.Node) bt.Status {
		switch result := runChild(n); result {
		case bt.Success:
			return forSuccess
		case bt.Failure:
			return forFailure
		default:
			return result
		}
	}
}

func keepRunning(n *bt.Node) bt.Status {
	if runChild(n) == bt.Failure {
		return bt.Failure
	}
	return bt.Running
}
