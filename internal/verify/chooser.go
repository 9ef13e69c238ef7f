package verify

import "bt_executor/internal/bt"

// This file takes one move through each of its ways, by making it again and again.

// mergeAfter is how many choices a move makes before it looks whether it has come to where another has been.
// A row of steps that may each go two ways would otherwise take twice as long for each.
const mergeAfter = 3

// chooser makes the choices of a move, depth first.
type chooser struct {
	path []choice
	next int
	// dropped is set once this way is of no more interest. The move still has to come to its end.
	dropped bool
	// from is the vertex that this way has last been through.
	from vertex
	// merge, if set, returns the vertex of the present moment of a tick, and whether that is new. It is none if that is not known.
	merge func(at *bt.Node) (v vertex, isNew bool)
}

type choice struct {
	taken, options int32
	vertex         vertex // at which it is made, or none
}

// rewind begins a way from a state.
func (c *chooser) rewind(from vertex) { c.next, c.dropped, c.from = 0, false, from }

// advance goes on to the next way, and reports whether there is one.
func (c *chooser) advance() bool {
	for c.path = c.path[:c.next]; len(c.path) > 0; c.path = c.path[:len(c.path)-1] {
		if last := &c.path[len(c.path)-1]; last.taken+1 < last.options {
			last.taken++
			return true
		}
	}
	return false
}

func (c *chooser) choose(options int) int { return c.chooseAt(nil, options) }

// chooseAt is for a leaf's first choice in its tick, and for a loop that asks for another round.
func (c *chooser) chooseAt(at *bt.Node, options int) int {
	if options <= 1 || c.dropped {
		return 0
	}
	if c.next == len(c.path) {
		v, isNew := none, true
		if at != nil && c.merge != nil && c.next >= mergeAfter {
			v, isNew = c.merge(at)
		}
		if c.dropped = !isNew; c.dropped {
			return 0
		}
		c.path = append(c.path, choice{options: int32(options), vertex: v})
	}
	made := c.path[c.next]
	if c.next++; made.vertex != none {
		c.from = made.vertex
	}
	return int(made.taken)
}

// taken returns the choices so far, for follow.
func (c *chooser) taken() string {
	runes := make([]rune, c.next)
	for i := range runes {
		runes[i] = c.path[i].taken
	}
	return string(runes)
}

// follow has the next move make some choices.
func (c *chooser) follow(taken string) {
	c.path = c.path[:0]
	for _, option := range taken {
		c.path = append(c.path, choice{taken: option, vertex: none})
	}
	c.rewind(none)
}
