package story

import "bt_executor/internal/bt"

// Tree describes a running tree, with every subtree instance expanded.
type Tree struct {
	ID    string `json:"id"`
	Nodes []Node `json:"nodes"` // depth first, so that the node with UID u is at u-1
	Types []Type `json:"types"` // those in use, in order of first use
}

// Node is one node of a Tree.
type Node struct {
	Parent int         `json:"parent,omitempty"` // a UID; 0 for the root
	Type   string      `json:"type"`
	Name   string      `json:"name"`
	Where  string      `json:"where"`           // file:line
	Attrs  [][2]string `json:"attrs,omitempty"` // name and text of its ports and scripts, defaults included
	// Subtree and Path are the ID and the path of the instance that a SubTree node runs.
	Subtree string `json:"subtree,omitempty"`
	Path    string `json:"path,omitempty"`
}

// Type is a node type.
type Type struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"` // Action, Condition, Control, Decorator or SubTree
	Ports []Port `json:"ports,omitempty"`
	// Traits has those of guard, sequence and fallback that its Spec has.
	Traits []string `json:"traits,omitempty"`
}

// Port is a port of a Type. A family of ports is listed as those of its members that the tree uses.
type Port struct {
	Name      string `json:"name"`
	Direction string `json:"direction"` // input, output or inout
	Type      string `json:"type"`
	Default   string `json:"default,omitempty"`
}

// Description copies what does not change in a tree, a node at a time, so that other goroutines and later runs can read it.
// The tree may run meanwhile, and even be grafted on to.
type Description struct {
	Tree *Tree // whole once Next has returned false

	nodes []*bt.Node
	above []int             // the UIDs from the root down to the last node
	types map[string]int    // each one's place in Tree.Types
	specs map[*bt.Spec]bool // several may have one name
	ports map[[2]string]bool
}

// Describe begins to describe a tree as it is now.
func Describe(tree *bt.Tree) *Description {
	return &Description{Tree: &Tree{ID: tree.ID()}, nodes: tree.Nodes(), types: map[string]int{}, specs: map[*bt.Spec]bool{}, ports: map[[2]string]bool{}}
}

// Next describes one more node.
func (d *Description) Next() (more bool) {
	i := len(d.Tree.Nodes)
	if i == 0 {
		d.Tree.Nodes = make([]Node, 0, len(d.nodes))
	}
	n := d.nodes[i]
	described := Node{Type: n.Type(), Name: n.Name(), Where: n.Location(), Attrs: attrsOf(n.Element())}
	for ; len(d.above) > 0; d.above = d.above[:len(d.above)-1] {
		if uid := d.above[len(d.above)-1]; d.nodes[uid-1] == n.Parent() {
			described.Parent = uid
			break
		}
	}
	if n.Element().Call != nil {
		instance := d.nodes[i+1].Instance()
		described.Subtree, described.Path = instance.ID, instance.Path
	}
	d.above, d.Tree.Nodes = append(d.above, i+1), append(d.Tree.Nodes, described)
	d.addType(n.Element())
	return i+1 < len(d.nodes)
}

func attrsOf(e *bt.Element) [][2]string {
	attrs := make([][2]string, 0, 32) // on the stack
	for _, a := range e.Attrs {
		if a.Name != "name" && a.Name != "ID" {
			attrs = append(attrs, [2]string{a.Name, a.Value})
		}
	}
	for _, b := range e.Bindings {
		if !b.Given {
			attrs = append(attrs, [2]string{b.Name, b.Text})
		}
	}
	return append([][2]string(nil), attrs...)
}

func (d *Description) addType(e *bt.Element) {
	if _, known := d.types[e.Spec.Name]; !known {
		d.types[e.Spec.Name] = len(d.Tree.Types)
		d.Tree.Types = append(d.Tree.Types, Type{Name: e.Spec.Name, Kind: e.Spec.Kind.String(), Traits: traitsOf(e.Spec)})
	}
	if !d.specs[e.Spec] {
		d.specs[e.Spec] = true
		for i := range e.Spec.Ports {
			if p := &e.Spec.Ports[i]; !p.IsFamily() {
				d.addPort(e.Spec, p.Name, p)
			}
		}
	}
	for _, b := range e.Bindings {
		d.addPort(e.Spec, b.Name, b.Port)
	}
}

func traitsOf(s *bt.Spec) []string {
	switch {
	case s.Guard:
		return []string{"guard"}
	case s.Sequence:
		return []string{"sequence"}
	case s.Fallback:
		return []string{"fallback"}
	}
	return nil
}

func (d *Description) addPort(s *bt.Spec, name string, p *bt.Port) {
	if key := [2]string{s.Name, name}; !d.ports[key] {
		d.ports[key] = true
		t := &d.Tree.Types[d.types[s.Name]]
		t.Ports = append(t.Ports, Port{Name: name, Direction: p.Dir.String(), Type: p.Type.Name(), Default: p.Default})
	}
}
