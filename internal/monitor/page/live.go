package page

import (
	"context"
	"sync/atomic"
	"time"

	"bt_executor/internal/monitor/story"
)

const (
	// pulse is how often a quiet story sends the time, by which the page knows that it is still connected.
	pulse = 2 * time.Second
	// pace is the least time between two writes, so that a busy tree wakes a browser no more often than it can draw.
	pace = 30 * time.Millisecond
)

// Executor is what a live page watches. Its functions are called on any goroutine.
type Executor struct {
	Name    string
	Started time.Time // when its Uptime began
	Feed    *story.Feed
	Dropped *atomic.Uint64 // counts what slow browsers miss
	Viewers func(change int)
	Post    func(func()) // to its loop
}

// beat tells the robot's time, which a browser's clock need not share.
type beat struct {
	Now    time.Time     `json:"now"`
	Uptime time.Duration `json:"uptime_ns"`
}

// Live follows an executor.
func Live(x Executor) Source {
	return Source{func(string) bool { return false }, x.tell}
}

func (x Executor) tell(ctx context.Context, _ string, out *stream) error {
	reader := x.Feed.Follow(x.Dropped)
	defer reader.Close()
	x.Viewers(+1)
	defer x.Viewers(-1)
	if err := out.open(opening{Title: x.Name, Live: true}); err != nil {
		return err
	}
	probe := loopProbe{post: x.Post}
	for ; ctx.Err() == nil; time.Sleep(pace) {
		wait, cancel := context.WithTimeout(ctx, pulse)
		entries, closed := reader.Next(wait)
		cancel()
		for _, e := range entries {
			if err := out.sendEntry(e); err != nil {
				return err
			}
		}
		status := out.summary.Status()
		if probe.stuck() {
			status.State, status.StateReason = story.Unresponsive, "its loop has stopped turning"
		}
		if err := x.sendPresent(out, status); err != nil || closed {
			return err
		}
	}
	return nil
}

func (x Executor) sendPresent(out *stream, status *story.Status) error {
	if err := out.sendHeadline(status); err != nil {
		return err
	}
	if err := out.send(beat{time.Now(), time.Since(x.Started)}); err != nil {
		return err
	}
	return out.control.Flush()
}

// loopProbe tells a hung executor from a quiet one: this server goes on answering in both.
type loopProbe struct {
	post     func(func())
	asked    time.Time
	awaiting atomic.Bool
}

func (p *loopProbe) stuck() bool {
	if time.Since(p.asked) < pulse {
		return false
	}
	if p.awaiting.Swap(true) {
		return true
	}
	p.asked = time.Now()
	p.post(func() { p.awaiting.Store(false) })
	return false
}
