package monitor_test

import (
	"bufio"
	"encoding/json"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
)

// chatty tells about 100 kB on every tick, and never stops.
var chatty = treeOf(`<ReactiveSequence>` +
	strings.Repeat(`<ForceSuccess><Flip name="`+strings.Repeat("x", 1000)+`"/></ForceSuccess>`, 100) + `<Do/></ReactiveSequence>`)

// tickUntil ticks until done. A tick that waited for a reader who has stalled would never come back.
func (r *live) tickUntil(done func(story.Drops) bool) {
	r.t.Helper()
	require.Eventually(r.t, func() (ok bool) {
		r.do(func() {
			r.tick()
			ok = done(r.Dropped())
		})
		return ok
	}, patience, ms)
}

func unheard(story.Entry) {}

// watch connects as the page does. Each call of next reads on to an entry that is wanted.
func watch(t *testing.T, url string) (next func(wanted func(*story.Entry) bool) *story.Entry, leave func() error) {
	response := must((&http.Client{Timeout: 2 * patience}).Get(url + "story"))
	t.Cleanup(func() { response.Body.Close() })
	lines := json.NewDecoder(bufio.NewReader(response.Body))
	return func(wanted func(*story.Entry) bool) *story.Entry {
		for {
			e := new(story.Entry)
			if require.NoError(t, lines.Decode(e)); wanted(e) {
				return e
			}
		}
	}, response.Body.Close
}

func TestAStalledBrowserDelaysNoTickAndCatchesUp(t *testing.T) {
	r := liveRig(t, chatty, monitor.Options{PageAddress: anyPort, OnEntry: unheard})
	next, _ := watch(t, r.PageURL())
	r.tickUntil(func(d story.Drops) bool { return d.Page > 500 })
	recap := next(func(e *story.Entry) bool { return e.Recap != nil && e.Recap.Dropped > 0 })
	assert.True(t, slices.ContainsFunc(recap.Recap.Entries, func(e *story.Entry) bool { return e.Tree != nil }))
}

func isWriteOnly(fd os.DirEntry) bool {
	info, err := fd.Info()
	return err == nil && info.Mode()&0o600 == 0o200
}

// swapDisk puts disk under the descriptor of the recording that is being written in dir.
func swapDisk(t *testing.T, dir string, disk *os.File) {
	for _, fd := range must(os.ReadDir("/proc/self/fd")) {
		if path, _ := os.Readlink("/proc/self/fd/" + fd.Name()); filepath.Dir(path) == dir && isWriteOnly(fd) {
			require.NoError(t, unix.Dup3(int(disk.Fd()), must(strconv.Atoi(fd.Name())), unix.O_CLOEXEC))
			return
		}
	}
	t.Fatal("no recording is open in", dir)
}

func TestAStalledDiskDelaysNoTickNorTheEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it waits in real time")
	}
	dir := t.TempDir()
	r := liveRig(t, chatty, monitor.Options{Recording: record.In(dir, "/bt"), OnEntry: unheard})
	unread, pipe, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	defer pipe.Close()
	swapDisk(t, dir, pipe)
	r.tickUntil(func(d story.Drops) bool { return d.Recording > 500 })
	assert.ErrorContains(t, r.stop(), "may lack its last entries")
}

func TestAFullDiskIsToldOnce(t *testing.T) {
	dir := t.TempDir()
	r := liveRig(t, chatty, monitor.Options{Recording: record.In(dir, "/bt"), OnEntry: unheard})
	require.Eventually(t, func() bool { _, err := record.Find([]string{dir}, func(string) {}); return err == nil }, patience, ms)
	full := must(os.OpenFile("/dev/full", os.O_WRONLY, 0))
	defer full.Close()
	swapDisk(t, dir, full)
	r.tickUntil(func(d story.Drops) bool {
		return d.Recording > 100 && strings.Contains(r.log.String(), "no space left")
	})
	assert.Equal(t, record.Running, must(record.Find([]string{dir}, func(string) {}))[0].Ending)
	_ = r.stop() // on a slow machine, the next file has already been opened
	assert.Equal(t, 1, strings.Count(r.log.String(), "cannot record in"))
}

