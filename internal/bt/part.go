package bt

import "encoding/binary"

// This file is a [Memory] that is Whole.

// part is one that does not have its zero value. Only one of its fields is set.
type part struct {
	name   string
	flag   bool
	number int64
	value  Value
	timer  Timer
	node   *Node
}

// Whole reports whether the progress is wanted for a [State], and so must include what a pause or a restart forgets.
func (m *Memory) Whole() bool { return m.parts != nil }

// exchange gives a part out, unless it is zero, or returns the one of its name that is being taken.
func (m *Memory) exchange(p part, zero bool) part {
	if !m.taking {
		if !zero {
			*m.parts = append(*m.parts, p)
		}
		return p
	}
	for _, saved := range *m.parts {
		if saved.name == p.name {
			return saved
		}
	}
	return part{}
}

// Below names a part of a Whole memory that is a node under this one, or nil. That node's last result is kept with it.
func (m *Memory) Below(name string, n **Node) {
	if *n = m.exchange(part{name: name, node: *n}, *n == nil).node; *n != nil && !m.taking {
		(*n).explored.pinned, (*n).explored.ran = true, true
	}
}

func (p *part) identify(id []byte, of *Node, midTick bool) []byte {
	id = binary.AppendVarint(append(append(id, p.name...), 0), p.number)
	return IdentifyValue(p.timer.identify(appendNode(id, p.node), of, midTick), p.value)
}

// IdentifyValue appends what tells a value from any other.
func IdentifyValue(identity []byte, v Value) []byte {
	if identity = append(identity, byte(v.Kind())); v.IsNone() {
		return identity
	}
	text := v.String()
	return append(binary.AppendUvarint(identity, uint64(len(text))), text...)
}

// identify leaves out how much time is left, since the oracle goes by none.
func (t *Timer) identify(id []byte, of *Node, midTick bool) []byte {
	runs := t.left > 0
	return appendBits(id, runs, runs && (t.stopped || midTick && t.seen.Equal(of.Now())))
}
