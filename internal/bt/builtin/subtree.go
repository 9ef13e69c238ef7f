package builtin

import "bt_executor/internal/bt"

var subtreeSpecs = []bt.Spec{
	{
		Name: "SubTree", Kind: bt.KindSubTree, Steady: true, New: stateless(runChild),
		Doc: "Runs the tree that its ID names, on a blackboard of its own. Each further attribute joins a key of that tree to one of the caller's.",
	},
	{
		Name: "SubTreePlus", Kind: bt.KindSubTree, Steady: true, Only: bt.Format3, Counterpart: "SubTree", New: stateless(runChild),
		Doc: "A SubTree whose attributes are {key} or a literal, as those of SubTree are in format 4.",
	},
}
