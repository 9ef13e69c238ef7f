package executor_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// button is a further publisher of the emergency stop, beside the robot's own, in a process of its own.
type button struct {
	r       *rig
	name    string
	node    *ros.Node
	process *loop.Process
	writer  *ros.TopicWriter
	pressed bool
}

// button repeats itself each period, or with 0 speaks only when it is set.
func (r *rig) button(name string, period time.Duration) *button {
	b := &button{r: r, name: name, process: loop.NewProcess(r.loop)}
	b.node = r.node(b.process, name)
	var err error
	b.writer, err = b.node.Advertise("emergency_stop", "std_msgs/Bool", ros.Reliable)
	require.NoError(r.t, err)
	if period > 0 {
		loop.Every(b.process, period, b.say)
	}
	r.run(100 * time.Millisecond)
	return b
}

func (b *button) say() { require.NoError(b.r.t, b.writer.Write(rosmsg.Message{"data": b.pressed})) }

func (b *button) set(pressed bool) *button {
	b.pressed = pressed
	b.say()
	b.r.run(100 * time.Millisecond)
	return b
}

func (b *button) exit() {
	b.process.Kill()
	require.NoError(b.r.t, b.node.Close())
	b.r.run(time.Second)
}

func (b *button) kill() {
	b.process.Kill()
	b.r.bus.Conn("/" + b.name).Kill()
}

// once is `ros2 topic pub --once`.
func (r *rig) once(pressed bool) { r.button("once", 0).set(pressed).exit() }

const (
	heartbeat = 100 * time.Millisecond
	// pastLease is when DDS has dropped a killed process.
	pastLease = 22 * time.Second
)

func TestOneOfTwoButtonsHoldsTheRobot(t *testing.T) {
	for _, period := range []time.Duration{0, heartbeat} {
		r := newRig(t, mission, simrobot.Options{})
		a, b := r.button("a", period), r.button("b", heartbeat)
		a.set(true)
		r.staysStill(10 * time.Second)
		b.set(true).set(false)
		r.once(false)
		r.staysStill(10 * time.Second)
		a.set(false)
		r.drives(50)
		assert.Equal(t, 2, r.robot.Counts().Accepted)
	}
}

func TestAPressWhosePublisherHasGoneIsReleasedOnlyByALaterOne(t *testing.T) {
	for name, leave := range map[string]func(*button){"exit": (*button).exit, "kill": (*button).kill} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mission, simrobot.Options{})
			a := r.button("a", 0).set(true)
			r.button("bystander", heartbeat)
			r.run(time.Second)
			leave(a)
			r.staysStill(time.Minute)
			assert.Contains(t, r.status.Text("tree_reason"), "its publisher has gone; to release it, publish false on /emergency_stop")
			r.once(false)
			r.drives(50)
			r.run(time.Minute)
			assert.Equal(t, 2, r.robot.Counts().Accepted, "the one that released it left with a goodbye")
		})
	}
}

func TestADeadDriverStopsTheRobotUntilOneIsHeardAgain(t *testing.T) {
	for name, c := range map[string]struct {
		period, within time.Duration
		end            func(*button)
	}{
		"killed while repeating":  {heartbeat, time.Second, (*button).kill},
		"exits while repeating":   {heartbeat, 0, (*button).exit},
		"hangs while repeating":   {time.Second, 4 * time.Second, func(b *button) { b.process.Freeze() }},
		"killed between messages": {0, pastLease, (*button).kill},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mission, simrobot.Options{})
			r.button("bystander", heartbeat)
			driver := r.button("driver", c.period).set(false)
			r.run(6 * time.Second)
			c.end(driver)
			r.run(c.within)
			r.staysStill(time.Minute)
			assert.Contains(t, r.status.Text("last_stop"), "has died or fallen silent")
			r.crash()
			r.staysStill(10 * time.Second)
			r.button("successor", c.period).set(false)
			r.drives(50)
		})
	}
}

func TestTheSameDriverMayComeBack(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	driver := r.button("driver", heartbeat)
	r.run(2 * time.Second)
	driver.process.Freeze()
	r.run(time.Second)
	r.staysStill(5 * time.Second)
	driver.process.Thaw()
	r.drives(50)
}

func TestADriverMayRepeatOnlyItsPress(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	b := r.button("driver", 0)
	for range 30 {
		b.set(true)
	}
	b.set(false)
	r.run(time.Minute)
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestWhatIsNoDeadDriver(t *testing.T) {
	for name, play := range map[string]func(*rig){
		"a goodbye after a long life": func(r *rig) {
			b := r.button("panel", 0).set(false)
			r.run(10 * time.Second)
			b.exit()
		},
		"a burst": func(r *rig) { r.button("driver", 0).set(false).set(false).set(false).set(false).set(false) },
		"three tries of ros2 topic pub": func(r *rig) {
			b := r.button("pub", time.Second)
			r.run(3 * time.Second)
			b.exit()
		},
		"a person who clicks": func(r *rig) {
			b := r.button("panel", 0)
			for _, gap := range []time.Duration{1, 3, 2, 6, 1} {
				b.set(false)
				r.run(gap * time.Second)
			}
		},
		"a driver that is started again at once": func(r *rig) {
			r.button("driver", 0).set(false).kill()
			r.run(time.Second)
			r.button("successor", 0).set(false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mission, simrobot.Options{})
			play(r)
			r.run(time.Minute)
			assert.Equal(t, simrobot.Counts{Accepted: 1, Running: 2}, r.robot.Counts())
		})
	}
}

