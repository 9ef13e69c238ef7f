package groot2_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/monitor/groot2"
	"bt_executor/internal/monitor/story"
)

func TestADeepTreesXMLGrowsOnlyWithItsNodes(t *testing.T) {
	tree := &story.Tree{Nodes: make([]story.Node, 2000)}
	for i := range tree.Nodes {
		tree.Nodes[i] = story.Node{Parent: i, Type: "Inverter"}
	}
	var export groot2.Export
	export.Add(&story.Entry{Kind: story.KindTree, Tree: tree})
	assert.Less(t, len(must(export.File(0))), 60*len(tree.Nodes))
}
