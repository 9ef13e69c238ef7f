package executor

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// counted is the mission in mid-drive, in a process that can be stalled. Its emergency topic is the test's.
type counted struct {
	*Executor
	loop    *loop.Virtual
	process *loop.Process
	robot   *simrobot.Robot
	stop    *ros.TopicWriter
	ticks   int
}

func newCounted(t *testing.T) *counted {
	c := &counted{loop: loop.NewVirtual()}
	c.process = loop.NewProcess(c.loop)
	bus := membus.New(c.loop)
	world, err := ros.NewNode(c.loop, bus.Dial, ros.Options{Identity: ros.Identity{Name: "sim"}})
	require.NoError(t, err)
	c.robot, err = simrobot.New(world, simrobot.Options{})
	require.NoError(t, err)
	c.stop, err = world.Advertise("stop", "std_msgs/msg/Bool", ros.QoS{Depth: 1000})
	require.NoError(t, err)

	tree := filepath.Join(t.TempDir(), "tree.xml")
	require.NoError(t, os.WriteFile(tree, []byte(`<ReactiveFallback>
		<CheckEmergency topic="stop"/><CheckObstacle/><CheckBattery/><NavigateToGoal goal="50;0;0"/></ReactiveFallback>`), 0o644))
	settings := Parameters()
	_, err = settings.Apply([]params.Override{{Name: "tree", Value: tree}, {Name: "tick_rate", Value: 0.1}})
	require.NoError(t, err)
	node, err := ros.NewNode(c.process, bus.Dial, ros.Options{Identity: ros.Identity{Name: "bt_executor"}})
	require.NoError(t, err)
	c.Executor, err = New(node, Options{Params: settings})
	require.NoError(t, err)
	c.ticker.tick = func() (time.Time, bool) {
		c.ticks++
		return c.tick()
	}
	c.Start(func(err error) { require.NoError(t, err) })
	c.loop.RunFor(time.Second)
	c.publish(t, false)
	c.loop.RunFor(time.Second)
	require.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, c.robot.Counts())
	c.ticker.tickNow() // so that no timer asks for one soon
	c.ticks = 0
	return c
}

func (c *counted) publish(t *testing.T, stop bool) {
	require.NoError(t, c.stop.Write(rosmsg.Message{"data": stop}))
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	c := newCounted(t)
	assert.Zero(t, testing.AllocsPerRun(10, c.ticker.tickNow))
	assert.Equal(t, 11, c.ticks)
}

func TestMessagesThatChangeNothingCauseNoTick(t *testing.T) {
	c := newCounted(t)
	for range 500 {
		c.publish(t, false)
		c.loop.RunFor(time.Millisecond)
	}
	assert.Zero(t, c.ticks)
}

// burst delivers messages that change the verdict each time, while the executor is busy.
func (c *counted) burst(t *testing.T, messages int) {
	c.process.Freeze()
	for i := range messages {
		c.publish(t, i%2 == 0)
	}
	c.loop.RunFor(10 * time.Millisecond)
	c.process.Thaw()
	c.loop.RunFor(0)
}

func TestABurstTakesNoMoreTicksThanOneMessage(t *testing.T) {
	one, c := newCounted(t), newCounted(t)
	one.burst(t, 1)
	c.burst(t, 999)
	assert.Positive(t, one.ticks)
	assert.Equal(t, one.ticks, c.ticks)
	c.loop.RunFor(time.Second / 2)
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, c.robot.Counts())
}

func TestAPulseInsideABurstStillCancels(t *testing.T) {
	c := newCounted(t)
	c.burst(t, 1000)
	c.loop.RunFor(time.Second / 2)
	assert.Equal(t, simrobot.Counts{Accepted: 2, Cancelled: 1, Running: 2}, c.robot.Counts())
}

func TestATreeThatOnlyWaitsIsNotPolled(t *testing.T) {
	c := newCounted(t)
	require.NoError(t, c.params.Put("tick_rate", 100.0))
	c.loop.RunFor(time.Second)
	c.ticks = 0
	c.loop.RunFor(10 * time.Second)
	assert.Less(t, c.ticks, 30, "only the scan's max_age asks for any")

	c.publish(t, true)
	c.loop.RunFor(time.Second / 4)
	assert.Equal(t, 1, c.robot.Counts().Cancelled)
}
