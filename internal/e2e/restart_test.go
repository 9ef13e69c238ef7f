//go:build cgo

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/rosmsg"
)

// Each step takes a few milliseconds, so the executor is nearly always writing its state file.
const countedSteps = `<ForEach items="a;b;c" item="{at}"><Repeat num_cycles="2"><Sequence>
  <Script code="n += 1; name := 's' .. n"/>
  <RosService service="step" type="nav2_msgs/srv/LoadMap" request.map_url="{name}" timeout="0" wait_for_server="0"/>
</Sequence></Repeat></ForEach>`

func TestKillsRepeatOnlyTheStepThatWasRunning(t *testing.T) {
	w := newWorld(t)
	w.write("tree.xml", countedSteps)
	var begun []string
	node, l := w.node("worker")
	var err error
	l.Do(func() {
		_, err = node.Serve("step", "nav2_msgs/srv/LoadMap", func(request rosmsg.Message, reply func(rosmsg.Message)) {
			begun = append(begun, request.Text("map_url"))
			l.After(time.Millisecond, func() { reply(rosmsg.Message{}) })
		})
	})
	require.NoError(t, err)
	steps := func() (list []string) {
		l.Do(func() { list = slices.Clip(begun) })
		return list
	}

	kills, random := sized(5, 1000), rand.New(rand.NewPCG(1, 2))
	for i := range kills {
		before := len(steps())
		p := w.executor("-p", "tree:=tree.xml", "-p", "state_file:=state/mission.json", "-p", "blackboard.n:=0", "-p", "record:=false")
		if i%10 != 3 { // the others are killed as they start
			until(t, "a whole step", func() bool { return len(steps()) > before+1 })
		}
		time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
		p.signal(syscall.SIGKILL)
		p.exitCode()
		require.NotContains(t, p.output(), "set aside")
	}

	last, repeats := 0, 0
	for _, name := range steps() {
		if name == fmt.Sprint("s", last) {
			repeats++
		} else {
			last++
		}
		require.Equal(t, fmt.Sprint("s", last), name)
	}
	t.Logf("%d kills in %d steps; %d steps were begun again", kills, last, repeats)
	assert.LessOrEqual(t, repeats, kills)
	assert.Greater(t, last, 1)
	entries, err := os.ReadDir(w.dir + "/state")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(entries), 3, "the file, its lock, and at most the last run's half-written one")
}

func TestAStateFileThatCannotBeKeptStopsTheStart(t *testing.T) {
	w := newWorld(t)
	w.write("tree.xml", `<Sleep msec="100000"/>`)
	w.executor("-p", "tree:=tree.xml", "-p", "state_file:=state.json").awaitOutput("the executor is running")
	for args, why := range map[string]string{
		"-p state_file:=state.json":          "another executor uses",
		"-p state_file:=.":                   "is a folder",
		"-p state_file:=tree.xml/state.json": "not a directory",
	} {
		p := w.executor(append(strings.Fields(args), "-r", "__ns:=/other")...)
		assert.Equal(t, 2, p.exitCode())
		assert.Contains(t, p.output(), why)
	}
}
