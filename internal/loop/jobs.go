package loop

import "time"

const (
	// slice is how long jobs keep the loop at a time.
	slice = 200 * time.Microsecond
	// sliceGap leaves the loop to others, so that a reaction takes all its turns without waiting for a slice at each.
	// It also frees the processor: Go makes a goroutine that never rests wait behind others for tens of milliseconds.
	sliceGap = 100 * time.Microsecond
)

// Jobs does long work that has to be done on the loop, one job after the other, in short slices of time that let other
// callbacks in between. Virtual time stands still meanwhile, so there it is all done at once. Call it on the loop.
type Jobs struct {
	loop    Loop
	waiting []func() bool
	busy    bool // a slice is under way, or due
}

// NewJobs returns a queue with no job.
func NewJobs(l Loop) *Jobs { return &Jobs{loop: l} }

// Add has step called until it returns false. If no job is before it, that begins at once. A step may add jobs.
func (j *Jobs) Add(step func() (more bool)) {
	if j.waiting = append(j.waiting, step); !j.busy {
		j.busy = true
		j.work()
	}
}

// Idle reports whether every job is done.
func (j *Jobs) Idle() bool { return len(j.waiting) == 0 }

// Step takes the next step now, and reports whether any is left. No step may call it.
func (j *Jobs) Step() (more bool) {
	if !j.Idle() && !j.waiting[0]() {
		j.waiting[0] = nil
		if len(j.waiting) == 1 {
			j.waiting = j.waiting[:0] // which keeps its room
		} else {
			j.waiting = j.waiting[1:]
		}
	}
	return !j.Idle()
}

func (j *Jobs) work() {
	for end := j.loop.Now().Add(slice); j.Step(); {
		if j.loop.Now().After(end) {
			j.loop.After(sliceGap, j.work)
			return
		}
	}
	j.busy = false
}

// Each returns a job that calls f with each item in turn.
func Each[T any](items []T, f func(T)) (step func() (more bool)) {
	return func() bool {
		if len(items) > 0 {
			f(items[0])
			items = items[1:]
		}
		return len(items) > 0
	}
}
