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

// Memory carries the progress of one node. A part that has its zero value takes no room.
type Memory struct {
	node   *Node
	place  *NodePlace
	taking bool
}

// Taking reports whether the parts are being written.
func (m *Memory) Taking() bool { return m.taking }

// Running reports whether the node was running when it gave its progress out.
func (m *Memory) Running() bool { return m.place.Status == Running }

// Finished comes last, and says that the progress rests on what the first so many children have done. It is lost if one of those is edited.
// If they are all guards, and no node below has progress, it is not kept at all: what a guard said then may no longer be so.
func (m *Memory) Finished(children int) {
	if m.taking {
		return
	}
	m.place.Finished, m.place.Past = children, m.node.pastDigest(children)
	isStep := func(child *Node) bool { return !child.element.Spec.Guard }
	if m.place.Children == nil && children > 0 && !slices.ContainsFunc(m.node.children[:min(children, len(m.node.children))], isStep) {
		m.place.Memory = nil
	}
}

// StartsOver says that a run cannot go on where it was. The nodes below then keep only what they keep through a halt.
func (m *Memory) StartsOver() {
	if !m.taking && m.Running() {
		m.place.StartsOver = true
	}
}

// Value names a part. It must not change once it has been given, since another goroutine may read it.
func (m *Memory) Value(name string, v *Value) {
	switch {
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
func (m *Memory) Flag(name string, flag *bool) { remember(m, name, flag) }

// Text names a part.
func (m *Memory) Text(name string, text *string) { remember(m, name, text) }

// Count names a part that is never negative.
func (m *Memory) Count(name string, count *int) {
	wide := int64(*count)
	remember(m, name, &wide)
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

// Timer names the time that a running node has left. That stands still until the timer is next asked.
func (m *Memory) Timer(name string, t *Timer) {
	var left int64
	if !m.taking && m.Running() {
		left = int64(t.leftAt(m.node.Now()))
	}
	if remember(m, name, &left); m.taking {
		*t = Timer{left: time.Duration(max(left, 0)), stopped: true}
	}
}

// List names a part.
func (m *Memory) List(name string, l *List) {
	m.Value(name, &l.items)
	m.Text(name+" frame", &l.frame)
}
