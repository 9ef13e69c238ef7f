package monitor

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/groot2"
	"bt_executor/internal/monitor/page"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

// closeLimit is how long Close waits for the disk and the browsers together.
const closeLimit = time.Second

// outlets are the readers of the story that live on other goroutines. Each is nil if it is off.
type outlets struct {
	node    *ros.Node
	sampler *sampler

	feed     story.Feed
	page     *page.Server
	groot2   *groot2.Server
	recorder *record.Recorder

	viewers                     int
	closed                      bool
	pageDropped, recordsDropped atomic.Uint64
}

func openOutlets(m *Monitor) (*outlets, error) {
	o := &outlets{node: m.node, sampler: m.sampler}
	if err := o.open(m.opts, m.started); err != nil {
		_ = o.close() // nothing has been recorded
		return nil, err
	}
	o.addViewers(0)
	return o, nil
}

func (o *outlets) open(opts Options, started time.Time) (err error) {
	name := o.node.Identity().FullName()
	if opts.PageAddress != "" {
		live := page.Executor{Name: name, Started: started, Feed: &o.feed, Dropped: &o.pageDropped, Viewers: o.viewersChanged, Post: o.node.Loop.Post}
		if o.page, err = page.Serve(opts.PageAddress, page.Live(live)); err != nil {
			return fmt.Errorf("%w; choose another monitor_port", err)
		}
	}
	if opts.Groot2Address != "" {
		if o.groot2, err = groot2.Serve(opts.Groot2Address, o.node.Loop); err != nil {
			return fmt.Errorf("%w; choose another groot2_port", err)
		}
	}
	if opts.Recording.Dir != "" {
		o.recorder = record.Start(&o.feed, record.Options{
			Place: opts.Recording, Dropped: &o.recordsDropped,
			Warn: func(text string) { o.node.Loop.Post(func() { o.node.Log.Warn(text) }) },
		})
	}
	return nil
}

// viewersChanged may be called on any goroutine.
func (o *outlets) viewersChanged(by int) { o.node.Loop.Post(func() { o.addViewers(by) }) }

func (o *outlets) addViewers(by int) {
	o.viewers += by
	switch {
	case o.closed:
	case o.viewers > 0:
		o.sampler.setPeriod(viewPeriod)
	case o.recorder != nil:
		o.sampler.setPeriod(recordPeriod)
	default:
		o.sampler.setPeriod(0)
	}
}

func (o *outlets) setTree(tree *bt.Tree, nodes []*bt.Node, described *story.Tree) {
	if o.groot2 != nil {
		o.groot2.SetTree(tree, nodes, described)
	}
}

func (o *outlets) tell(e *story.Entry) {
	if o.page != nil || o.recorder != nil {
		o.feed.Tell(e)
	}
	if o.groot2 != nil && e.Kind == story.KindChange {
		o.groot2.Changed(e)
	}
}

func (o *outlets) flush() { o.feed.Flush() }

func (o *outlets) close() (err error) {
	o.closed = true
	o.sampler.setPeriod(0)
	o.feed.Close()
	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	if o.groot2 != nil {
		o.groot2.Close()
	}
	if o.recorder != nil {
		err = o.recorder.Wait(ctx)
	}
	if o.page != nil {
		o.page.Close(ctx)
	}
	return err
}
