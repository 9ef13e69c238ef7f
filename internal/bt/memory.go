package bt

import (
	"slices"
	"time"

	"bt_executor/internal/bt/script"
)

// Remember declares a node's progress, which is then part of a [Place]. The one function both gives it out and takes it back:
// it names each part to the Memory, which reads or writes that. Taking comes between ticks, after the keys have been written.
//
// A node takes back only what one with the same attributes gave. If that was running, and cannot go on, Halt is called afterwards.
func (c *Config) Remember(progress func(*Memory)) { c.Node.progress = progress }

// TimerGrain is what [scope.PlaceToSave] rounds a timer up to, or else a hundredth of its length.
const TimerGrain = 5 * time.Second

// Memory carries the progress of one node. A part that has its zero value takes no room.
type Memory struct {
	node   *Node
	place  *NodePlace
	taking bool
	saving bool

	parts *[]part // in place of place, if it is Whole
	live  bool    // then, the node is not idle
}

// Taking reports whether the parts are being written.
func (m *Memory) Taking() bool { return m.taking }

// Running reports whether the node was running when it gave its progress out.
func (m *Memory) Running() bool { return m.live || !m.Whole() && m.place.Status == Running }

// Finished comes last, and says that the progress rests on what the first so many children have done. It is lost if one of those is edited.
// If they have only checked a guard, a running node keeps none of its own, and so asks again: what a guard said then may no longer be so.
func (m *Memory) Finished(children int) {
	if m.taking || m.Whole() {
		return
	}
	m.place.Finished, m.place.Past = children, m.node.pastDigest(children)
	past := m.node.children[:min(children, len(m.node.children))]
	have := func(trait func(*Spec) bool) bool {
		return slices.ContainsFunc(past, func(child *Node) bool { return child.Has(trait) })
	}
	if m.Running() && !have(func(s *Spec) bool { return s.Kind == KindAction }) && have(func(s *Spec) bool { return s.Guard }) {
		m.place.Memory = nil
	}
}

// StartsOver says that a run cannot go on where it was. The nodes below then keep only what they keep through a halt.
func (m *Memory) StartsOver() {
	if !m.taking && !m.Whole() && m.Running() {
		m.place.StartsOver = true
	}
}

// Value names a part. It must not change once it has been given, since another goroutine may read it.
func (m *Memory) Value(name string, v *Value) {
	switch {
	case m.Whole():
		*v = m.exchange(part{name: name, value: v.Shared()}, v.IsNone()).value
	case m.taking:
		*v = m.place.Memory[name]
	case v.IsNone():
	case m.place.Memory == nil:
		m.place.Memory = map[string]Value{name: v.Shared()}
	default:
		m.place.Memory[name] = v.Shared()
	}
}

// remember names a part whose Go type is one that [Value.Any] returns.
func remember[T comparable](m *Memory, name string, part *T) {
	var v Value
	var zero T
	if !m.taking && *part != zero {
		v = script.ValueOf(*part)
	}
	if m.Value(name, &v); m.taking {
		*part, _ = v.Any().(T)
	}
}

// Flag names a part.
func (m *Memory) Flag(name string, flag *bool) {
	if m.Whole() {
		*flag = m.exchange(part{name: name, flag: *flag}, !*flag).flag
	} else {
		remember(m, name, flag)
	}
}

// Text names a part.
func (m *Memory) Text(name string, text *string) { remember(m, name, text) }

// Count names a part that is never negative.
func (m *Memory) Count(name string, count *int) {
	wide := int64(*count)
	if m.Whole() {
		wide = m.exchange(part{name: name, number: wide}, wide == 0).number
	} else {
		remember(m, name, &wide)
	}
	*count = int(max(wide, 0))
}

// Child names a part that is one of the node's children, or nil.
func (m *Memory) Child(name string, child **Node) {
	number := 0
	if *child != nil {
		number = (*child).Index() + 1
	}
	if m.Count(name, &number); !m.taking {
		return
	}
	if *child = nil; 0 < number && number <= len(m.node.children) {
		*child = m.node.children[number-1]
	}
}

// Timer comes last, and names the time that a running node has left, of a length. That stands still until the timer is next asked.
func (m *Memory) Timer(name string, t *Timer, length time.Duration) {
	if m.Whole() {
		*t = m.exchange(part{name: name, timer: *t}, !m.live || t.left <= 0).timer
		return
	}
	var left int64
	if !m.taking && m.Running() {
		if m.node.tree.oracle != nil {
			t.Expired(m.node) // it may have run out since the last tick
		}
		left = int64(t.leftAt(m.node.Now()))
	}
	if grain := int64(max(TimerGrain, length/100)); m.saving && left%grain != 0 {
		left = min(left-left%grain+grain, int64(length))
	}
	if remember(m, name, &left); m.taking {
		*t = Timer{left: time.Duration(max(left, 0)), stopped: true}
	} else if left == int64(length) && m.place.Children == nil && m.node.element.Guards == nil {
		m.place.Memory = nil // it may as well start again
	}
}

// List names a part.
func (m *Memory) List(name string, l *List) {
	m.Value(name, &l.items)
	m.Text(name+" frame", &l.frame)
}
