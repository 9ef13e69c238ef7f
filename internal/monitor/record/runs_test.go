package record_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
)

func TestARecordingThatBreaksOffEndsInAStop(t *testing.T) {
	whole := must(os.ReadFile(sample))
	killed := saved(t, whole[:bytes.Index(whole, []byte("NavigateToGoal halted"))])
	text := printed(t, killed)
	assert.Contains(t, text, "error: The robot may still be moving: goal 6855c62f of NavigateToGoal on /navigate_to_pose")
	assert.Regexp(t, `Last stop, at 20:41:5.*: the executor is gone: its recording ends here without a shutdown`, text)
	assert.NotRegexp(t, "gone|moving", printed(t, sample))
}

func TestARunThatGoesOnIsNoCrash(t *testing.T) {
	dir := t.TempDir()
	r := newRun(dir, "/bt")
	r.say(60)
	require.Eventually(t, func() bool {
		entries, _, _ := read(dir)
		return len(entries) > 0 && entries[len(entries)-1].Text == "60"
	}, 30*time.Second, time.Millisecond)
	assert.Equal(t, record.Running, find(t, dir)[0].Ending)
	files := must(filepath.Glob(filepath.Join(dir, "*")))
	assert.Contains(t, printed(t, files[0]), "the run goes on in "+files[1])
	r.end(t)
	assert.Equal(t, record.BrokenOff, find(t, dir)[0].Ending)
}

func TestFilesMayBeNamedInAnyOrderAndAMissingOneIsMarked(t *testing.T) {
	dir := t.TempDir()
	r := newRun(dir, "/bt")
	r.say(500)
	r.end(t)
	files := must(filepath.Glob(filepath.Join(dir, "*")))
	assert.Equal(t, printed(t, dir), printed(t, files[2], files[0], files[1], files[1]))
	assert.NotContains(t, printed(t, dir), "missing")
	assert.Contains(t, printed(t, files[0], files[2]), "a part of the run is missing here, up to "+files[2])
}

func TestAHangThatWasNeverOverStaysTheStop(t *testing.T) {
	place := record.In(t.TempDir(), "/bt")
	newRunAt(place).end(t)
	hang := story.StateEntry(start, story.Error, story.Unresponsive, "")
	hang.Stop = true
	require.NoError(t, place.Append(hang))
	run := find(t, place.Dir)[0]
	assert.Equal(t, record.Hung, run.Ending)
	assert.Equal(t, hang.Text, run.Stop.Text)
}

func TestTheLatestRun(t *testing.T) {
	long, brief := &record.Run{End: start.Add(time.Hour)}, &record.Run{End: start}
	assert.Same(t, long, record.Latest([]*record.Run{long, brief}))
	unset := &record.Run{End: time.Unix(0, 0), Before: long}
	assert.Same(t, unset, record.Latest([]*record.Run{long, unset}))
	assert.Equal(t, start.Day(), must(record.ParseTime("00:30", []*record.Run{long, unset}, start)).Day())
	brief.Ending = record.Running
	assert.Same(t, brief, record.Latest([]*record.Run{brief, long}))
}

func TestAnotherProcessAddsToItsOwnRun(t *testing.T) {
	dir := t.TempDir()
	place := record.In(dir, "/bt")
	newRunAt(place).end(t)
	newRun(dir, "/bt").end(t) // a restart was quicker
	require.NoError(t, place.Append(story.StateEntry(start.Add(time.Minute), story.Error, story.Gone, "")))
	runs := find(t, dir)
	require.Len(t, runs, 2)
	assert.Equal(t, []record.Ending{record.Crashed, record.BrokenOff}, []record.Ending{runs[0].Ending, runs[1].Ending}, "and a node's runs keep their order, whatever its clock said")
}

func TestADiskThatFailsFromTheStartIsAWarning(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "recordings")
	newRun(dir, "/bt").end(t)
	require.NoError(t, os.Rename(dir, dir+".away"))
	require.NoError(t, os.WriteFile(dir, nil, 0o644))
	r := newRun(dir, "/bt")
	assert.Contains(t, <-r.warnings, "cannot record in")
	assert.ErrorContains(t, r.Trouble(), "cannot record in")
	require.NoError(t, os.Remove(dir))
	require.NoError(t, os.Rename(dir+".away", dir))
	r.told += 6000
	r.say(1)
	r.end(t)
	assert.NoError(t, r.Trouble())
	assert.Len(t, find(t, dir), 2, "its first file starts with a recap, but continues no other run")
}

