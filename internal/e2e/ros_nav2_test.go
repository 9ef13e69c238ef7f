//go:build cgo && integration

package e2e

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

// far is an x that takes the robot 18 s to reach.
const far = 9.0

var farMission = []string{"-p", "blackboard.goal:=9;0;0", "-p", "blackboard.base:=-9;0;0"}

func TestROSNav2Mission(t *testing.T) {
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		h.manage("/lifecycle_manager_navigation", pauseNodes)
		args := []string{"-p", "blackboard.goal:=9;0;0", "-p", "blackboard.base:=0;0;3.14"}
		executor := h.executor(args...)
		executor.awaitOutput("rejected the goal")
		h.manage("/lifecycle_manager_navigation", resumeNodes)
		until(t, "a metre's drive", func() bool { return nav.base.now().X > 1 })

		nav.base.setObstacle(0.3)
		nav.awaitStill(time.Second)
		nav.base.setObstacle(0)
		nav.awaitDriving()

		nav.base.setCharge(0.1)
		executor.awaitOutput("ReturnToBase succeeded")
		nav.awaitStill(time.Second)
		home := nav.base.now()
		assert.Less(t, math.Hypot(home.X, home.Y), 0.5)

		nav.base.setCharge(0.9)
		nav.awaitDriving()
		executor.signal(syscall.SIGINT)
		assert.Zero(t, executor.exitCode())
		nav.awaitStill(time.Second)

		executor = h.executor(args...)
		nav.awaitDriving()
		executor.signal(syscall.SIGKILL)
		nav.awaitStill(time.Second)
		assert.Equal(t, map[string]int{"canceled": 4, "succeeded": 1}, nav.outcomes())
	})
}

func TestROSNav2sManagerKeepsABond(t *testing.T) {
	need(t, "nav2_lifecycle_manager")
	everyWay(t, func(t *testing.T, h *rosWorld) {
		robot := h.robot("/")
		executor := h.executor(append(mission, "-p", "autostart:=false", "-p", "bond:=true")...)
		manager := start(t, h.command(installed("nav2_lifecycle_manager")+"/lib/nav2_lifecycle_manager/lifecycle_manager",
			"--ros-args", "-r", "__node:=manager", "-p", "autostart:=true", "-p", "node_names:=[bt_executor]"))
		manager.awaitOutput("Server bt_executor connected with bond")
		robot.await(driving(1))
		h.manage("/manager", pauseNodes)
		robot.await(stopped(1))
		h.manage("/manager", resumeNodes)
		robot.await(driving(2))

		const broken = "Have not received a heartbeat from bt_executor"
		time.Sleep(6 * time.Second) // longer than the bond's timeout
		require.NotContains(t, manager.output(), broken)
		executor.signal(syscall.SIGKILL)
		manager.awaitOutput(broken)
		robot.await(stopped(2))
		manager.signal(syscall.SIGKILL) // it would wait for the dead node
	})
}

func TestROSNav2Switches(t *testing.T) {
	switches := sized(10, 100)
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		random := rand.New(rand.NewPCG(1, 1))
		h.write("switch.xml", `<ReactiveFallback><ReactiveSequence><CheckBattery/><ReturnToBase/></ReactiveSequence><NavigateToGoal/></ReactiveFallback>`)
		executor := h.executor(append(farMission, "-p", "tree:=switch.xml")...)
		for i := range switches + 1 {
			nav.base.setCharge([]float64{0.9, 0.1}[i%2])
			nav.awaitPlanTo([]float64{far, -far}[i%2])
			nav.awaitDriving()
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		executor.signal(syscall.SIGINT)
		assert.Zero(t, executor.exitCode())
		nav.awaitStill(time.Second)
		t.Logf("%d switches: %v", switches, nav.outcomes())
		assert.Equal(t, map[string]int{"canceled": switches + 1}, nav.outcomes())
	})
}

