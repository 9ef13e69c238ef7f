package verify

import (
	"errors"
	"fmt"
	"hash/maphash"
	"time"

	"bt_executor/internal/bt"
)

// This file goes through the states breadth first, so that the first way to a fault is a shortest one.

// vertex numbers a state, or a moment within a tick.
type vertex int32

const none vertex = -1

// identity is a hash that is too long to collide.
type identity [2]uint64

// trail is how a state was first reached.
type trail struct {
	from    vertex
	move    move
	choices string
}

// saved is a state whose moves have yet to be made.
type saved struct {
	vertex vertex
	now    time.Time
	tree   *bt.State
	keys   []savedKey
}

func (s *saved) size() int { return s.tree.Size() + 100*len(s.keys) }

// vertexSize is about the bytes that each takes for good, and edgeSize likewise.
const vertexSize, edgeSize = 150, 20

type search struct {
	*model
	budget     *budget
	properties []*Property
	seeds      [2]maphash.Seed
	buffer     []byte
	hidden     map[*bt.Node]bool

	vertices map[identity]vertex
	trails   []trail // by vertex
	queue    []*saved
	graph
	findings []finding
}

// errTooManyValues ends an exploration that is to begin again, without following a key.
var errTooManyValues = errors.New("a key takes too many values")

// explore adds the violations to the properties, and returns the limit that it has reached, or "".
func explore(m *model, b *budget, properties []*Property) string {
	m.explorer.Identify(nil)
	first, states := &saved{now: m.now, tree: m.explorer.Save()}, b.states
	for {
		s := &search{model: m, budget: b, properties: properties, vertices: map[identity]vertex{}, hidden: m.outOfReach()}
		s.seeds, b.states, b.memory = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, states, 0
		m.merge = s.moment
		err := s.run(first)
		if m.merge = nil; errors.Is(err, errTooManyValues) {
			s.restore(first)
			continue
		}
		if err == nil && !m.opts.NoGuesses {
			s.findStuck()
		}
		for _, f := range s.findings {
			s.report(first, f)
		}
		if err != nil {
			return err.Error()
		}
		return ""
	}
}

func (s *search) run(first *saved) error {
	s.restore(first)
	s.from = none
	if err := s.arrive(move{}); err != nil {
		return err
	}
	var moves []move
	offered := map[identity]bool{} // the states that the orders have come to, as far as an order can tell them apart
	for len(s.queue) > 0 {
		state := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		s.budget.memory -= state.size()
		s.restore(state)
		moves = s.moves(moves[:0])
		if len(s.orders) > 0 && s.tree.Graft() == s.idle {
			if id := s.identify(true); !offered[id] {
				offered[id] = true
				for i := range s.orders {
					moves = append(moves, move{Order, int32(i + 1)})
				}
			}
		}
		for _, v := range moves {
			if err := s.expand(state, v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) restore(state *saved) {
	s.now = state.now
	s.explorer.Restore(state.tree)
	s.keys.restore(state.keys)
}

// expand makes a move in each of its ways.
func (s *search) expand(state *saved, v move) error {
	s.path, s.source = s.path[:0], state.vertex
	for more := true; more; more = s.advance() {
		s.restore(state)
		s.rewind(state.vertex)
		if s.make(v); !s.dropped {
			if err := s.arrive(v); err != nil {
				return err
			}
		}
		if s.tooHard != nil {
			return fmt.Errorf("%w of %d trials of %.80q", errLimit, maxSuppositions, s.tooHard)
		}
		if err := s.budget.check(); err != nil {
			return err
		}
	}
	return nil
}

// arrive takes the state that a move has led to.
func (s *search) arrive(v move) error {
	t := s.tick
	id, way := s.identify(s.ordered()), trail{s.source, v, ""}
	if s.from == none {
		way.from = none
	} else if v.Move == Tick || t.err != nil {
		s.judge(way)
		s.noteEnd(v.Move == Tick && (t.err != nil || t.round || t.result != bt.Running && !t.alarmed))
	}
	if t.err != nil && s.from != none {
		return nil // the tree is halted for good. A failure does not do that, since an order for it may keep ticking.
	}
	to, known := s.vertices[id]
	if !known {
		way.choices = s.taken()
		to = s.add(id, way, s.tree.Graft() == nil)
		state := &saved{to, s.now, s.explorer.Save(), s.save()}
		s.queue = append(s.queue, state)
		s.budget.states++
		s.budget.memory += state.size()
		if !s.count() {
			return errTooManyValues
		}
	}
	if v.Move == Tick {
		s.link(to)
	}
	return nil
}

// moment is the chooser's merge.
func (s *search) moment(at *bt.Node) (_ vertex, isNew bool) {
	var ok bool
	s.hide(s.ordered())
	if s.buffer, ok = s.explorer.IdentifyTick(append(s.buffer[:0], 1), at); !ok {
		return none, true
	}
	s.buffer = s.rules.identify(s.world.identify(s.identifyReads(s.buffer)))
	id := s.hash(appendFlags(s.buffer, s.tick.alarmed, s.tick.idleEnded, s.tick.asked, s.unbounded))
	s.noteEnd(s.tick.round)
	to, known := s.vertices[id]
	if !known {
		to = s.add(id, trail{}, false)
	}
	s.link(to)
	return to, !known
}

func (s *search) identify(hide bool) identity {
	s.hide(hide)
	return s.hash(s.explorer.Identify(append(s.buffer[:0], 0)))
}

func (s *search) hide(on bool) {
	if s.explorer.Hidden = nil; on {
		s.explorer.Hidden = s.hidden
	}
}

// hash adds what every identity has.
func (s *search) hash(id []byte) identity {
	if g := s.tree.Graft(); g != nil {
		id = append(append(id, g.Root().Type()...), g.Root().Name()...)
	}
	s.buffer = s.keys.identify(append(id, 0))
	return identity{maphash.Bytes(s.seeds[0], s.buffer), maphash.Bytes(s.seeds[1], s.buffer)}
}

func (s *search) add(id identity, way trail, mustFinish bool) vertex {
	v := vertex(len(s.trails))
	s.vertices[id], s.trails, s.stuck = v, append(s.trails, way), append(s.stuck, mustFinish)
	s.budget.memory += vertexSize + len(way.choices)
	return v
}

func appendFlags(id []byte, flags ...bool) []byte {
	for _, flag := range flags {
		if id = append(id, 0); flag {
			id[len(id)-1] = 1
		}
	}
	return id
}
