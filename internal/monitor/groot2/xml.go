package groot2

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/beevik/etree"

	"bt_executor/internal/monitor/story"
)

// treeXML writes a tree as BehaviorTree.CPP 4 does for Groot2: a BehaviorTree for each subtree
// instance, then the model of every type.
func treeXML(tree *story.Tree) ([]byte, error) {
	if len(tree.Nodes) > math.MaxUint16 {
		return nil, fmt.Errorf("the tree has %d nodes, and Groot2 can number only %d", len(tree.Nodes), math.MaxUint16)
	}
	doc := etree.NewDocument()
	doc.WriteSettings.CanonicalAttrVal = true // a script's line breaks stay line breaks
	root := doc.CreateElement("root")
	root.CreateAttr("BTCPP_format", "4")
	instance := func(id, path string) *etree.Element {
		x := root.CreateElement("BehaviorTree")
		x.CreateAttr("ID", id)
		x.CreateAttr("_fullpath", path)
		return x
	}

	holders := []*etree.Element{instance(tree.ID, "")} // by UID: what the node's children go into
	for i, n := range tree.Nodes {
		x := holders[n.Parent].CreateElement(tag(n))
		holder := x
		if n.Subtree != "" {
			x.CreateAttr("ID", n.Subtree)
			x.CreateAttr("_fullpath", n.Path)
			holder = instance(n.Subtree, n.Path)
		} else {
			x.CreateAttr("name", n.Name)
		}
		x.CreateAttr("_uid", strconv.Itoa(i+1))
		addAttrs(x, n.Attrs)
		holders = append(holders, holder)
	}
	addModels(root.CreateElement("TreeNodesModel"), tree.Types)
	return doc.WriteToBytes() // not indented, which would cost each node its depth
}

// addAttrs adds those that x does not have yet: a file that Groot2 saved may have a _uid of its own.
func addAttrs(x *etree.Element, attrs [][2]string) {
	has := map[string]bool{}
	for _, a := range x.Attr {
		has[a.Key] = true
	}
	for _, a := range attrs {
		if !has[a[0]] {
			has[a[0]], x.Attr = true, append(x.Attr, etree.Attr{Key: a[0], Value: a[1]})
		}
	}
}

// tag is the node's type, but format 4 has no SubTreePlus.
func tag(n story.Node) string {
	if n.Subtree != "" {
		return "SubTree"
	}
	return n.Type
}

// cppTypes are the names that Groot2 knows for our types.
var cppTypes = map[string]string{"string": "std::string", "any": "BT::AnyTypeAllowed"}

func addModels(models *etree.Element, types []story.Type) {
	for _, t := range types {
		model := models.CreateElement(t.Kind)
		model.CreateAttr("ID", t.Name)
		for _, p := range t.Ports {
			port := model.CreateElement(p.Direction + "_port")
			port.CreateAttr("name", p.Name)
			port.CreateAttr("type", cmp.Or(cppTypes[p.Type], p.Type))
			if p.Default != "" {
				port.CreateAttr("default", p.Default)
			}
		}
	}
}