// A navigator that gives up waiting for the controller's accept aborts, and leaves that goal running.
func TestROSNav2AbortsAndDrivesOn(t *testing.T) {
	withNav2(t, longTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		h.write("impatient.xml", `<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
  <ComputePathToPose goal="{goal}" path="{path}"/>
  <ForceSuccess><FollowPath path="{path}" server_timeout="0"/></ForceSuccess>
  <Wait wait_duration="2"/>
  <AlwaysFailure/>
</Sequence></BehaviorTree></root>`)
		h.write("go.xml", `<NavigateToGoal goal="9;0;0" behavior_tree="impatient.xml" retry_delay="3600"/>`)
		executor := h.executor("-p", "tree:=go.xml")
		nav.awaitDriving()
		executor.awaitOutput("aborted the goal")
		nav.awaitStill(time.Second)
		assert.Contains(t, executor.output(), "left it running")
	})
}

// Cancelled just as it calls the controller, Nav2's navigator can leave that goal running.
func TestROSNav2EarlyCancels(t *testing.T) {
	cancels := sized(20, 1200)
	withNav2(t, stockTimeout, func(t *testing.T, h *rosWorld, nav *nav2) {
		h.write("go.xml", `<ReactiveFallback><CheckEmergency/><NavigateToGoal/></ReactiveFallback>`) // the mission's stop would hide a leak
		executor := h.executor(append(farMission, "-p", "tree:=go.xml", "--log-level", "debug")...)
		// An ordinary goal shows that Nav2 is working. With its stock timeout, one can stall in the planner.
		drives := func() bool {
			nav.base.setEmergency(false)
			time.Sleep(2 * time.Second)
			moved := nav.base.now().moving()
			nav.base.setEmergency(true)
			nav.awaitStill(time.Second)
			return moved
		}
		until(t, "a drive before the cancels", drives)

		said, leaks, swept := executor.follow(), 0, 0
		var gaps []time.Duration
		for i := range cancels {
			began, read := time.Now(), len(executor.output())
			nav.base.setEmergency(false)
			sent := said.timeOf("sent to " + navigation)
			time.Sleep(time.Until(sent.Add(time.Duration(12+i%20)*time.Millisecond - wayThere)))
			nav.base.setEmergency(true)
			gaps = append(gaps, millis(said.timeOf("asked to cancel").Sub(sent)))
			until(t, "the navigation to end", func() bool {
				return slices.ContainsFunc(nav.list(navigation), func(g ros.GoalStatus) bool { return g.Stamp > began.UnixNano() && g.State.Over() })
			})
			nav.awaitStill(200 * time.Millisecond)
			if nav.leaked(began) {
				leaks++
			}
			if sweep.MatchString(executor.output()[read:]) {
				swept++
			}
			said = executor.follow()
		}
		until(t, "a drive after them", drives)
		slices.Sort(gaps)
		t.Logf("%d cancels, %v to %v after the send (5th to 95th percentile); Nav2 left follow_path running in %d, and the executor swept %d; in all %v",
			cancels, gaps[cancels/20], gaps[cancels*19/20], leaks, swept, nav.outcomes())
		assert.Zero(t, nav.outcomes()["overlapping"])
	})
}

// wayThere is about how long a message takes to halt the tree.
const wayThere = 500 * time.Microsecond

var (
	sweep   = regexp.MustCompile(`adopted goal .* on /follow_path`)
	logTime = regexp.MustCompile(`\[(\d+)\.(\d{9})\]`)
)

// timeOf waits for a text, and returns the time on its line of the log.
func (f *follower) timeOf(text string) time.Time {
	f.next(text)
	before := f.from.output()[:f.read]
	stamp := logTime.FindStringSubmatch(before[strings.LastIndexByte(before, '\n')+1:])
	require.NotNil(f.from.t, stamp)
	nanoseconds, err := strconv.ParseInt(stamp[1]+stamp[2], 10, 64)
	require.NoError(f.from.t, err)
	return time.Unix(0, nanoseconds)
}
