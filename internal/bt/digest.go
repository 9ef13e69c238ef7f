package bt

import (
	"encoding/binary"
	"hash/fnv"
)

// Digest tells whether something is still the same. It is stored, so how it is made must not change.
type Digest uint64

func digest(seed Digest, texts ...string) Digest {
	h := fnv.New64a()
	var number [8]byte
	binary.LittleEndian.PutUint64(number[:], uint64(seed))
	h.Write(number[:])
	for _, text := range texts {
		h.Write([]byte(text))
		h.Write([]byte{0})
	}
	return Digest(h.Sum64())
}

// Then returns the digest of two things in a row.
func (d Digest) Then(next Digest) Digest { return digest(digest(d) ^ next) }

// DigestOf returns that of a value's text, and 0 for none.
func DigestOf(v Value) Digest {
	if v.IsNone() {
		return 0
	}
	return digest(0, v.String())
}

// ownDigest covers the type and the attributes, in any order, but for the description. A sequence or a fallback may gain and lose children.
func (e *Element) ownDigest() Digest {
	var sum Digest
	for _, a := range e.Attrs {
		if a.Name != "_description" {
			sum += digest(0, a.Name, a.Value)
		}
	}
	if !e.Spec.Sequence && !e.Spec.Fallback {
		sum += Digest(len(e.Children))
	}
	return digest(sum, e.Spec.Name)
}

// Digests remembers those of the trees that have been called.
type Digests map[*Element]Digest

// Of returns the digest of an element with all that it has and calls. Layout, comments and file names do not count.
func (known Digests) Of(e *Element) Digest {
	whole := e.ownDigest()
	if e.Call != nil {
		if known[e.Call.Root] == 0 {
			known[e.Call.Root] = known.Of(e.Call.Root)
		}
		return whole.Then(known[e.Call.Root])
	}
	for _, child := range e.Children {
		whole = whole.Then(known.Of(child))
	}
	return whole
}

// takeDigests is for a node whose children are complete.
func (n *Node) takeDigests() {
	n.own = n.element.ownDigest()
	n.whole = n.own
	for _, child := range n.children {
		n.whole = n.whole.Then(child.whole)
	}
}

// pastDigest covers the first so many children.
func (n *Node) pastDigest(children int) (past Digest) {
	for i := range min(children, len(n.children)) {
		past = past.Then(n.ownChild(i).whole)
	}
	return past
}

func (s *scope) markTwins() {
	first := make(map[Digest]*Node, len(s.members))
	for _, n := range s.members {
		if other := first[n.whole]; other != nil {
			n.twin, other.twin = true, true
		} else {
			first[n.whole] = n
		}
	}
}
