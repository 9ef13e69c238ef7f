package bt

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

// find takes the closest likeness. Of several it takes the one in the same position, or else the first that is wholly the same.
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
	free := func(l likeness) []*Node {
		for len(k.alike[l]) > 0 && taken[k.alike[l][0]] {
			k.alike[l] = k.alike[l][1:]
		}
		return k.alike[l]
	}
	switch whole, own, named := free(likeness{whole: p.Whole}), free(likeness{own: p.Own}), free(likeness{typ: p.Type, name: p.Name}); {
	case len(whole) > 0:
		return whole[0]
	case inPlace != nil && inPlace.own == p.Own:
		return inPlace
	case inPlace != nil && inPlace.Type() == p.Type && inPlace.Name() == p.Name && !k.parent.element.Spec.Reactive:
		return inPlace
	case len(own) == 1:
		return own[0]
	case len(named) == 1:
		return named[0]
	}
	return nil
}