func TestARecordingHoldsWhatWasTold(t *testing.T) {
	dir := t.TempDir()
	r := liveRig(t, mission, monitor.Options{Recording: record.In(dir, "/bt")})
	r.do(func() {
		r.drive(1)
		r.block(1)
	})
	r.do(func() { r.State(story.Finalized, "") })
	require.NoError(t, r.stop())
	var read []*story.Entry
	require.NoError(t, must(record.Find([]string{dir}, nil))[0].Read(
		func(e *story.Entry) error { read = append(read, e); return nil }, func(text string) { t.Error(text) }))
	assert.JSONEq(t, string(must(json.Marshal(r.entries))), string(must(json.Marshal(read[1:]))))
}

func TestNothingIsSampledWhileNobodyLooks(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it waits in real time")
	}
	var samples atomic.Int64
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort, Inputs: func() []story.Input { samples.Add(1); return nil }})
	quiet := func() bool {
		before := samples.Load()
		time.Sleep(500 * ms)
		return samples.Load() == before
	}
	assert.True(t, quiet())
	assert.Zero(t, samples.Load())
	_, leave := watch(t, r.PageURL())
	require.Eventually(t, func() bool { return samples.Load() > 1 }, patience, ms)
	require.NoError(t, leave())
	require.Eventually(t, quiet, patience, ms)
}

func TestSamplesTellOnlyTheValuesThatChanged(t *testing.T) {
	r := liveRig(t, treeOf(`<Sequence><Script code="a := 'one'; b := 'two'"/><Do name="Wait"/><UnsetBlackboard key="a"/></Sequence>`), monitor.Options{
		PageAddress: anyPort,
		Map:         func() *story.Map { return &story.Map{Goal: &story.Pose{X: math.NaN()}} },
	})
	next, _ := watch(t, r.PageURL())
	valued := func(e *story.Entry) bool { return e.Sample != nil && len(e.Sample.Values) > 0 }
	r.do(func() { r.tick() })
	sample := next(valued).Sample
	assert.Equal(t, []story.Value{{Key: "a", Type: "string", Text: "one"}, {Key: "b", Type: "string", Text: "two"}}, sample.Values)
	assert.Equal(t, &story.Map{}, sample.Map, "a goal at NaN is left out")
	r.do(func() {
		r.answers["Wait"] = answer{status: bt.Success}
		r.tick()
	})
	assert.Equal(t, []story.Value{{Key: "a"}}, next(valued).Sample.Values)
}

func TestAnOutletThatCannotOpenNamesItsParameter(t *testing.T) {
	taken := must(net.Listen("tcp", anyPort))
	defer taken.Close()
	for parameter, opts := range map[string]monitor.Options{
		"monitor_port": {PageAddress: taken.Addr().String()},
		"groot2_port":  {PageAddress: anyPort, Groot2Address: taken.Addr().String()},
	} {
		l := loop.NewReal()
		_, err := monitor.New(must(ros.NewNode(l, membus.New(l).Dial, ros.Options{Identity: ros.Identity{Name: "bt_executor"}})), opts)
		assert.ErrorContains(t, err, parameter)
	}
}

func everyOutlet(t testing.TB) monitor.Options {
	return monitor.Options{PageAddress: anyPort, Groot2Address: anyPort, Recording: record.In(t.TempDir(), "/bt"), OnEntry: unheard}
}

func TestASteadyTickAllocatesNothingWithEveryOutletOpen(t *testing.T) {
	r := liveRig(t, mission, everyOutlet(t))
	r.do(func() {
		r.tick()
		assert.Zero(t, testing.AllocsPerRun(10000, func() { r.tick() })) // the average hides the recorder's own goroutine
	})
}

// BenchmarkTick is what a tick costs the loop with every outlet open.
func BenchmarkTick(b *testing.B) {
	for name, xml := range map[string]string{
		"steady":     mission,
		"one change": treeOf(`<ReactiveSequence><ForceSuccess><Flip/></ForceSuccess><Do/></ReactiveSequence>`),
	} {
		b.Run(name, func(b *testing.B) {
			r := liveRig(b, xml, everyOutlet(b))
			b.ReportAllocs()
			b.ResetTimer()
			for done := 0; done < b.N; done += 100 {
				r.do(func() {
					for range min(100, b.N-done) {
						r.tick()
					}
				})
			}
			b.StopTimer()
		})
	}
}
