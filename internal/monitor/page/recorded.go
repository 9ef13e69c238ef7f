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
	// Read goes through the story afresh.
	Read func(take func(*story.Entry) error) error `json:"-"`
}

// Recorded tells the run that a browser names, or else the last.
func Recorded(runs []Run) Source {
	return Source{func(_ context.Context, id string, out *stream) error {
		run := runs[len(runs)-1]
		if i := slices.IndexFunc(runs, func(r Run) bool { return r.ID == id }); i >= 0 {
			run = runs[i]
		}
		if err := out.open(opening{Title: run.Node, Run: run.ID, Runs: runs}); err != nil {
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
