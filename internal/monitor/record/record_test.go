package record_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
)

// sample was written by version 1. Never write it again: every later release must open it as it is.
const sample = "testdata/version1.jsonl"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// read gives the files' own entries, without the one that tells of a missing end.
func read(paths ...string) (entries []*story.Entry, warnings []string, err error) {
	warn := func(text string) { warnings = append(warnings, text) }
	runs, err := record.Find(paths, warn)
	for _, run := range runs {
		err = errors.Join(err, run.Read(func(e *story.Entry) error { entries = append(entries, e); return nil }, warn))
		if run.Ending == record.BrokenOff || run.Ending == record.Continued {
			entries = entries[:len(entries)-1]
		}
	}
	return entries, warnings, err
}

func find(t *testing.T, paths ...string) []*record.Run {
	runs, err := record.Find(paths, func(text string) { t.Error(text) })
	require.NoError(t, err)
	return runs
}

func printed(t *testing.T, paths ...string) string {
	var out strings.Builder
	for _, run := range find(t, paths...) {
		p := record.Printer{Out: &out}
		require.NoError(t, run.Read(p.Print, func(string) {}))
		require.NoError(t, p.End())
	}
	return out.String()
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "saved.jsonl")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

func TestVersion1StillOpens(t *testing.T) {
	entries, warnings, err := read(sample)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	require.Len(t, entries, 78)
	assert.Equal(t, "CheckObstacle", entries[2].Tree.Nodes[2].Name)
	text := printed(t, sample)
	assert.Contains(t, text, "20:41:51.469  NavigateToGoal halted: CheckObstacle succeeded (0.32 m < 0.5 m); goal ended 37 ms later\n")
	assert.Contains(t, text, "Last stop, at 20:42:05.249: NavigateToGoal halted: interrupt signal received; goal ended 24 ms later\n")
}

// crash.jsonl is frozen too. It has runs, uptimes and a guardian's entries.
func TestARecordingOfACrashStillOpens(t *testing.T) {
	assert.Contains(t, printed(t, "testdata/crash.jsonl"), "Last stop, at 03:15:01.987: the executor is gone: it crashed or was killed; its guardian took over")
	assert.Equal(t, "Run 1 of /sim/bt_executor, 2026-12-31 03:14:50 to 03:15:02, crashed", find(t, "testdata/crash.jsonl")[0].String())
}

func TestAFileCutAnywhereGivesItsWholeEntries(t *testing.T) {
	whole := must(os.ReadFile(sample))
	all, _, _ := read(sample)
	for cut := 300; cut < len(whole); cut += 2503 {
		for _, tail := range [][]byte{nil, make([]byte, 100)} { // a power cut may leave zeros
			entries, warnings, err := read(saved(t, append(whole[:cut:cut], tail...)))
			require.NoError(t, err)
			assert.Equal(t, all[:bytes.Count(whole[:cut], []byte("\n"))], entries)
			assert.Len(t, warnings, 1)
		}
	}
}

func TestAFileThatAnEditorSavedReadsTheSame(t *testing.T) {
	whole := must(os.ReadFile(sample))
	for name, content := range map[string][]byte{
		"BOM":         append([]byte("\ufeff"), whole...),
		"CRLF":        bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")),
		"blank lines": bytes.ReplaceAll(whole, []byte("\n"), []byte("\n\n")),
		"UTF-16":      must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(whole)),
	} {
		assert.Equal(t, printed(t, sample), printed(t, saved(t, content)), name)
	}
}

const header = `{"format":"bt_executor recording","version":1}` + "\n"

func TestWhatIsNoRecordingIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"<root/>":                            "is not a recording",
		"BTCPP4-FileLogger2\x01":             "is a .btlog",
		"\x1f\x8b\x08":                       "gunzip",
		strings.Replace(header, "1", "2", 1): "version 2",
	} {
		_, _, err := read(saved(t, []byte(content)))
		assert.ErrorContains(t, err, want)
	}
	_, _, err := read(t.TempDir())
	assert.ErrorContains(t, err, "holds no recording")
}

