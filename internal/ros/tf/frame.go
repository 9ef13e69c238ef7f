package tf

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// history is how far back from its newest stamp a frame remembers.
	history = 10 * time.Second
	// maxSamples bounds a frame whose stamps crowd together. It allows 1.6 kHz for the whole history.
	maxSamples = 1 << 14
)

// frame is a coordinate frame, and where it has been.
type frame struct {
	name    string
	static  bool
	samples []sample // the oldest first; none for a root
}

type sample struct {
	stamp    time.Duration
	parent   *frame
	toParent Transform
}

func (f *frame) add(s sample, static bool) {
	if static || f.static {
		f.samples = f.samples[:0]
	}
	if f.static = static; static {
		s.stamp = Latest
	}
	i, known := f.search(s.stamp)
	if known {
		f.samples[i] = s
		return
	}
	f.samples = slices.Insert(f.samples, i, s)
	oldest, _ := f.search(f.newest().stamp - history)
	f.samples = f.samples[max(oldest, len(f.samples)-maxSamples):]
}

func (f *frame) newest() sample { return f.samples[len(f.samples)-1] }

func (f *frame) search(stamp time.Duration) (index int, found bool) {
	return slices.BinarySearchFunc(f.samples, stamp, func(s sample, stamp time.Duration) int { return cmp.Compare(s.stamp, stamp) })
}

// at returns where the frame was. A root has no parent, and nor has a frame that is not known at that time.
func (f *frame) at(stamp time.Duration) (sample, error) {
	if len(f.samples) == 0 {
		return sample{}, nil
	}
	if f.static || stamp == Latest {
		return f.newest(), nil
	}
	i, exact := f.search(stamp)
	switch {
	case exact:
		return f.samples[i], nil
	case i == 0 || i == len(f.samples):
		return sample{}, fmt.Errorf("the frame %.80q is known from %.3f to %.3f s, not at %.3f s",
			f.name, f.samples[0].stamp.Seconds(), f.newest().stamp.Seconds(), stamp.Seconds())
	}
	before, after := f.samples[i-1], f.samples[i]
	if before.parent == after.parent {
		before.toParent = before.toParent.toward(after.toParent, float64(stamp-before.stamp)/float64(after.stamp-before.stamp))
	}
	return before, nil
}
