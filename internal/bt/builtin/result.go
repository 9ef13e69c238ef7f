package builtin

import "bt_executor/internal/bt"

var resultSpecs = []bt.Spec{
	{
		Name: "AlwaysSuccess", Kind: bt.KindAction, Steady: true, Instant: true, Returns: always(bt.Success), Doc: "Succeeds.",
		New: stateless(func(*bt.Node) bt.Status { return bt.Success }),
	},
	{
		Name: "AlwaysFailure", Kind: bt.KindAction, Steady: true, Instant: true, Returns: always(bt.Failure), Doc: "Fails.",
		New: stateless(func(*bt.Node) bt.Status { return bt.Failure }),
	},
	replacer("Inverter", bt.Failure, bt.Success, "Fails if its child succeeds, and succeeds if it fails."),
	replacer("ForceSuccess", bt.Success, bt.Success, "Succeeds when its child has finished, however it did."),
	replacer("ForceFailure", bt.Failure, bt.Failure, "Fails when its child has finished, however it did."),
	{
		Name: "KeepRunningUntilFailure", Kind: bt.KindDecorator, Repeats: true, New: stateless(keepRunning),
		Doc: "Starts its child again, on the next tick, until it fails.",
		Returns: func(_ *bt.Element, child bt.Results) bt.Results {
			return child&bt.Only(bt.Failure) | bt.Only(bt.Running)
		},
	},
}

func replacer(name string, forSuccess, forFailure bt.Status, doc string) bt.Spec {
	return bt.Spec{
		Name: name, Kind: bt.KindDecorator, Steady: true, PassesThrough: true, Doc: doc,
		Returns: func(_ *bt.Element, child bt.Results) bt.Results { return child.Replace(forSuccess, forFailure) },
		New: stateless(func(n *bt.Node) bt.Status {
			switch result := n.RunChild(); result {
			case bt.Success:
				return forSuccess
			case bt.Failure:
				return forFailure
			default:
				return result
			}
		}),
	}
}

func keepRunning(n *bt.Node) bt.Status {
	if n.RunChild() == bt.Failure {
		return bt.Failure
	}
	return bt.Running
}
