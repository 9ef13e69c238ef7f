package tf

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/ros/rosmsg"
)

// Latest, as a stamp, is the newest time at which every moving link between two frames is known.
// It may be of any age.
const Latest time.Duration = 0

const (
	// maxDepth is the length at which a chain is taken for a loop.
	maxDepth = 1000
	// maxFrames is how many are kept. Transforms that name further ones are dropped.
	maxFrames = 4096
	// normTolerance is how far a quaternion's squared length may be from 1.
	normTolerance = 0.01
	// smallestTransform is the size in bytes of a TransformStamped with empty names.
	smallestTransform = 72
)

// Buffer holds transforms. The zero value is empty, and any goroutine may use it.
// Stamps count from the epoch of the publishers' clock.
type Buffer struct {
	mu     sync.Mutex
	frames map[string]*frame
}

// Add takes a serialized tf2_msgs/TFMessage. As tf2 does, it drops a transform that makes no sense.
func (b *Buffer) Add(message []byte, static bool) {
	r := rosmsg.NewReader(message)
	for range r.Count(smallestTransform) {
		stamp, parent := r.Header()
		child := r.Frame()
		t := Transform{
			Translation: r3.Vec{X: r.Float64(), Y: r.Float64(), Z: r.Float64()},
			Rotation:    quat.Number{Imag: r.Float64(), Jmag: r.Float64(), Kmag: r.Float64(), Real: r.Float64()},
		}
		length := quat.Abs(t.Rotation)
		sound := math.Abs(length*length-1) < normTolerance && r3.Norm2(t.Translation) <= math.MaxFloat64 // neither holds for NaN
		if r.Err() != nil || !sound || len(parent) == 0 || len(child) == 0 || bytes.Equal(parent, child) {
			continue
		}
		t.Rotation = quat.Scale(1/length, t.Rotation)
		b.mu.Lock() // for each, so that a long message keeps no lookup waiting
		if p, c := b.enter(parent), b.enter(child); p != nil && c != nil {
			c.add(sample{stamp, p, t}, static)
		}
		b.mu.Unlock()
	}
}

func (b *Buffer) enter(name []byte) *frame {
	f := b.frames[string(name)]
	if f == nil && len(b.frames) < maxFrames {
		if f = (&frame{name: string(name)}); b.frames == nil {
			b.frames = map[string]*frame{}
		}
		b.frames[f.name] = f
	}
	return f
}

// Rewind forgets the moving frames. Call it when the clock jumps back, or newer transforms would be refused as too old.
func (b *Buffer) Rewind() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.frames {
		if !f.static {
			f.samples = nil
		}
	}
}

// Lookup returns the transform that takes points from source into target at a time. It never extrapolates.
func (b *Buffer) Lookup(target, source string, stamp time.Duration) (Transform, error) {
	t, _, err := b.lookup(target, source, stamp)
	return t, err
}

// lookup also returns the time that Latest stood for, which is Latest if every link is static.
func (b *Buffer) lookup(target, source string, stamp time.Duration) (_ Transform, at time.Duration, _ error) {
	if target == source {
		return Identity, Latest, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range []string{target, source} {
		if b.frames[name] == nil {
			return Transform{}, 0, fmt.Errorf("TF has no frame %.80q", name)
		}
	}
	to, from, err := meet(b.frames[target], b.frames[source], stamp)
	if at = earlier(to.oldest, from.oldest); err == nil && stamp == Latest && at != Latest {
		to, from, err = meet(b.frames[target], b.frames[source], at)
	}
	if err != nil {
		return Transform{}, 0, err
	}
	return to.toAncestor.Inverse().After(from.toAncestor), cmp.Or(stamp, at), nil
}

// ascent is the way from a frame up to one of its ancestors.
type ascent struct {
	ancestor   *frame
	toAncestor Transform
	oldest     time.Duration // of the stamps on the way; Latest if all are static
}

// meet returns the ways from two frames up to their nearest common ancestor.
func meet(a, b *frame, stamp time.Duration) (fromA, fromB ascent, err error) {
	var roomA, roomB [8]ascent
	upA, errA := ascend(roomA[:0], a, stamp)
	upB, errB := ascend(roomB[:0], b, stamp)
	for _, fromA := range upA {
		if i := slices.IndexFunc(upB, func(fromB ascent) bool { return fromB.ancestor == fromA.ancestor }); i >= 0 {
			return fromA, upB[i], nil
		}
	}
	return fromA, fromB, cmp.Or(errB, errA, fmt.Errorf("TF does not connect the frames %.80q and %.80q", a.name, b.name))
}

// ascend appends the way to each ancestor of f, itself first. The error says why it stopped short of a root.
func ascend(ways []ascent, f *frame, stamp time.Duration) ([]ascent, error) {
	for way := (ascent{f, Identity, Latest}); len(ways) <= maxDepth; {
		ways = append(ways, way)
		s, err := way.ancestor.at(stamp)
		if s.parent == nil {
			return ways, err
		}
		way = ascent{s.parent, s.toParent.After(way.toAncestor), earlier(way.oldest, s.stamp)}
	}
	return nil, fmt.Errorf("TF has a loop above the frame %.80q", f.name)
}

// earlier picks the older of two stamps, of which Latest is the newest.
func earlier(a, b time.Duration) time.Duration {
	if a == Latest || b != Latest && b < a {
		return b
	}
	return a
}