func TestADamagedFileDoesNotHideAFoldersRuns(t *testing.T) {
	dir := t.TempDir()
	newRun(dir, "/bt").end(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "bt-000002-20270101T000000Z.jsonl"), make([]byte, 100), 0o644))
	entries, warnings, err := read(dir)
	require.NoError(t, err)
	assert.NotEmpty(t, entries)
	assert.Len(t, warnings, 1)
}

func TestNodesOfEverNewNamesDoNotFillTheDefaultFolder(t *testing.T) {
	home := t.TempDir()
	live := newRunAt(record.AtHome(home, 0, "/live"))
	defer live.end(t)
	for i := range 40 {
		r := newRunAt(record.AtHome(home, i%3, fmt.Sprint("/bt", i)))
		r.say(30)
		r.end(t)
	}
	var total int64
	for _, file := range must(filepath.Glob(filepath.Join(home, "*/*/*"))) {
		total += must(os.Stat(file)).Size()
	}
	assert.LessOrEqual(t, total, int64(8*3*4096))
	assert.Len(t, must(filepath.Glob(filepath.Join(home, "*/*/live-*"))), 1)
	assert.Greater(t, len(must(record.Find([]string{record.Home(home)}, func(string) {}))), 20) // the live file may still be empty
}

// stepped is a run of 100 s, whose clock is set from 1970 to 03:00 after the first 40.
func stepped(t *testing.T) string {
	content := header
	for s := 10; s <= 100; s += 10 {
		at := time.Unix(int64(s), 0).UTC()
		if s > 40 {
			at = start.Add(3*time.Hour + time.Duration(s-50)*time.Second)
		}
		content += fmt.Sprintf(`{"time":%q,"uptime_ns":%d,"kind":"state","state":"finalized"}`+"\n", at.Format(time.RFC3339), time.Duration(s)*time.Second)
	}
	return saved(t, []byte(content))
}

func TestAStepOfTheClockIsToldAndChangesNoDuration(t *testing.T) {
	path := stepped(t)
	assert.Contains(t, printed(t, path), "03:00:00.000  warning: the clock jumped from 1970-01-01 00:00:50 to 2027-01-01 03:00:00\n")
	run := find(t, path)[0]
	assert.Equal(t, 90*time.Second, run.End.Sub(run.Start))
	for offset, want := range map[time.Duration]time.Duration{15 * time.Second: 65 * time.Second, -25 * time.Second: 25 * time.Second} {
		assert.Equal(t, want, must(run.UptimeAt(start.Add(3*time.Hour+offset))))
	}
}

func TestParseTime(t *testing.T) {
	zone := time.FixedZone("", 2*3600)
	runs := []*record.Run{{End: time.Date(2027, 1, 10, 2, 58, 0, 0, zone)}}
	for _, c := range []struct {
		text  string
		later time.Duration // than the end, it is asked
		want  string
	}{
		{"2:30", 6 * time.Hour, "2027-01-10 02:30:59.999"},
		{"23:15:07", 6 * time.Hour, "2027-01-09 23:15:07.999"},
		{"02:30:07.250", 6 * time.Hour, "2027-01-10 02:30:07.250"},
		{"03:00", 6 * time.Hour, "2027-01-10 03:00:59.999"}, // this morning's, when it had just died
		{"03:00", time.Minute, "2027-01-09 03:00:59.999"},
		{"03:00", 200 * time.Hour, "2027-01-09 03:00:59.999"},
		{" 2027-01-03  04:05 ", 0, "2027-01-03 04:05:59.999"},
		{"2027-01-03T04:05:06Z", 0, "2027-01-03 06:05:06.999"},
	} {
		at, err := record.ParseTime(c.text, runs, runs[0].End.Add(c.later))
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, at.In(zone).Format("2006-01-02 15:04:05.000"), c.text)
	}
	for _, text := range []string{"", "3", "25:00", "3pm", "2027-01-03"} {
		_, err := record.ParseTime(text, runs, start)
		assert.ErrorContains(t, err, "write it as 03:00", text)
	}
}