func TestDamageIsSkippedAndNewKindsAreTold(t *testing.T) {
	path := saved(t, []byte(header+`{"kind":"change"}
{"kind":"tree","tree":{"nodes":[{"parent":7}]}}
{"kind":"recap","recap":{"entries":[null]}}
{"time":"2027-01-01T10:00:00+02:00","kind":"later","level":"info","text":"news\u001b[2J","more":1}`))
	_, warnings, _ := read(path)
	require.Len(t, warnings, 3)
	assert.Contains(t, warnings[1], "saved.jsonl:3: ")
	assert.Contains(t, printed(t, path), `10:00:00.000  news\x1b[2J`)
}

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// run is one recorder's life.
type run struct {
	story.Feed
	*record.Recorder
	dropped  atomic.Uint64
	warnings chan string
	told     int
}

func newRun(dir, node string) *run { return newRunAt(record.In(dir, node)) }

func newRunAt(place record.Place) *run {
	r := &run{warnings: make(chan string, 10)}
	r.Recorder = record.Start(&r.Feed, record.Options{
		Place: place, FileBytes: 4096, Files: 3, Dropped: &r.dropped, Warn: func(text string) { r.warnings <- text },
	})
	r.Tell(&story.Entry{Time: start, Kind: story.KindTree, Tree: &story.Tree{ID: "Main", Nodes: []story.Node{{Name: "Only"}}}})
	return r
}

// say tells the next numbers, a millisecond apart.
func (r *run) say(count int) {
	for range count {
		r.told++
		uptime := time.Duration(r.told) * time.Millisecond
		r.Tell(&story.Entry{Time: start.Add(uptime), Uptime: uptime, Kind: story.KindNote, Text: strconv.Itoa(r.told)})
	}
	r.Flush()
}

func (r *run) end(t *testing.T) {
	r.Close()
	require.NoError(t, r.Wait(t.Context()))
}

func TestRotationKeepsTheNewestWithinItsBound(t *testing.T) {
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes.jsonl")
	require.NoError(t, os.WriteFile(notes, nil, 0o644))
	newRun(dir, "/other").end(t)
	r := newRun(dir, "/robot1/bt")
	r.say(500)
	r.end(t)

	files := must(filepath.Glob(filepath.Join(dir, "robot1.bt-*")))
	require.Len(t, files, 3)
	var numbers []int
	for _, file := range files {
		assert.LessOrEqual(t, must(os.Stat(file)).Size(), int64(4096))
		entries, _, err := read(file)
		require.NoError(t, err)
		assert.Equal(t, "Main", entries[0].Recap.Entries[0].Tree.ID, "each file stands alone")
		for _, e := range entries[1:] {
			numbers = append(numbers, must(strconv.Atoi(e.Text)))
		}
	}
	for i, n := range numbers {
		require.Equal(t, 501-len(numbers)+i, n)
	}
	assert.FileExists(t, notes)
	assert.Len(t, find(t, dir), 2)
}

func TestRestartsDoNotPushOutTheFirstRun(t *testing.T) {
	dir := t.TempDir()
	for range 10 {
		newRun(dir, "/bt").end(t)
	}
	assert.Len(t, find(t, dir), 10)
}

func TestEntriesReachTheFileWithoutAClose(t *testing.T) {
	dir := t.TempDir()
	r := newRun(dir, "/bt")
	defer r.end(t)
	r.say(1)
	require.Eventually(t, func() bool {
		entries, _, _ := read(dir)
		return len(entries) == 3
	}, 30*time.Second, time.Millisecond)
}

func TestRecordingResumesAfterAFailureAndOwnsUpToTheGap(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "recordings")
	r := newRun(dir, "/bt")
	require.NoError(t, os.RemoveAll(dir))
	require.NoError(t, os.WriteFile(dir, nil, 0o644))
	r.say(100)
	assert.Contains(t, <-r.warnings, "trying again every 5s")
	require.NoError(t, os.Remove(dir))
	r.told += 6000
	r.say(1)
	r.end(t)
	assert.Empty(t, r.warnings)
	assert.Contains(t, printed(t, dir), "warning: "+strconv.FormatUint(r.dropped.Load(), 10)+" entries before this point were not recorded")
}
