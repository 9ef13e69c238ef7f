package page

import (
	"context"
	"slices"
	"time"

	"bt_executor/internal/monitor/story"
)

// Run is a finished story that a browser can choose.
type Run struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Node  string `json:"-"`
	// Before tells of the run before, if any.
	Before string `json:"-"`
	// Read goes through the story afresh.
	Read func(take func(*story.Entry) error) error `json:"-"`
}

// Recorded tells the run that a browser names, or else the last.
func Recorded(runs []Run) Source {
	index := func(id string) int { return slices.IndexFunc(runs, func(r Run) bool { return r.ID == id }) }
	return Source{func(id string) bool { return index(id) >= 0 }, func(_ context.Context, id string, out *stream) error {
		run := runs[len(runs)-1]
		if i := index(id); i >= 0 {
			run = runs[i]
		}
		if err := out.open(opening{Title: run.Node, Run: run.ID, Runs: runs, Before: run.Before}); err != nil {
			return err
		}
		return run.tell(out)
	}}
}

// tell ends with a list of the stops.
func (r Run) tell(out *stream) error {
	var stops stopFinder
	var now time.Duration
	err := r.Read(func(e *story.Entry) error {
		if e.Uptime > now { // so a tick is one moment
			if err := out.sendHeadline(out.summary.Status()); err != nil {
				return err
			}
			now = e.Uptime
		}
		stops.add(e, now)
		return out.sendEntry(e)
	})
	if err == nil {
		err = out.sendHeadline(out.summary.Status())
	}
	if err != nil {
		return err
	}
	return out.send(map[string][]*shownStop{"stops": append([]*shownStop{}, stops.found...)})
}
