package story

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// maxQueued is roughly how many bytes of entries may wait for one reader.
const maxQueued = 1 << 20

// Feed hands one teller's entries to readers on other goroutines. The teller never waits for them:
// its lock is held only to move pointers. The zero Feed is ready.
type Feed struct {
	mu      sync.Mutex
	summary Summary
	readers []*Reader
	closed  bool
}

// Reader is one goroutine's place in a Feed.
type Reader struct {
	feed    *Feed
	wake    chan struct{}
	dropped *atomic.Uint64

	// Under the feed's lock:
	queue  []*Entry
	queued int    // bytes
	missed uint64 // since the queue filled up
}

// Tell adds an entry.
func (f *Feed) Tell(e *Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.summary.Add(e)
	for _, r := range f.readers {
		if r.queued > maxQueued {
			r.missed++
			r.dropped.Add(1)
			continue
		}
		r.queue, r.queued = append(r.queue, e), r.queued+e.size()
	}
}

// Flush wakes the readers. Waking a thread is dear, so it is done once for all that a tick told.
func (f *Feed) Flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.readers {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

// Close ends the story. Readers still get what is queued.
func (f *Feed) Close() {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.Flush()
}

// Follow returns a reader whose first entry is a recap, unless nothing has been told.
// What it misses by being slow is added to dropped.
func (f *Feed) Follow(dropped *atomic.Uint64) *Reader {
	r := &Reader{feed: f, wake: make(chan struct{}, 1), dropped: dropped}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.summary.latest != nil {
		r.queue = []*Entry{f.summary.Recap(0)}
	}
	f.readers = append(f.readers, r)
	return r
}

// Next waits for entries. A recap stands in for those that the reader was too slow for.
// It returns none if ctx is done first. closed says that no more will follow.
func (r *Reader) Next(ctx context.Context) (entries []*Entry, closed bool) {
	for {
		if entries, closed = r.take(); len(entries) > 0 || closed {
			return entries, closed
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
			return nil, false
		}
	}
}

func (r *Reader) take() (entries []*Entry, closed bool) {
	f := r.feed
	f.mu.Lock()
	entries, closed = r.queue, f.closed
	missed, summary := r.missed, Summary{}
	if missed > 0 {
		summary = f.summary.clone()
	}
	r.queue, r.queued, r.missed = nil, 0, 0
	f.mu.Unlock()
	if missed > 0 {
		entries = append(entries, summary.Recap(missed))
	}
	return entries, closed
}

// Close leaves the feed.
func (r *Reader) Close() {
	r.feed.mu.Lock()
	defer r.feed.mu.Unlock()
	r.feed.readers = slices.DeleteFunc(r.feed.readers, func(other *Reader) bool { return other == r })
}

// size estimates the memory that an entry holds.
func (e *Entry) size() int {
	const entry, part = 250, 100
	size := entry + 2*len(e.Text)
	if e.Tree != nil {
		size += part * len(e.Tree.Nodes)
	}
	if s := e.Sample; s != nil {
		size += part * (len(s.Inputs) + len(s.Problems) + len(s.Reasons) + len(s.Values))
		for _, v := range s.Values {
			size += len(v.Text)
		}
	}
	return size
}
