package bind

import (
	"iter"

	"bt_executor/internal/bt"
)

// List holds something of each of some leaves, oldest first. To add or remove one takes the same time however many there are.
// The zero List is empty.
type List[T any] struct{ first, last *link[T] }

type link[T any] struct {
	item           T
	leaf           *bt.Node
	previous, next *link[T]
}

// Keep has an item in the list until the leaf's tree is closed.
func (l *List[T]) Keep(o *bt.Opening, item T) { o.OnClose(l.Add(o.Node, item)) }

// Add has an item in the list until remove is called, which must be only once.
func (l *List[T]) Add(leaf *bt.Node, item T) (remove func()) {
	k := &link[T]{item: item, leaf: leaf, previous: l.last}
	*l.after(k.previous), l.last = k, k
	return func() { *l.after(k.previous), *l.before(k.next) = k.next, k.previous }
}

func (l *List[T]) after(k *link[T]) **link[T] {
	if k == nil {
		return &l.first
	}
	return &k.next
}

func (l *List[T]) before(k *link[T]) **link[T] {
	if k == nil {
		return &l.last
	}
	return &k.previous
}

// Empty reports whether Every would yield nothing.
func (l *List[T]) Empty() bool { return l.first == nil }

// Every yields the items, also those of trees that are still being opened or already being closed.
func (l *List[T]) Every() iter.Seq[T] {
	return func(yield func(T) bool) {
		for k := l.first; k != nil && yield(k.item); k = k.next {
		}
	}
}

// All yields the items of the trees that are open. So a tree joins and leaves at one moment, however many steps that takes.
func (l *List[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for k := l.first; k != nil && (!k.leaf.IsOpen() || yield(k.item)); k = k.next {
		}
	}
}

// First returns the first of All, if there is one.
func (l *List[T]) First() (first T, ok bool) {
	for item := range l.All() {
		return item, true
	}
	return first, false
}

// Has reports whether any of All passes a test.
func (l *List[T]) Has(test func(T) bool) bool {
	for item := range l.All() {
		if test(item) {
			return true
		}
	}
	return false
}
