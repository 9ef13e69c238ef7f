package loop

import "time"

// Virtual is a Loop whose time jumps from one callback to the next, so that a
// run is instant and repeats exactly. Only one goroutine may use it, Post included.
type Virtual struct {
	now    time.Time
	timers timerQueue
}

// NewVirtual returns a loop at a fixed date, the same in every run.
func NewVirtual() *Virtual {
	return NewVirtualAt(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
}

// NewVirtualAt returns a loop that starts at a time. Now keeps its location.
func NewVirtualAt(start time.Time) *Virtual { return &Virtual{now: start} }

// Now implements Loop.
func (v *Virtual) Now() time.Time { return v.now }

// Post implements Loop.
func (v *Virtual) Post(f func()) { v.After(0, f) }

// Deliver implements Loop.
func (v *Virtual) Deliver(f func()) { v.Post(f) }

// Aside implements Loop.
func (v *Virtual) Aside(work, done func()) {
	work()
	v.Post(done)
}

// After implements Loop.
func (v *Virtual) After(d time.Duration, f func()) *Timer {
	return v.timers.add(v.now.Add(max(d, 0)), f)
}

// RunFor runs everything that is due within d, and leaves the time d later.
func (v *Virtual) RunFor(d time.Duration) { v.RunUntil(d, func() bool { return false }) }

// RunUntil runs callbacks until done holds or limit has passed, and reports whether done held.
func (v *Virtual) RunUntil(limit time.Duration, done func() bool) bool {
	end := v.now.Add(limit)
	for !done() {
		t := v.timers.takeDue(end)
		if t == nil {
			v.now = end
			return false
		}
		if t.due.After(v.now) {
			v.now = t.due
		}
		t.run()
	}
	return true
}

// Process is one simulated process's share of a loop: it can be stopped and
// killed, as by SIGSTOP and SIGKILL, while the others go on.
type Process struct {
	parent  Loop
	frozen  bool
	killed  bool
	backlog []func()
}

// NewProcess returns a running process on parent.
func NewProcess(parent Loop) *Process { return &Process{parent: parent} }

// Now implements Loop.
func (p *Process) Now() time.Time { return p.parent.Now() }

// Post implements Loop.
func (p *Process) Post(f func()) { p.parent.Post(func() { p.run(f) }) }

// Deliver implements Loop.
func (p *Process) Deliver(f func()) { p.Post(f) }

// Aside implements Loop.
func (p *Process) Aside(work, done func()) { p.parent.Aside(work, func() { p.run(done) }) }

// After implements Loop.
func (p *Process) After(d time.Duration, f func()) *Timer {
	var t *Timer
	t = p.parent.After(d, func() {
		fired := t.order
		p.run(func() {
			if !t.stopped && t.order == fired { // it may have been stopped or reset from the backlog
				f()
			}
		})
	})
	return t
}

// Freeze holds the process's callbacks back until Thaw.
func (p *Process) Freeze() { p.frozen = true }

// Thaw runs what was held back.
func (p *Process) Thaw() {
	backlog := p.backlog
	p.frozen, p.backlog = false, nil
	for _, f := range backlog {
		p.run(f)
	}
}

// Kill drops the process's callbacks for good.
func (p *Process) Kill() { p.killed, p.backlog = true, nil }

func (p *Process) run(f func()) {
	switch {
	case p.killed:
	case p.frozen:
		p.backlog = append(p.backlog, f)
	default:
		f()
	}
}
