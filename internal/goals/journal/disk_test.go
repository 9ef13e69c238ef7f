package journal

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
)

// alone runs the test again in a process of its own, and reports whether this is that process.
func alone(t *testing.T) bool {
	if os.Getenv("JOURNAL_TEST") == t.Name() {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "JOURNAL_TEST="+t.Name(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	assert.NoError(t, err, "%s", out)
	return false
}

// fill makes every write of this process past size fail, after the part that fits.
func fill(t *testing.T, size int64) (free func()) {
	var was syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &was))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size), Max: was.Max}))
	free = func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &was)) }
	t.Cleanup(free)
	return free
}

func TestADiskThatFillsKeepsWhatItHadAndCatchesUp(t *testing.T) {
	if !alone(t) {
		return
	}
	dir := t.TempDir()
	r := start(t, dir)
	before := r.send()
	info, err := os.Stat(r.Path())
	require.NoError(t, err)

	free := fill(t, info.Size()+20)
	torn, unwritten := r.send(), r.send()
	assert.ErrorIs(t, r.Trouble(), syscall.EFBIG)
	assert.Equal(t, []goals.Record{before}, r.listed())
	assert.Equal(t, 1, strings.Count(r.logged(), "cannot be written"))
	assert.Len(t, files(t, dir), 1)

	free()
	after := r.send()
	assert.NoError(t, r.Trouble())
	assert.Equal(t, []goals.Record{before, torn, unwritten, after}, r.listed())
}

func TestADeadRunsFileStaysWhileItsGoalsCannotBeCopied(t *testing.T) {
	if !alone(t) {
		return
	}
	text, open := sample(t)
	dir, path := leave(t, "old.jsonl", text)
	fill(t, 0)
	first := start(t, dir)
	assert.Equal(t, open, first.recovered)
	assert.Error(t, first.Trouble())
	first.end()
	assert.Equal(t, []string{path}, files(t, dir))

	second := start(t, dir)
	assert.Equal(t, open, second.recovered)
	second.Forget(open[0].ID)
	second.end()
	assert.Empty(t, files(t, dir))
}

func TestADirectoryThatCannotBeMadeHoldsNoGoalUp(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "taken")
	require.NoError(t, os.WriteFile(dir, nil, 0o644))
	r := start(t, dir)
	record := r.send()
	assert.ErrorContains(t, r.Trouble(), dir)

	require.NoError(t, os.Remove(dir))
	r.end()
	assert.Equal(t, []goals.Record{record}, start(t, dir).recovered)
}

func TestARemovedFileComesBack(t *testing.T) {
	dir := t.TempDir()
	r := start(t, dir)
	first := r.send()
	require.NoError(t, os.RemoveAll(dir))
	second := r.send()
	assert.Equal(t, []goals.Record{first, second}, r.listed())

	require.NoError(t, os.RemoveAll(dir))
	require.Eventually(t, func() bool { _, err := os.Stat(r.Path()); return err == nil }, time.Minute, 10*time.Millisecond, "with no further goal")
	assert.Equal(t, []goals.Record{first, second}, r.listed())
}

func TestAStalledDiskBlocksNoCallerAndIsReported(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it waits in real time")
	}
	r := start(t, t.TempDir())
	// The next file that it writes is a full pipe.
	require.NoError(t, syscall.Mkfifo(r.Path()+draftSuffix, 0o644))
	pipe, err := os.OpenFile(r.Path()+draftSuffix, os.O_RDWR, 0)
	require.NoError(t, err)
	defer pipe.Close()
	require.NoError(t, pipe.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
	stuffing, _ := pipe.Write(make([]byte, 4<<20))
	require.NoError(t, os.Remove(r.Path()))

	lasting := newRecord()
	r.Remember(lasting, func() {})
	require.Eventually(t, func() bool { return r.Trouble() != nil }, time.Minute, 10*time.Millisecond)
	assert.ErrorContains(t, r.Trouble(), "has taken more than")
	var answered atomic.Int64
	for range 2 * maxPending {
		record := newRecord()
		r.Remember(record, func() { answered.Add(1) })
		r.Forget(record.ID)
	}
	assert.Greater(t, answered.Load(), int64(maxPending), "what waits for the disk is bounded")

	_, err = io.CopyN(io.Discard, pipe, int64(stuffing))
	require.NoError(t, err)
	last := r.send()
	assert.Equal(t, []goals.Record{lasting, last}, r.listed())
	assert.EqualValues(t, 2*maxPending, answered.Load())
}
