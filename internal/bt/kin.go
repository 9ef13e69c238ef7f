package bt

import "cmp"

// kin finds the children of one node again.
type kin struct {
	parent *Node
	alike  map[likeness][]*Node // nil until a child is not where it was
}

// likeness is one of the ways in which a node may be as it was: wholly, by itself, or only by its type and name.
type likeness struct {
	whole, own Digest
	typ, name  string
}

// find takes the closest likeness. Where there are, or were, several, it takes only the one in the same position.
func (k *kin) find(p *NodePlace, taken map[*Node]bool) *Node {
	var inPlace *Node
	if p.Index < len(k.parent.children) && !taken[k.parent.ownChild(p.Index)] {
		if inPlace = k.parent.ownChild(p.Index); inPlace.whole == p.Whole {
			return inPlace
		}
	}
	if k.alike == nil {
		k.alike = map[likeness][]*Node{}
		for i := range k.parent.children {
			n := k.parent.ownChild(i)
			for _, l := range []likeness{{whole: n.whole}, {own: n.own}, {typ: n.Type(), name: n.Name()}} {
				k.alike[l] = append(k.alike[l], n)
			}
		}
	}
	only := func(l likeness) *Node {
		if all := k.alike[l]; len(all) == 1 && !taken[all[0]] && !p.Twin {
			return all[0]
		}
		return nil
	}
	if n := only(likeness{whole: p.Whole}); n != nil {
		return n
	}
	sameName := inPlace != nil && inPlace.Type() == p.Type && inPlace.Name() == p.Name
	if sameName && (inPlace.own == p.Own || !k.parent.element.Spec.Reactive) {
		return inPlace
	}
	return cmp.Or(only(likeness{own: p.Own}), only(likeness{typ: p.Type, name: p.Name}))
}
