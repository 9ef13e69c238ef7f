package builtin

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
)

var timedSpecs = []bt.Spec{
	{
		Name: "Timeout", Kind: bt.KindDecorator, PassesThrough: true, Returns: bt.Also(bt.Failure),
		Doc:   "Halts its child and fails if the child is still running after a time.",
		Ports: []bt.Port{guessed(input("msec", uintType, "", "The time, in milliseconds; 0 is no limit."), "1000", "0")},
		New:   func(c *bt.Config) (bt.Behavior, error) { return remembering(c, &timeout{newCountdown(c, "msec")}) },
	},
	{
		Name: "Delay", Kind: bt.KindDecorator, Unconditional: true, Returns: bt.Also(bt.Running),
		Doc:   "Waits for a time, then runs its child.",
		Ports: []bt.Port{guessed(input("delay_msec", uintType, "", "The time, in milliseconds."), "1000", "0")},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return remembering(c, &delay{countdown: newCountdown(c, "delay_msec")})
		},
	},
	{
		Name: "Sleep", Kind: bt.KindAction, Steady: true, Only: bt.Format4, New: newSleep, Waits: func(*bt.Element) bool { return true },
		Doc:     "Waits for a time, then succeeds.",
		Returns: func(_ *bt.Element, usual bt.Results) bt.Results { return usual &^ bt.Only(bt.Failure) },
		Ports:   []bt.Port{guessed(input("msec", uintType, "", "The time, in milliseconds."), "1000", "0")},
	},
}

// countdown is a timer whose length comes from a port. The node starts it on the first tick of each run.
type countdown struct {
	msec   *bt.Reader[int]
	length time.Duration
	timer  bt.Timer
}

func newCountdown(c *bt.Config, port string) countdown {
	return countdown{msec: bt.Input[int](c, port)}
}

func (c *countdown) start(n *bt.Node) {
	c.length = time.Duration(c.msec.Must(n)) * time.Millisecond
	c.timer.Start(n, c.length)
}

func (*countdown) Halt(*bt.Node, string) {}

func (c *countdown) progress(m *bt.Memory) {
	if msec := int(c.length / time.Millisecond); m.Running() {
		m.Count("msec", &msec)
		c.length = time.Duration(msec) * time.Millisecond
		m.Timer("left", &c.timer, c.length)
	}
}

type timeout struct{ countdown }

func (t *timeout) Tick(n *bt.Node) bt.Status {
	if n.Status() != bt.Running {
		t.start(n)
	} else if t.length > 0 && t.timer.Expired(n) {
		n.Say(fmt.Sprintf("%s expired after %s", n.Name(), t.length))
		if n.GiveUp() {
			return bt.Failure
		}
		t.start(n)
	}
	return n.Within(t.length, (*bt.Node).RunChild)
}

type delay struct {
	countdown
	waiting bool
}

func (d *delay) Tick(n *bt.Node) bt.Status {
	if n.Status() != bt.Running {
		d.start(n)
		d.waiting = true
	}
	if d.waiting = d.waiting && !d.timer.Expired(n); d.waiting {
		return bt.Running
	}
	return n.RunChild()
}

func (d *delay) progress(m *bt.Memory) {
	if m.Running() {
		m.Flag("waiting", &d.waiting)
	}
	d.countdown.progress(m)
}

func (d *delay) Explain(n *bt.Node) string {
	if !d.waiting {
		return ""
	}
	return fmt.Sprintf("%s waits %s before %s", n.Name(), d.length, n.Child().Name())
}

type sleep struct {
	bt.Action
	time countdown
}

func newSleep(c *bt.Config) (bt.Behavior, error) {
	s := &sleep{time: newCountdown(c, "msec")}
	c.Remember(s.time.progress)
	s.Action = bt.Action{Start: s.start, Running: s.wait, Why: func(*bt.Node) string { return "for " + s.time.length.String() }}
	return s, nil
}

// Tick forgets the last run, which a pause would otherwise take for this one's while that waits to start.
func (s *sleep) Tick(n *bt.Node) bt.Status {
	if n.Fresh() && !n.Resumed() {
		s.time.length, s.time.timer = 0, bt.Timer{}
	}
	return s.Action.Tick(n)
}

func (s *sleep) start(n *bt.Node) bt.Status {
	if !n.Resumed() || s.time.length == 0 {
		s.time.start(n)
	}
	return s.wait(n)
}

func (s *sleep) wait(n *bt.Node) bt.Status {
	if s.time.timer.Expired(n) {
		return bt.Success
	}
	return bt.Running
}