func TestADriverThatIsKilledWhilePressedHandsOverToItsSuccessor(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.button("driver", 0).set(true).kill()
	r.run(time.Second)
	successor := r.button("successor", 0).set(true)
	r.staysStill(time.Minute)
	successor.set(false)
	r.drives(50)
}

func TestAPressOutlivesEverything(t *testing.T) {
	for name, happen := range map[string]func(*rig){
		"a reload": func(r *rig) { r.mustTrigger("reload") },
		"cleanup and configure": func(r *rig) {
			for _, label := range []string{"deactivate", "cleanup", "configure", "activate"} {
				require.True(t, r.transition(label))
				r.run(5 * time.Second)
			}
		},
		"a crash":     (*rig).crash,
		"two crashes": func(r *rig) { r.crash(); r.run(time.Minute); r.crash() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mission, simrobot.Options{})
			r.button("bystander", heartbeat)
			r.once(true)
			happen(r)
			r.staysStill(time.Minute)
			r.once(false)
			r.drives(50)
			assert.Empty(t, r.holds.Stops)
		})
	}
}

func TestAfterARestartAButtonThatIsStillThereKeepsItsPress(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	a := r.button("a", 0).set(true)
	r.run(time.Second)
	r.crash()
	r.once(false)
	r.staysStill(time.Minute)
	a.set(false)
	r.drives(50)
}

func TestAPressIsHeardBeforeAndBetweenOrders(t *testing.T) {
	r := newRig(t, settings{"run_main_tree": false, "tree": treeFile(t, `<root BTCPP_format="4">
		<BehaviorTree ID="Go"><ReactiveFallback><CheckEmergency/><NavigateToGoal goal="{to}"/></ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Other"><AlwaysSuccess/></BehaviorTree></root>`)}, simrobot.Options{})
	for _, x := range []float64{1, 2} {
		r.once(true)
		c := r.execute("Go", fmt.Sprint(x, ";0;0"))
		r.staysStill(10 * time.Second)
		assert.Contains(t, c.heldBy(), "CheckEmergency succeeded")
		r.once(false)
		r.await(c)
		assert.Equal(t, ros.GoalSucceeded, c.state)
		assert.InDelta(t, x, r.robot.Pose().X, 0.01)
	}
}

func TestTheStopCancelsEveryonesGoalsWhateverTheExecutorIsDoing(t *testing.T) {
	for name, prepare := range map[string]func(*rig){
		"driving": func(*rig) {},
		"paused":  func(r *rig) { r.mustTrigger("pause") },
		"idle":    func(r *rig) { r.execute("", "").cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mission, simrobot.Options{})
			prepare(r)
			rviz := r.rviz()
			rviz.send(20)
			r.drives(20)
			r.robot.SetEmergency(true)
			r.staysStill(time.Second)
			assert.Equal(t, ros.GoalCanceled, rviz.state)

			at := r.robot.Pose()
			rviz.send(20)
			r.staysStill(time.Second)
			assert.Equal(t, ros.GoalCanceled, rviz.state)
			assert.Equal(t, at, r.robot.Pose())

			r.do("emergency off")
			rviz.send(20)
			r.run(10 * time.Second)
			assert.Equal(t, 20.0, r.drivingTo())
		})
	}
}

func TestTheStopGetsPastANavigatorThatRefusesCancels(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{Faults: simrobot.Faults{RefuseCancels: true}})
	r.robot.SetEmergency(true)
	r.staysStill(time.Second)
}

func TestScansThatQueuedUpDuringAStallAreOld(t *testing.T) {
	r := newRig(t, settings{"blackboard.base": "0;0;0"}, simrobot.Options{})
	r.process.Freeze()
	r.run(time.Second)
	r.do("scan off")
	r.run(3 * time.Second)
	r.process.Thaw()
	require.NoError(t, r.params.Put("blackboard.goal", "50;0;0"))
	r.staysStill(time.Second)
	assert.Zero(t, r.robot.Counts().Accepted)
	r.do("scan on")
	assert.Equal(t, 50.0, r.drivingTo())
}

func TestAPauseOutlivesACrash(t *testing.T) {
	r := newRig(t, mission, simrobot.Options{})
	r.mustTrigger("pause")
	r.crash()
	r.staysStill(time.Minute)
	assert.Equal(t, "paused", r.state())
	r.mustTrigger("resume")
	r.drives(50)
	assert.Zero(t, r.holds)
}
