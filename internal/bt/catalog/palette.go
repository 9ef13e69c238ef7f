package catalog

import (
	"slices"

	"github.com/beevik/etree"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
)

// Palette returns the XML that Groot2 reads with "Import Models". It leaves out
// the nodes of BehaviorTree.CPP, which Groot2 has already.
func Palette(specs []*bt.Spec) string {
	custom := slices.DeleteFunc(slices.Clone(specs), func(s *bt.Spec) bool { return s.Standard })
	doc := etree.NewDocument()
	doc.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	root := doc.CreateElement("root")
	root.CreateAttr("BTCPP_format", "4")
	root.AddChild(Model(custom))
	doc.Indent(2)
	doc.WriteSettings.CanonicalAttrVal = true // a line break in a default is written as a reference
	xml, _ := doc.WriteToString()             // writing to memory cannot fail
	return printable.XML(xml)
}

// cppTypes holds the types that C++, and so Groot2, calls by another name.
var cppTypes = map[string]string{
	"float32": "float", "float64": "double",
	"string": "std::string", "any": "BT::Any", "script": "std::string", "NodeStatus": "BT::NodeStatus",
}

// Model returns a <TreeNodesModel> for the types, with the ports that they have in format 4.
// A model has no way to declare a family of ports, so a type that has one is marked
// editable, which lets its members be added in Groot2.
func Model(specs []*bt.Spec) *etree.Element {
	model := etree.NewElement("TreeNodesModel")
	for _, spec := range specs {
		node := model.CreateElement(spec.Kind.String())
		node.CreateAttr("ID", spec.Name)
		for _, p := range spec.Ports {
			if p.IsFamily() {
				node.CreateAttr("editable", "true")
			} else if p.Only != bt.Format3 {
				describePort(node.CreateElement(p.Dir.String()+"_port"), p)
			}
		}
	}
	return model
}

func describePort(x *etree.Element, p bt.Port) {
	x.CreateAttr("name", p.Name)
	name := p.Type.Name()
	if cpp, differs := cppTypes[name]; differs {
		name = cpp
	}
	x.CreateAttr("type", name)
	if p.Default != "" {
		x.CreateAttr("default", p.Default)
	}
	if p.Doc != "" {
		x.SetText(describe(p.Doc, 0))
	}
}
