package journal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/ros"
)

const (
	suffix      = ".jsonl"
	draftSuffix = ".new"
	// maxPending entries wait for a stalled disk. Past that the file is written anew instead.
	maxPending = 1024
	// stallLimit is how long the disk may take before that is trouble, and how long Close waits for it.
	stallLimit = 2 * time.Second
)

// Journal is a goals.Store. A goroutine of its own does the writing.
type Journal struct {
	path   string
	header header
	log    *slog.Logger

	wake    chan struct{}
	stopped chan struct{}

	mu        sync.Mutex
	open      []goals.Record
	pending   []entry
	waiting   []func() // for pending to be written
	behind    bool     // the file and pending do not add up to open
	closing   bool
	busySince time.Time
	trouble   error

	disk
}

// Open starts this run's journal under dir, and returns the goals that dead runs in the same
// domain and namespace still list. They stay listed until they are forgotten. An empty dir means
// $ROS_HOME/bt_executor, or else ~/.ros/bt_executor.
//
// It waits for the disk. It cannot fail: what is wrong is logged, and told by Trouble.
func Open(dir string, node ros.Identity, log *slog.Logger) (*Journal, []goals.Record) {
	j := &Journal{
		header: header{Version: version, Namespace: cmp.Or(node.Namespace, "/")}, log: log,
		wake: make(chan struct{}, 1), stopped: make(chan struct{}), behind: true,
	}
	dir, err := Resolve(dir)
	if err != nil {
		j.report(fmt.Errorf("%w; set journal_dir", err))
		j.closing = true
		close(j.stopped)
		return j, nil
	}
	name := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:10]) + suffix
	j.path = filepath.Join(dir, fmt.Sprintf("domain-%d", node.Domain), node.Namespace, name)
	j.inherit()
	recovered := slices.Clone(j.open)
	j.catchUp()
	go j.write()
	return j, recovered
}

// Resolve makes a folder's name absolute. "" stands for bt_executor under $ROS_HOME, and ~ for the home folder.
func Resolve(dir string) (string, error) {
	if dir == "" {
		dir = filepath.Join(cmp.Or(os.Getenv("ROS_HOME"), "~/.ros"), "bt_executor")
	}
	if dir != "~" && !strings.HasPrefix(dir, "~/") {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, dir[1:]), err
}

// Path is this run's file.
func (j *Journal) Path() string { return j.path }

// Expect implements goals.Store.
func (j *Journal) Expect(goals.Route) {}

// Remember implements goals.Store.
func (j *Journal) Remember(record goals.Record, done func()) { j.add(entry{Open: &record}, done) }

// Forget implements goals.Store.
func (j *Journal) Forget(id ros.GoalID) { j.add(entry{Ended: id}, func() {}) }

func (j *Journal) add(e entry, done func()) {
	j.mu.Lock()
	j.open = e.apply(j.open)
	j.pending, j.waiting = append(j.pending, e), append(j.waiting, done)
	var failed []func()
	if j.closing || len(j.pending) > maxPending {
		failed, j.pending, j.waiting, j.behind = j.waiting, nil, nil, true
	}
	j.mu.Unlock()
	j.nudge()
	for _, done := range failed {
		done()
	}
}

func (j *Journal) nudge() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// Trouble says why the file does not list the open goals, or is nil. Any goroutine may call it.
func (j *Journal) Trouble() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.busySince.IsZero() && time.Since(j.busySince) > stallLimit {
		return fmt.Errorf("a write to %s has taken more than %v", j.path, stallLimit)
	}
	return j.trouble
}

// report notes how the latest write went, and logs a change.
func (j *Journal) report(err error) {
	j.mu.Lock()
	was := j.trouble
	j.trouble, j.busySince, j.behind = err, time.Time{}, j.behind || err != nil
	j.mu.Unlock()
	switch {
	case err != nil && was == nil:
		j.log.Warn("the goal journal cannot be written, so a goal could outlive both this process and its guardian: " + err.Error())
	case err == nil && was != nil:
		j.log.Info("the goal journal is being written again")
	}
}

// Close leaves the open goals to the next run or, if there are none, removes the file.
func (j *Journal) Close() error {
	j.mu.Lock()
	j.closing = true
	j.mu.Unlock()
	j.nudge()
	select {
	case <-j.stopped:
		return nil
	case <-time.After(stallLimit):
		return errors.New("gave up waiting for the disk to take the goal journal")
	}
}
