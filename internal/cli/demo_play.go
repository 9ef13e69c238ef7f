package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"bt_executor/internal/monitor/story"
	"bt_executor/internal/simrobot"
)

// This file is the demo's plot, and how it is told.

// playLimit leaves time to stop within the 40 s that the demo promises.
const playLimit = 30 * time.Second

// act changes the world, waits until the robot has done the right thing, and lingers.
type act struct {
	title, command string
	done           func(simrobot.Snapshot) bool
	linger         time.Duration
}

var acts = []act{
	{"Leave the charger for the next room", "", past(1.5), 0},
	{"Someone steps in", "person 0.32", standing, time.Second},
	{"They walk on: go through the door", "person off", past(5), 0},
	{"The battery runs low", "battery 0.15", homeward, 4 * time.Second},
	{"Someone presses the emergency stop", "emergency on", standing, time.Second},
	{"The emergency is over: go home and dock", "emergency off", docked, 300 * time.Millisecond},
}

func past(x float64) func(simrobot.Snapshot) bool {
	return func(s simrobot.Snapshot) bool { return s.Pose.X > x }
}

func homeward(s simrobot.Snapshot) bool {
	return s.Moving && s.Goal != nil && s.Goal.DistanceTo(s.Base) == 0
}
func standing(s simrobot.Snapshot) bool { return !s.Moving && s.Goal == nil }
func docked(s simrobot.Snapshot) bool   { return s.Docked }

// play runs the acts on the world's loop.
func (d *demo) play(acts []act, done func(error)) {
	if len(acts) == 0 {
		done(nil)
		return
	}
	a := acts[0]
	d.timeline.say("\n" + a.title)
	if err := d.robot.Command(a.command); err != nil {
		done(err)
		return
	}
	var watch func()
	watch = func() {
		switch {
		case a.done(d.robot.Snapshot()):
			d.world.loop.After(a.linger, func() { d.play(acts[1:], done) })
		case time.Since(d.timeline.began) > playLimit:
			done(fmt.Errorf("the robot did not do as expected in %q", a.title))
		default:
			d.world.loop.After(20*time.Millisecond, watch)
		}
	}
	watch()
}

// timeline prints what the tree and the robot do, from any goroutine, and never keeps one waiting.
type timeline struct {
	began     time.Time
	namespace string // left out of names, for brevity
	lines     chan string
	printed   chan struct{}
}

func newTimeline(w io.Writer, namespace string) *timeline {
	t := &timeline{began: time.Now(), namespace: namespace + "/", lines: make(chan string, 1024), printed: make(chan struct{})}
	go func() {
		defer close(t.printed)
		for line := <-t.lines; line != ""; line = <-t.lines {
			fmt.Fprintln(w, line)
		}
	}()
	return t
}

func (t *timeline) say(line string) {
	select {
	case t.lines <- line:
	default:
	}
}

func (t *timeline) at(when time.Time, who, text string) {
	t.say(fmt.Sprintf("%8.3f s  %-6s %s", when.Sub(t.began).Seconds(), who, strings.ReplaceAll(text, t.namespace, "")))
}

func (t *timeline) entry(e story.Entry) {
	if e.Level != story.Detail && e.Kind != story.KindTree && e.Kind != story.KindState {
		t.at(e.Time, "tree", e.Line())
	}
}

func (t *timeline) event(e simrobot.Event) {
	switch {
	case e.Kind == simrobot.Changed:
		t.at(e.Time, "world", e.String())
	case !e.Inner:
		t.at(e.Time, "server", e.String())
	}
}

// close prints what is waiting. The channel stays open for a line that is typed late.
func (t *timeline) close() {
	t.say("")
	select {
	case <-t.printed:
	case <-time.After(consoleWait):
	}
}
