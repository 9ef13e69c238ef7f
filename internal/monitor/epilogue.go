package monitor

import (
	"fmt"
	"time"

	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
)

// maxEpilogue is how many entries may wait for the disk.
const maxEpilogue = 1000

// Epilogue is a guardian.Observer that adds the guardian's work to its executor's recording.
type Epilogue struct {
	place   record.Place
	lostAt  time.Time
	stop    *story.Entry      // of the loss, if that was one
	entries chan *story.Entry // nil until there is something to tell
	written chan struct{}
}

// NewEpilogue does nothing until the executor is lost, nor then if that kept no recording.
func NewEpilogue(place record.Place) *Epilogue { return &Epilogue{place: place} }

// Lost implements guardian.Observer.
func (p *Epilogue) Lost(how guardian.Loss) {
	if p.place.Dir == "" {
		return
	}
	p.entries, p.written = make(chan *story.Entry, maxEpilogue), make(chan struct{})
	go func() {
		defer close(p.written)
		for e := range p.entries {
			_ = p.place.Append(e) // the guardian's log has the same news
		}
	}()
	p.lostAt = time.Now()
	switch now := p.lostAt; how {
	case guardian.Died:
		p.stop = story.StateEntry(now, story.Error, story.Gone, "it crashed or was killed")
	case guardian.Hung:
		p.stop = story.StateEntry(now, story.Error, story.Unresponsive, fmt.Sprintf("its guardian has heard nothing for %s", span(guardian.HangLimit)))
	case guardian.Exited:
		return
	}
	p.stop.Stop = true
	p.tell(p.stop)
}

// Goal implements guardian.Observer.
func (p *Epilogue) Goal(event ledger.Event) {
	if event.Time.Before(p.lostAt) { // what it saw on standby, the executor has told
		return
	}
	e := goalEntry(&event)
	switch {
	case event.Kind == ledger.CancelAsked:
		e.Level, e.Text = story.Info, fmt.Sprintf("the guardian asked to cancel %s", goalName(&event))
	case event.Kind == ledger.Ended && p.stop != nil:
		cancelled := *p.stop
		cancelled.Text += "; its guardian took over " + goalName(&event)
		completeHalt(&cancelled, e)
		e.Stop = true
	case event.Kind == ledger.Ended:
		e.Level = story.Info
	}
	p.tell(e)
}

// Close implements guardian.Observer.
func (p *Epilogue) Close(failure error) {
	if p.entries == nil {
		return
	}
	if failure != nil {
		p.tell(&story.Entry{Time: time.Now(), Kind: story.KindNote, Level: story.Error, Text: clip("the guardian " + failure.Error())})
	}
	close(p.entries)
	select {
	case <-p.written:
	case <-time.After(closeLimit):
	}
}

func (p *Epilogue) tell(e *story.Entry) {
	select {
	case p.entries <- e:
	default: // no cancel waits for the disk
	}
}
