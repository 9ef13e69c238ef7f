package conditions

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

// maxInherited bounds the cohorts of closed trees that are kept for conditions whose keys never get a value.
const maxInherited = 8

// cohort is the leaves that one tree, or one order, has on one input. What they would each have to look for among all the others is kept here.
type cohort struct {
	in         *inputs.Input
	node       *bt.Node // the first of them
	conditions []*condition
	bySubject  map[any]*peers          // those that have criteria
	lows       map[*condition]struct{} // the CheckBattery conditions that hold
	taken      uint64                  // the input's Taken, as of the tree's first tick

	// earlier are the cohorts of other trees. A condition takes over from one of theirs as soon as its ports can be read.
	earlier []*cohort
	unready int    // conditions whose ports have never been read
	keptUp  uint64 // the input's count when the earlier ones were last updated
}

// join returns the cohort of a leaf that is being opened.
func (s *Set) join(o *bt.Opening, in *inputs.Input) *cohort {
	others := s.cohorts[in]
	if i := slices.IndexFunc(others, func(h *cohort) bool { return h.node.BuiltWith(o.Node) }); i >= 0 {
		return others[i]
	}
	h := &cohort{in: in, node: o.Node, bySubject: map[any]*peers{}, lows: map[*condition]struct{}{}, taken: in.Taken}
	for _, old := range others {
		if old.unready > 0 {
			h.follow(old.earlier[:min(len(old.earlier), maxInherited)]...)
		}
		h.follow(old)
	}
	s.cohorts[in] = append(others, h)
	o.OnClose(func() {
		h.earlier = nil
		for _, later := range s.cohorts[in] {
			later.letGo()
		}
		if s.cohorts[in] = slices.DeleteFunc(s.cohorts[in], func(other *cohort) bool { return other == h }); len(s.cohorts[in]) == 0 {
			delete(s.cohorts, in)
		}
	})
	return h
}

func (h *cohort) follow(earlier ...*cohort) {
	for _, old := range earlier {
		if len(old.bySubject) > 0 && !slices.Contains(h.earlier, old) {
			h.earlier = append(h.earlier, old)
		}
	}
}

// keepUp has the earlier conditions judge the last message. Their trees may be closed, and they must not fall behind.
func (h *cohort) keepUp(now time.Time) {
	if h.keptUp == h.in.Count {
		return
	}
	h.keptUp = h.in.Count
	for _, old := range h.earlier {
		for _, c := range old.conditions {
			_ = c.update(now) // one that cannot be read has nothing to hand on
		}
	}
}

// letGo forgets the earlier cohorts, and with them their trees, once nobody can need them.
func (h *cohort) letGo() {
	if h.earlier != nil && h.unready == 0 && h.node.IsOpen() {
		h.earlier = nil
	}
}

// file puts a condition among those that have its subject, and no longer among others.
func (h *cohort) file(c *condition) {
	if c.peers != nil {
		c.unfile()
		if c.peers.choice = nil; c.peers.Empty() {
			delete(h.bySubject, c.peers.subject)
		}
	}
	if c.peers = h.bySubject[c.criteria.subject]; c.peers == nil {
		c.peers = &peers{subject: c.criteria.subject}
		h.bySubject[c.criteria.subject] = c.peers
	}
	c.unfile = c.peers.Add(c.node, c)
}

// changed notes that a condition's criteria or its verdict may be new.
func (h *cohort) changed(c *condition) {
	c.peers.choice = nil
	switch low, ok := c.sensor.(*lowSensor); {
	case !ok || low.nav2:
	case c.holds:
		h.lows[c] = struct{}{}
	default:
		delete(h.lows, c)
	}
}

// peers are the conditions of a cohort that have one subject.
type peers struct {
	bind.List[*condition]
	subject any
	choice  *choice // nil until a later tree asks, and again when one of them changes
}
