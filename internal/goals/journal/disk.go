package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"bt_executor/internal/goals"
)

// This file is the goroutine that writes.

const (
	// maxGrowth is how much is appended to a file before it is written anew.
	maxGrowth = 128 << 10
	// retryGap is how often, when nothing prompts it, a disk that has failed is tried, and a file that lists a goal is looked for.
	retryGap = 5 * time.Second
	// returnDelay is how soon a deleted file is written again. At once would keep its folder from being removed.
	returnDelay = 500 * time.Millisecond
	// syncDelay is how long a line may be exposed to a power cut. It outlives the process at once.
	syncDelay = 500 * time.Millisecond
)

// disk is what only the writing goroutine touches.
type disk struct {
	file      *os.File // locked; nil until one could be made
	unwatch   func()
	grown     int
	inherited []*os.File // dead runs' files, locked, which hold the only copy of their goals
	syncDue   atomic.Bool
}

func (j *Journal) write() {
	defer close(j.stopped)
	for closing := false; !closing; {
		var retry <-chan time.Time
		if j.Trouble() != nil || j.hasOpenGoals() {
			retry = time.After(retryGap)
		}
		select {
		case <-j.wake:
		case <-retry:
		}
		closing = j.catchUp()
	}
	j.release()
}

// catchUp brings the file up to date, and reports whether that was the last time.
func (j *Journal) catchUp() (closing bool) {
	j.mu.Lock()
	open, pending, waiting, behind, closing := slices.Clone(j.open), j.pending, j.waiting, j.behind, j.closing
	j.pending, j.waiting, j.behind, j.busySince = nil, nil, false, time.Now()
	j.mu.Unlock()

	// After a failed append the file may end in half a line, so nothing more is appended to it.
	var err error
	if behind || j.append(pending) != nil {
		err = j.rewrite(open)
	}
	j.report(err)
	for _, done := range waiting {
		done()
	}
	if err == nil && j.grown > maxGrowth {
		j.grown = 0
		_ = j.rewrite(open) // the file is whole as it is, and appending tells when the disk has failed
	}
	return closing
}

func (j *Journal) append(entries []entry) error {
	var text bytes.Buffer
	if err := encode(&text, entries); err != nil {
		return err
	}
	file := j.file
	if !stillAt(file, j.path) {
		return os.ErrNotExist // someone has cleared the directory
	}
	if len(entries) == 0 {
		return nil
	}
	j.grown += text.Len()
	if j.syncDue.CompareAndSwap(false, true) {
		// Apart from the writes, since on a busy SD card it takes seconds.
		time.AfterFunc(syncDelay, func() {
			j.syncDue.Store(false)
			_ = file.Sync() // it may have been replaced since
		})
	}
	_, err := file.Write(text.Bytes())
	return err
}

// rewrite puts a new file, already locked, in the place of the old one.
func (j *Journal) rewrite(open []goals.Record) error {
	entries := make([]entry, len(open))
	for i := range open {
		entries[i].Open = &open[i]
	}
	var text bytes.Buffer
	if err := errors.Join(json.NewEncoder(&text).Encode(j.header), encode(&text, entries), os.MkdirAll(filepath.Dir(j.path), 0o755)); err != nil {
		return err
	}
	draft, err := os.Create(j.path + draftSuffix)
	if err != nil {
		return err
	}
	if err := install(draft, text.Bytes(), j.path); err != nil {
		discard(draft, draft.Name())
		return err
	}
	if j.file != nil {
		j.unwatch()
		j.file.Close()
	}
	j.file, j.grown, j.unwatch = draft, 0, watchRemoval(j.path, func() { time.AfterFunc(returnDelay, j.nudge) })
	j.dropInherited()
	return nil
}

func install(draft *os.File, text []byte, path string) error {
	if err := lock(draft); err != nil {
		return err
	}
	if _, err := draft.Write(text); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func (j *Journal) dropInherited() {
	for _, file := range j.inherited {
		discard(file, file.Name())
	}
	j.inherited = nil
}

func (j *Journal) hasOpenGoals() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.open) > 0
}

// release lets go of the files, and removes them if no goal is open.
func (j *Journal) release() {
	if j.file != nil {
		j.unwatch()
	}
	if !j.hasOpenGoals() {
		_ = os.Remove(j.path) // there may be none
		j.dropInherited()
	}
	for _, file := range append(j.inherited, j.file) {
		file.Close()
	}
}
