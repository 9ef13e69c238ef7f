//go:build cgo && integration

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const (
	navigation = "/navigate_to_pose"
	control    = "/follow_path"
)

// nav2 is what can be seen of Nav2 from outside: its servers' goals, its plans, and the base that it drives.
type nav2 struct {
	t    testing.TB
	base *base

	// These belong to the base's loop.
	servers  map[string]*ros.ActionClient
	goals    map[string][]ros.GoalStatus // each server's latest list
	stopped  map[ros.GoalID]int64        // when a navigation was first listed as over, or another goal as over or being cancelled
	overlaps int                         // lists that showed two navigations at once
	planned  float64                     // the x at which the latest plan ends
}

func (h *rosWorld) observeNav2(floor simrobot.Floor) *nav2 {
	n := &nav2{t: h.t, base: h.base(floor), servers: map[string]*ros.ActionClient{}, goals: map[string][]ros.GoalStatus{}, stopped: map[ros.GoalID]int64{}}
	n.base.localize()
	for _, action := range []string{navigation, control, "/spin", "/backup"} {
		var err error
		n.base.loop.Do(func() {
			n.servers[action], err = n.base.node.WatchAction(action, ros.ActionEvents{Link: func() {}, Status: func(list []ros.GoalStatus) {
				n.goals[action] = list
				for _, g := range list {
					if n.stopped[g.ID] == 0 && (g.State.Over() || g.State == ros.GoalCanceling && action != navigation) {
						n.stopped[g.ID] = g.Listed
					}
				}
				if action == navigation && len(only(list, ros.GoalState.Active)) > 1 {
					n.overlaps++
				}
			}})
		})
		require.NoError(h.t, err)
	}
	n.base.subscribe("plan", "nav_msgs/msg/Path", ros.Reliable, func(m rosmsg.Message) {
		if poses := m.List("poses"); len(poses) > 0 {
			n.planned = poses[len(poses)-1].Float("pose.position.x")
		}
	})
	return n
}

// How many milliseconds the navigator waits for its own servers to answer. At the stock figure a busy
// machine makes it abort navigations by itself, so the tests that count outcomes give it longer.
const stockTimeout, longTimeout = "20", "1000"

// bringUp launches until as many lifecycle managers have finished. Nav2's bringup
// hangs for good if it loses a reply, which says nothing about the executor.
func (h *rosWorld) bringUp(managers int, args ...string) *process {
	for range 3 {
		launch := h.launch(args...)
		for deadline := time.Now().Add(2 * patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			if strings.Count(launch.output(), "Managed nodes are active") >= managers {
				return launch
			}
		}
		said := regexp.MustCompile(`.*(lifecycle_manager_|failed to send).*`).FindAllString(launch.output(), -1)
		h.t.Logf("Nav2 did not become active: %q", said[max(0, len(said)-3):])
		launch.endLaunch()
	}
	require.FailNow(h.t, "Nav2 never became active")
	return nil
}

// withNav2 runs body beside an active Nav2.
func withNav2(t *testing.T, serverTimeout string, body func(*testing.T, *rosWorld, *nav2)) {
	need(t, "nav2_bringup", "nav2_regulated_pure_pursuit_controller")
	parameters, err := os.ReadFile("testdata/nav2.yaml")
	require.NoError(t, err)
	everyWay(t, func(t *testing.T, h *rosWorld) {
		h.write("nav2.yaml", strings.Replace(string(parameters), "SERVER_TIMEOUT", serverTimeout, 1))
		n := h.observeNav2(simrobot.Open())
		h.bringUp(1, "nav2_bringup", "navigation_launch.py", "params_file:=nav2.yaml")
		body(t, h, n)
	})
}

// Two of a lifecycle manager's commands.
const pauseNodes, resumeNodes = 1, 2

func (h *rosWorld) manage(manager string, command int) {
	require.Contains(h.t, h.ros2("service", "call", manager+"/manage_nodes", "nav2_msgs/srv/ManageLifecycleNodes", fmt.Sprintf("{command: %d}", command)), "success=True")
}

func only(list []ros.GoalStatus, keep func(ros.GoalState) bool) (kept []ros.GoalStatus) {
	for _, goal := range list {
		if keep(goal.State) {
			kept = append(kept, goal)
		}
	}
	return kept
}

func (n *nav2) list(action string) (list []ros.GoalStatus) {
	n.base.loop.Do(func() { list = n.goals[action] })
	return list
}

func (n *nav2) active(action string) []ros.GoalStatus {
	return only(n.list(action), ros.GoalState.Active)
}

func (n *nav2) idle() (idle bool) {
	n.base.loop.Do(func() {
		idle = !n.base.state.moving()
		for _, list := range n.goals {
			idle = idle && len(only(list, ros.GoalState.Active)) == 0
		}
	})
	return idle
}

func (n *nav2) awaitDriving() {
	n.t.Helper()
	until(n.t, "the robot to drive", func() bool {
		return len(n.active(navigation)) == 1 && len(n.active(control)) > 0 && n.base.now().moving()
	})
}

// awaitStill waits until no server has had a goal, nor the base a velocity, for a while. It allows
// less time than the robot needs to reach a far goal, so a leaked one cannot pass by arriving.
func (n *nav2) awaitStill(while time.Duration) {
	n.t.Helper()
	began := time.Now()
	for since := began; time.Since(since) < while; time.Sleep(2 * time.Millisecond) {
		if !n.idle() {
			since = time.Now()
			require.Less(n.t, since.Sub(began), 8*time.Second, "the robot did not stop: %+v, navigating %v, following %v",
				n.base.now(), n.active(navigation), n.active(control))
		}
	}
}

func (n *nav2) awaitPlanTo(x float64) {
	n.t.Helper()
	until(n.t, fmt.Sprint("a plan to x = ", x), func() (found bool) {
		n.base.loop.Do(func() { found = n.planned > x-0.3 && n.planned < x+0.3 })
		return found
	})
}

// leaked reports whether a follow_path goal ran on uncancelled after the navigation that began since then had ended.
func (n *nav2) leaked(since time.Time) (leaked bool) {
	const margin = 60 * time.Millisecond // the executor itself leaves such a goal alone for 100 ms
	n.base.loop.Do(func() {
		lastStop := func(action string) (at int64) {
			for _, g := range n.goals[action] {
				if g.Stamp > since.UnixNano() {
					at = max(at, n.stopped[g.ID])
				}
			}
			return at
		}
		leaked = time.Duration(lastStop(control)-lastStop(navigation)) > margin
	})
	return leaked
}

// outcomes counts the navigations by their state.
func (n *nav2) outcomes() map[string]int {
	counts := map[string]int{}
	n.base.loop.Do(func() {
		for _, goal := range n.goals[navigation] {
			counts[goal.State.String()]++
		}
		if n.overlaps > 0 {
			counts["overlapping"] = n.overlaps
		}
	})
	return counts
}
