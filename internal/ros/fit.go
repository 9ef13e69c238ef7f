package ros

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"bt_executor/internal/ros/rosmsg"
)

// DDS matches endpoints by their type's name, whatever its fields. This file compares their
// type hashes too: an endpoint takes its peers' layout if we have it, and otherwise refuses them.

// errRefused means that nothing was sent, because the peer would not read it as it was meant.
var errRefused = errors.New("refused")

// fitting is an endpoint that is opened again when its peers turn out to have another layout.
type fitting[E Endpoint] struct {
	node  *Node
	name  string
	typ   string
	parts []*rosmsg.Type // a message, or a request and a response
	open  func(*fit[E]) (E, error)
	// changed, if set, is called on the loop when the endpoint was replaced, or its peers have changed.
	changed func()

	current atomic.Pointer[fit[E]]
	closed  bool
}

// fit is an endpoint in one layout. Its methods may be called from any goroutine.
type fit[E Endpoint] struct {
	endpoint E
	layout   int
	hashes   Hashes
	peers    atomic.Pointer[map[GID]string]
}

func (f *fitting[E]) start() error { return f.adopt(0) }

func (f *fitting[E]) adopt(layout int) (err error) {
	next := &fit[E]{layout: layout}
	old, known := f.current.Load(), new(map[GID]string)
	if old != nil {
		known = old.peers.Load()
	}
	next.peers.Store(known)
	next.hashes = Hashes{Own: f.hashesOf(layout), Peers: func(peers map[GID]string) {
		next.peers.Store(&peers)
		f.node.Loop.Post(f.review)
	}}
	if next.endpoint, err = f.open(next); err != nil {
		return err
	}
	f.current.Store(next)
	if old != nil {
		return old.endpoint.Close()
	}
	return nil
}

func (f *fitting[E]) hashesOf(layout int) (hashes []string) {
	for _, part := range f.parts {
		if layouts := part.Layouts(); layouts != nil {
			part = layouts[layout]
		}
		hashes = append(hashes, part.Hash())
	}
	return hashes
}

// wanted picks the layout. It goes back to an earlier one only for a peer that has no hash, and
// so is Humble's, or when it is alone: two of our nodes would otherwise swap layouts for ever.
func (f *fitting[E]) wanted(now *fit[E]) int {
	var announced []string
	for _, hash := range *now.peers.Load() {
		announced = append(announced, hash)
	}
	if len(announced) == 0 || slices.Contains(announced, "") {
		return 0
	}
	for _, part := range f.parts {
		for layout, form := range part.Layouts() {
			if layout > now.layout && form.Hash() != part.Layouts()[now.layout].Hash() && slices.Contains(announced, form.Hash()) {
				return layout
			}
		}
	}
	return now.layout
}

func (f *fitting[E]) review() {
	if f.closed {
		return
	}
	now := f.current.Load()
	seen := now.peers.Load()
	if layout := f.wanted(now); layout != now.layout {
		if err := f.adopt(layout); err != nil {
			f.node.Log.Error(fmt.Sprintf("cannot give %s the layout of its peers: %v", f.name, err))
		}
	}
	var conflict error
	if hash, refused := f.current.Load().refusals(); refused > 0 {
		conflict = fmt.Errorf("%s: refused a node whose %s has other fields than ours (its type hash is %.80q); "+
			"source the workspace that it runs from, or build both from the same definitions", f.name, f.typ, hash)
	}
	if f.current.Load().peers.Load() == seen { // or a peer has come whose layout we may have, and another review follows
		f.node.noteConflict(f, f.name, conflict)
	}
	if f.changed != nil {
		f.changed()
	}
}

func (f *fitting[E]) Close() error {
	f.closed = true
	f.node.noteConflict(f, f.name, nil)
	return f.current.Load().endpoint.Close()
}

func (f *fit[E]) refuses(hash string) bool {
	if hash == "" {
		return f.layout != 0
	}
	return !slices.Contains(f.hashes.Own, hash)
}

// refusals counts the peers that are refused, and returns the hash of one.
func (f *fit[E]) refusals() (one string, count int) {
	for _, hash := range *f.peers.Load() {
		if f.refuses(hash) {
			one, count = max(one, hash), count+1
		}
	}
	return one, count
}

// clear reports whether no peer is refused. A service needs that, since every server gets each request.
func (f *fit[E]) clear() bool {
	_, refused := f.refusals()
	return refused == 0
}

// received marks a peer's payload as being in this layout.
func (f *fit[E]) received(typ *rosmsg.Type, data []byte) []byte {
	if typ.Layouts() != nil {
		rosmsg.Mark(data, f.layout)
	}
	return data
}

// outgoing puts a payload in this layout.
func (f *fit[E]) outgoing(typ *rosmsg.Type, data []byte) ([]byte, error) {
	if typ.Layouts() == nil {
		return data, nil
	}
	data, err := typ.Recast(data, f.layout)
	if err != nil {
		return nil, fmt.Errorf("%w: in the other node's ROS release, %w", errRefused, err)
	}
	return data, nil
}

// conflict is why one of a node's endpoints refuses a peer.
type conflict struct {
	owner Endpoint
	name  string
	err   error
}

func (n *Node) noteConflict(owner Endpoint, name string, err error) {
	if err != nil && n.conflictOn(name) == nil {
		n.Log.Warn(err.Error())
	}
	n.conflicts = slices.DeleteFunc(n.conflicts, func(c conflict) bool { return c.owner == owner })
	if err != nil {
		n.conflicts = append(n.conflicts, conflict{owner, name, err})
	}
}

// conflictOn says why a peer is refused under one of these names, or is nil.
func (n *Node) conflictOn(names ...string) error {
	for _, c := range n.conflicts {
		if slices.Contains(names, c.name) {
			return c.err
		}
	}
	return nil
}
