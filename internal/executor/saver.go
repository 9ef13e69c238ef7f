package executor

import (
	"bytes"
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/loop"
	"bt_executor/internal/rosactions/inputs"
)

const (
	// savePatience is how long the mission waits for the disk.
	savePatience = 2 * time.Second
	// saveGap is the least time between two saves that nothing waits for.
	saveGap = 100 * time.Millisecond
	// Keys are saved each second while they change, and timers every so many seconds.
	timerSaves = int(bt.TimerGrain / time.Second)
)

// saver keeps the state file up to date, from away from the loop. A nil saver saves nothing.
type saver struct {
	e    *Executor
	file statefile.File

	timer     *loop.Timer // for the next save
	due       time.Time   // zero if none has been asked for
	began     time.Time   // the last
	writing   bool
	late      bool     // that write has outlasted our patience
	waiting   []func() // for the next save
	trouble   error
	progress  uint64 // the tree's, as of the last save; and likewise
	changes   uint64
	written   []byte // what the file holds, if that is known. It belongs to the write that is under way
	isWritten bool
}

func newSaver(e *Executor, file statefile.File) *saver {
	s, seconds := &saver{e: e, file: file}, 0
	s.timer = loop.NewTimer(e.node.Loop, s.begin)
	loop.Roughly(e.node.Loop, time.Second, func() {
		if seconds++; seconds%timerSaves == 0 || s.trouble != nil || e.shown != nil && e.shown.Changes() != s.changes {
			s.save(nil)
		}
	})
	return s
}

// save has the state as it is now, or a later one, written. It calls done, if any, after that or when our patience has run out.
func (s *saver) save(done func()) {
	switch {
	case done == nil && s != nil:
		s.ask(s.began.Add(saveGap))
	case done == nil:
	case s == nil:
		done()
	case s.late:
		s.save(nil)
		done()
	default:
		s.waiting = append(s.waiting, done)
		s.ask(s.e.node.Loop.Now())
	}
}

func (s *saver) ask(at time.Time) {
	if now := s.e.node.Loop.Now(); at.Before(now) {
		at = now
	}
	if s.due.IsZero() || at.Before(s.due) {
		if s.due = at; !s.writing {
			s.timer.Reset(at)
		}
	}
}

// tickEnded saves what a tick has finished, and lets the leaves go on that wait for it.
func (s *saver) tickEnded() {
	if s == nil || s.e.shown == nil {
		return
	}
	switch tree := s.e.shown; {
	case s.e.ticking && tree.SaveAwaited():
		saving := tree.BeginSave()
		s.save(func() {
			tree.Saved(saving)
			s.e.ticker.wake()
		})
	case tree.Progress() != s.progress:
		s.save(nil)
	}
}

func (s *saver) begin() {
	e, waiting := s.e, s.waiting
	release := func() {
		for len(waiting) > 0 {
			done := waiting[0]
			waiting = waiting[1:]
			done()
		}
	}
	s.due, s.began, s.waiting = time.Time{}, e.node.Loop.Now(), nil
	if e.main == nil && e.found == nil { // the file is for the next tree that is loaded
		release()
		return
	}
	if s.writing = true; e.shown != nil {
		s.progress, s.changes = e.shown.Progress(), e.shown.Changes()
	}
	patience := e.node.Loop.After(savePatience, func() {
		s.late, waiting, s.waiting = true, append(waiting, s.waiting...), nil
		s.report(fmt.Errorf("a write has taken over %v", savePatience))
		release()
	})
	var err error
	state := e.currentState()
	e.node.Loop.Aside(func() { err = s.write(state) }, func() {
		patience.Stop()
		if s.writing, s.late = false, false; !s.due.IsZero() {
			s.timer.Reset(s.due)
		}
		s.report(err)
		release()
	})
}

// write runs away from the loop. A nil state is no file.
func (s *saver) write(state *statefile.State) (err error) {
	var data []byte
	if state != nil {
		if data, err = statefile.Encode(state); err != nil {
			return err
		}
	}
	if !s.isWritten || !bytes.Equal(data, s.written) {
		err = s.file.Write(data)
		s.written, s.isWritten = data, err == nil
	}
	return err
}

func (s *saver) report(err error) {
	if err != nil {
		err = fmt.Errorf("%s is out of date, so a restart would repeat steps: %w", s.file.Name(), err)
		if s.trouble == nil {
			s.e.log.Error(err.Error())
		}
	}
	s.trouble = err
}

func (s *saver) finding(setAside string) Finding {
	if s.trouble != nil {
		return Finding{"state", inputs.Error, s.trouble.Error()}
	}
	return verdict("state", inputs.Warn, setAside, s.file.Name())
}
