//go:build cgo

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const heartbeat = 100 * time.Millisecond

// underWay is the shipped mission with its robot driving.
func underWay(t *testing.T, args ...string) (*world, *robot, *process, *operator) {
	w := newWorld(t)
	robot, executor := w.robot("/"), w.executor(append(args, mission...)...)
	robot.await(driving(1))
	return w, robot, executor, w.operator()
}

func TestTwoButtonsAndOneThatFallsSilent(t *testing.T) {
	_, robot, executor, operator := underWay(t)
	a, b := operator.button(heartbeat), operator.button(heartbeat)
	a.set(true)
	robot.stays(stopped(1))
	a.set(false)
	robot.await(driving(2))

	operator.loop.Do(b.stop)
	robot.stays(stopped(2))
	executor.awaitOutput("has died or fallen silent")
	b.set(false)
	robot.await(driving(3))
}

// The driver is a second simulated robot, which says false once.
func TestADriverThatVanishesStopsTheRobotButOneThatSaysGoodbyeDoesNot(t *testing.T) {
	w, robot, executor, _ := underWay(t)
	driver := func() *process {
		p := w.run("sim", "--ros-args", "-r", "__ns:=/driver", "-r", "emergency_stop:=/emergency_stop")
		p.awaitOutput("the robot is ready")
		time.Sleep(3 * time.Second)
		return p
	}
	polite, killed := driver(), driver()
	polite.signal(syscall.SIGINT)
	polite.exitCode()
	robot.stays(driving(1))
	killed.signal(syscall.SIGKILL)
	robot.stays(stopped(1))
	executor.awaitOutput("has died or fallen silent")
	driver()
	robot.await(driving(2))
}

func TestAPressAndAPauseOutliveTransitionsAndTheProcess(t *testing.T) {
	w, robot, executor, operator := underWay(t)
	operator.once(true)
	operator.transitions("deactivate", "cleanup", "configure", "activate")
	robot.stays(stopped(1))

	restart := func(says string) {
		executor.signal(syscall.SIGKILL)
		executor.exitCode()
		executor = w.executor(mission...)
		executor.awaitOutput(says)
	}
	restart("the emergency stop is set")
	time.Sleep(3 * time.Second) // for which a publisher of the earlier run is waited for
	robot.stays(stopped(1))
	operator.once(false)
	robot.await(driving(2))

	operator.trigger("pause")
	restart("the executor is paused")
	robot.stays(stopped(2))
	operator.trigger("resume")
	robot.await(driving(3))
}

func TestTheStopCancelsAGoalFromRViz(t *testing.T) {
	w := newWorld(t)
	robot, executor, rviz := w.robot("/"), w.executor(), w.operator().rviz()
	rviz.sendTo(100)
	executor.awaitOutput("someone else sent a goal")
	robot.do("emergency on")
	rviz.ends(ros.GoalCanceled)
	rviz.sendTo(100)
	rviz.ends(ros.GoalCanceled)
	robot.stays(stopped(2))
}

func TestTheStopReachesABaseThatTakesTwistStampedOrSaysThatNobodyHeard(t *testing.T) {
	w := newWorld(t)
	executor, operator := w.executor(), w.operator()
	operator.button(0).set(true)
	executor.awaitOutput("the base may not have heard the emergency stop: nothing subscribes to /cmd_vel")
	heard := 0
	operator.do(func() error {
		_, err := operator.node.Subscribe("cmd_vel", "geometry_msgs/msg/TwistStamped", ros.Reliable, func(rosmsg.Message) { heard++ })
		return err
	})
	operator.until("zeros", func() bool { return heard > 2 })
}

func TestScansThatQueuedUpDuringAStallSendNoGoal(t *testing.T) {
	_, robot, executor, _ := underWay(t)
	executor.signal(syscall.SIGSTOP)
	time.Sleep(time.Second)
	robot.do("scan off")
	robot.await(stopped(1)) // by the guardian
	time.Sleep(2 * time.Second)
	executor.signal(syscall.SIGCONT)
	robot.stays(stopped(1))
	robot.do("scan on")
	robot.await(driving(2))
	assert.False(t, strings.Contains(executor.output(), "left to them"), "the guardian is no operator")
}

func TestPeopleOutrankTheMission(t *testing.T) {
	_, robot, executor, operator := underWay(t)
	rviz := operator.rviz()
	rviz.cancelAll()
	robot.stays(stopped(1))
	executor.awaitOutput("so the robot is left to them until a new goal or ~/resume")
	operator.trigger("resume")
	robot.await(driving(2))

	rviz.sendTo(-100)
	robot.stays(simrobot.Counts{Accepted: 3, Cancelled: 1, Aborted: 1, Running: 2, Overlaps: 1})
}
