package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"bt_executor/internal/monitor/story"
)

// The default bounds: 64 MiB in all.
const (
	DefaultFileBytes = 8 << 20
	DefaultFiles     = 8
)

const (
	// retryGap is how long a disk that failed is left alone.
	retryGap = 5 * time.Second
	// syncGap is the least time between two syncs, which spares flash memory when stops come thick and fast.
	syncGap = time.Second
)

// Options says where to record, and how much.
type Options struct {
	Place
	// FileBytes is where a file ends, and Files times that is what the node's files may take together.
	FileBytes int64
	Files     int
	// Dropped counts the entries that were not written.
	Dropped *atomic.Uint64
	// Warn hears when the disk fails, and of a tree that is too large. It is called on the recorder's goroutine.
	Warn func(text string)
}

func (o Options) total() int64 { return o.FileBytes * int64(o.Files) }

// longestLine leaves room for two files that each hold a recap and one more entry.
func (o Options) longestLine() int { return int(min(o.total()/4, maxLine-1)) }

// Recorder writes a feed to disk, on a goroutine of its own.
type Recorder struct {
	opts    Options
	reader  *story.Reader
	summary story.Summary // of what has been read, for the start of the next file
	done    chan struct{}

	out      *output               // nil after a failure
	trouble  atomic.Pointer[error] // that failure, until a later file has been written
	failedAt time.Duration         // as an Uptime
	missed   uint64                // since then
	now      *story.Entry          // the one in hand
	syncedAt time.Time
	unlock   func() // the latest file, which stays locked when it has failed
}

// Start records until the feed is closed. A disk that fails is no error, now or later: the robot matters more than its record.
func Start(feed *story.Feed, opts Options) *Recorder {
	opts.FileBytes, opts.Files = cmp.Or(opts.FileBytes, DefaultFileBytes), cmp.Or(opts.Files, DefaultFiles)
	r := &Recorder{opts: opts, reader: feed.Follow(opts.Dropped), done: make(chan struct{}), now: new(story.Entry), unlock: func() {}}
	if err := r.create(time.Now(), 0, 0); err != nil {
		r.fail(err)
	}
	go r.run()
	return r
}

// Wait waits until the closed feed is on disk, or ctx is done, and reports what kept it from being so.
func (r *Recorder) Wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.Trouble()
	case <-ctx.Done():
		return fmt.Errorf("the recording in %s may lack its last entries: the disk did not take them in time", r.opts.Dir)
	}
}

// Trouble says why nothing can be recorded at present, or is nil.
func (r *Recorder) Trouble() error {
	if err := r.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *Recorder) create(now time.Time, recap, line int) (err error) {
	if r.out, err = create(r.opts, now, recap, line); err == nil {
		defer r.unlock()
		r.unlock = lock(r.out.file.Name())
	}
	return err
}

func (r *Recorder) run() {
	defer close(r.done)
	defer r.reader.Close()
	defer func() { r.unlock() }()
	for closed := false; !closed; {
		var entries []*story.Entry
		entries, closed = r.reader.Next(context.Background())
		stop := false
		for _, e := range entries {
			e = r.withoutHugeTree(e)
			r.record(e)
			r.summary.Add(e)
			stop = stop || e.Stop
		}
		if r.out != nil {
			r.settle(stop, closed)
		}
	}
}

func (r *Recorder) record(e *story.Entry) {
	r.now = e
	line, err := encode(e, r.opts.longestLine())
	if err == nil && r.makeRoom(len(line)) {
		r.out.write(line)
		return
	}
	r.lose(1)
}

// makeRoom goes on to a new file if this one is full or has failed, and reports whether there is a file.
func (r *Recorder) makeRoom(size int) bool {
	switch {
	case r.out == nil && r.now.Uptime-r.failedAt < retryGap:
		return false
	case r.out != nil && r.out.fits(size):
		return true
	case r.out != nil:
		r.finish(r.out.close())
	}
	recap, err := encode(r.summary.Recap(r.missed), r.opts.longestLine())
	if err == nil {
		err = r.create(r.now.Time, len(recap), size)
	}
	if err != nil {
		r.fail(err)
		return false
	}
	r.out.writePreamble(recap)
	return true
}

// settle hands what was written to the kernel, where it survives a kill. A stop must also survive a power cut.
func (r *Recorder) settle(stop, last bool) {
	if last {
		r.finish(r.out.close())
		return
	}
	err := r.out.flush()
	if err == nil && stop && time.Since(r.syncedAt) >= syncGap {
		r.syncedAt, err = time.Now(), r.out.file.Sync()
	}
	if err != nil {
		r.finish(errors.Join(err, r.out.file.Close()))
		return
	}
	r.recovered()
}

// finish lets go of a file that has been closed, well or badly.
func (r *Recorder) finish(err error) {
	if err != nil {
		r.lose(r.out.unflushed)
		r.fail(err)
	} else {
		r.recovered()
	}
	r.out = nil
}

func (r *Recorder) lose(entries uint64) {
	r.missed += entries
	r.opts.Dropped.Add(entries)
}

func (r *Recorder) recovered() {
	r.missed = 0
	r.trouble.Store(nil)
}

func (r *Recorder) fail(err error) {
	r.failedAt, err = r.now.Uptime, fmt.Errorf("cannot record in %s: %w", r.opts.Dir, err)
	if r.trouble.Swap(&err) == nil {
		r.opts.Warn(fmt.Sprintf("%v; trying again every %v", err, retryGap))
	}
}
