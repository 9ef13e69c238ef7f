package builtin

import "bt_executor/internal/bt"

var subtreeSpecs = []bt.Spec{
	{
		Name: "SubTree", Kind: bt.KindSubTree, Steady: true, New: stateless((*bt.Node).RunChild),
		Doc: "Runs the tree that its ID names, on a blackboard of its own. Each further attribute remaps a key of that tree to a key of the caller.",
	},
	{
		Name: "SubTreePlus", Kind: bt.KindSubTree, Steady: true, Only: bt.Format3, Counterpart: "SubTree", New: stateless((*bt.Node).RunChild),
		Doc: "A SubTree whose attributes are {key} or a literal, as in format 4.",
	},
}
