//go:build cgo && integration

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

var scale = flag.Float64("scale", 1, "multiplies the counts of BenchmarkROSNavigator")

func scaled(n int) int { return int(math.Ceil(float64(n) * *scale)) }

// BenchmarkROSNavigator puts Nav2's navigator and ours through the same trials. Run it with -benchtime 1x.
// BT_NAVIGATOR is the command of Nav2's, if the installed one is not optimised.
func BenchmarkROSNavigator(b *testing.B) {
	require.NotEmpty(b, installed("nav2_bt_navigator"), "Nav2 is not installed")
	commands := map[string][]string{
		"nav2":      strings.Fields(cmp.Or(os.Getenv("BT_NAVIGATOR"), nav2Program("nav2_bt_navigator", "bt_navigator"))),
		"ours":      {rclgoBuild(b), "navigator"},
		"unguarded": {rclgoBuild(b), "navigator", "--ros-args", "-p", "guardian:=false"},
	}
	both := []string{"nav2", "ours"}
	trials := []struct {
		name     string
		run      func(*trial)
		timeout  string // the stock one only where it is on trial: elsewhere a late reply would spoil the figures
		subjects []string
	}{
		{"Driving", (*trial).driving, longTimeout, append(both, "unguarded")},
		{"Reaction", (*trial).reaction, longTimeout, both},
		{"EarlyCancels", (*trial).earlyCancels, stockTimeout, both},
		{"Busy", (*trial).busy, stockTimeout, both},
		{"Kill", (*trial).kill, longTimeout, both},
	}
	for _, middleware := range middlewares {
		for _, c := range trials {
			for _, subject := range c.subjects {
				b.Run(middleware+"/"+c.name+"/"+subject, func(b *testing.B) {
					c.run(newTrial(b, middleware, c.timeout, commands[subject]))
					b.ReportMetric(0, "ns/op")
				})
			}
		}
	}
}

// trial is a navigator with its default tree, before Nav2's own servers on an open floor.
type trial struct {
	*nav2
	b       *testing.B
	h       *rosWorld
	client  *plainClient
	command []string
	ahead   float64 // how many metres away each goal is: few, so that planning takes little of the time

	navigator, manager *process
	behind             []*process // the servers and their manager
}

func nav2Program(pkg, name string) string { return installed(pkg) + "/lib/" + pkg + "/" + name }

func newTrial(b *testing.B, middleware, serverTimeout string, command []string) *trial {
	h := &rosWorld{world: soleWorld(b)}
	h.env = []string{"RMW_IMPLEMENTATION=rmw_" + middleware + "_cpp", "CYCLONEDDS_URI=" + manyParticipants, "ROS_LOG_DIR=" + h.dir}
	parameters, err := os.ReadFile("testdata/nav2.yaml")
	require.NoError(b, err)
	h.write("nav2.yaml", strings.Replace(string(parameters), "SERVER_TIMEOUT", serverTimeout, 1))
	t := &trial{nav2: h.observeNav2(simrobot.Open()), b: b, h: h, client: h.plainClient(navigation, "NavigateToPose"), command: command, ahead: 3}
	t.startNavigator()
	return t
}

// activate starts lifecycle nodes, and then their manager.
func (t *trial) activate(names string, commands ...[]string) (started []*process, ok bool) {
	manager := []string{nav2Program("nav2_lifecycle_manager", "lifecycle_manager"), "--ros-args",
		"-r", "__node:=manager_of_" + strings.Split(names, ",")[0], "-p", "autostart:=true", "-p", "node_names:=[" + names + "]"}
	for _, command := range append(commands, manager) {
		p := start(t.b, t.h.command(command[0], slices.Concat(command[1:], []string{"--ros-args", "--params-file", "nav2.yaml"})...))
		t.b.Cleanup(p.kill) // Nav2's nodes can hang as they exit
		started = append(started, p)
	}
	said := started[len(commands)].output
	for deadline := time.Now().Add(patience / 2); time.Now().Before(deadline) && !strings.Contains(said(), "Aborting bringup"); {
		if time.Sleep(50 * time.Millisecond); strings.Contains(said(), "Managed nodes are active") {
			return started, true
		}
	}
	return started, false
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	p.exitCode()
}

// startNavigator gives the navigator a manager of its own, so that its death does not reset the servers. A first drive warms it up.
func (t *trial) startNavigator() {
	for tries := 1; !t.tryToStart(); tries++ {
		require.Less(t.b, tries, 4, "Nav2 never became active")
		t.b.Log("Nav2 did not become active, and is started again")
	}
	time.Sleep(time.Second)
	id, _ := t.sendAhead()
	time.Sleep(500 * time.Millisecond)
	t.stop(id)
}

// tryToStart ends everything if it fails, as bringUp does: Nav2's nodes can lose a reply, or never find each other.
func (t *trial) tryToStart() bool {
	ok := true
	if t.behind == nil {
		t.behind, ok = t.activate("controller_server, planner_server, behavior_server",
			[]string{nav2Program("nav2_controller", "controller_server")},
			[]string{nav2Program("nav2_planner", "planner_server")},
			[]string{nav2Program("nav2_behaviors", "behavior_server")})
	}
	var front []*process
	if ok {
		front, ok = t.activate("bt_navigator", t.command)
		t.navigator, t.manager = front[0], front[1]
	}
	if !ok {
		for _, p := range append(front, t.behind...) {
			p.kill()
		}
		t.behind = nil
	}
	return ok
}

func (t *trial) sendAhead() (ros.GoalID, time.Time) {
	t.base.loop.Do(func() { t.base.commands = nil })
	return t.client.send(toPose(simrobot.Pose{X: t.base.now().X + t.ahead}))
}

// drive returns once the controller has commanded a velocity, with how long after the goal that was.
func (t *trial) drive() (id ros.GoalID, took time.Duration) {
	id, sent := t.sendAhead()
	until(t.b, "the robot to drive", func() bool {
		t.base.loop.Do(func() {
			if len(t.base.commands) > 0 {
				took = t.base.commands[0].at.Sub(sent)
			}
		})
		return took != 0
	})
	return id, took
}

func (t *trial) stop(id ros.GoalID) (leaked bool) {
	t.client.cancel(id)
	return t.finish(id)
}

// finish waits for a goal's end, and reports whether a server was then left driving the robot. Only once
// that is certain does it clear up, so that the next goal starts from the same state.
func (t *trial) finish(id ros.GoalID) (leaked bool) {
	const quiet, grace = 80 * time.Millisecond, time.Second
	t.client.result(id)
	over := time.Now()
	for since := over; time.Since(since) < quiet; time.Sleep(2 * time.Millisecond) {
		if !t.idle() {
			since = time.Now()
			if since.Sub(over) > grace {
				leaked = t.sweep() || leaked
			}
			require.Less(t.b, since.Sub(over), patience, "the robot did not stop")
		}
	}
	if t.base.now().X > 2 { // a goal must be on the map
		t.base.loop.Do(func() { t.base.state.Pose = simrobot.Pose{} })
		time.Sleep(settle)
	}
	return leaked
}

// sweep cancels the goals that no one has, and reports whether there were any.
func (t *trial) sweep() (found bool) {
	t.base.loop.Do(func() {
		for action, server := range t.servers {
			for _, goal := range only(t.goals[action], func(s ros.GoalState) bool { return s == ros.GoalExecuting }) {
				found = true
				server.Cancel(goal.ID, func(ros.CancelAnswer) {})
			}
		}
	})
	time.Sleep(settle)
	return found
}

func (t *trial) count(name string, n int) { t.b.ReportMetric(float64(n), name) }

func (t *trial) spread(name string, took []time.Duration) {
	slices.Sort(took)
	t.b.ReportMetric(took[len(took)/2].Seconds()*1e3, name+"-p50-ms")
	t.b.ReportMetric(took[len(took)*9/10].Seconds()*1e3, name+"-p90-ms")
	t.b.ReportMetric(took[len(took)-1].Seconds()*1e3, name+"-max-ms")
}

// driving reports what the navigator and its guardian use together during 12 s of a drive.
func (t *trial) driving() {
	t.ahead = far
	id, _ := t.drive()
	time.Sleep(time.Second)
	pids := append([]int{t.navigator.cmd.Process.Pid}, t.navigator.children()...)
	sum := func(of func(pid int) float64) (total float64) {
		for _, pid := range pids {
			total += of(pid)
		}
		return total
	}
	seconds := func(pid int) float64 { return cpuTime(t.b, pid).Seconds() }
	before, began := sum(seconds), time.Now()
	time.Sleep(12 * time.Second)
	t.b.ReportMetric(100*(sum(seconds)-before)/time.Since(began).Seconds(), "%core")
	for name, field := range map[string]string{"RSS": "Rss", "PSS": "Pss", "own": "Anonymous"} {
		t.b.ReportMetric(sum(func(pid int) float64 { return t.mebibytes(pid, field) }), name+"-MiB")
	}
	require.Equal(t.b, id, t.active(navigation)[0].ID, "the goal did not run throughout")
	require.Greater(t.b, t.base.now().X, 5.0, "the robot did not drive throughout")
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pids[0]))
	require.NoError(t.b, err)
	t.b.Log(slices.Compact(regexp.MustCompile(`/\S*/lib(rcl|bt_navigator_core)\.so`).FindAllString(string(maps), -1)))
}

func (t *trial) mebibytes(pid int, field string) (n float64) {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	require.NoError(t.b, err)
	_, rest, _ := strings.Cut(string(rollup), "\n"+field+":")
	_, err = fmt.Sscan(rest, &n)
	require.NoError(t.b, err)
	return n / 1024
}

// reaction times a goal until the first velocity, and a cancel until the controller lists its goal as being cancelled.
func (t *trial) reaction() {
	var starts, cancels []time.Duration
	for range scaled(100) {
		id, took := t.drive()
		time.Sleep(100*time.Millisecond + rand.N(50*time.Millisecond))
		followed := t.active(control)
		sent := t.client.cancel(id)
		starts = append(starts, took)
		// A late reply can have put the tree in a recovery, with no one goal to time.
		if leaked := t.finish(id); !leaked && len(followed) == 1 {
			t.base.loop.Do(func() { cancels = append(cancels, time.Unix(0, t.stopped[followed[0].ID]).Sub(sent)) })
		}
		pause()
	}
	t.count("goals", len(starts))
	t.count("cancels", len(cancels))
	t.spread("start", starts)
	t.spread("cancel", cancels)
}

// earlyCancels cancels each goal 0 to 30 ms after it was sent, or when it is accepted if that is later.
// Only a goal that got as far as the controller could have leaked.
func (t *trial) earlyCancels() {
	goals, leaked, before := scaled(1200), 0, len(t.list(control))
	for i := range goals {
		id, sent := t.sendAhead()
		time.Sleep(time.Until(sent.Add(30 * time.Millisecond * time.Duration(i*37%goals) / time.Duration(goals))))
		if t.stop(id) {
			leaked++
		}
	}
	t.count("goals", goals)
	t.count("reached-controller", len(t.list(control))-before)
	t.count("leaked", leaked)
}

// busy has eight processes spin for each core, and cancels each goal after it has replanned once.
func (t *trial) busy() {
	for range 8 * runtime.NumCPU() {
		start(t.b, t.h.command("sh", "-c", "while :; do :; done"))
	}
	goals, aborted, recovered, leaked := scaled(30), 0, 0, 0
	for range goals {
		id, _ := t.sendAhead()
		time.Sleep(1300 * time.Millisecond)
		if t.stop(id) {
			leaked++
		}
		if t.client.result(id).state == ros.GoalAborted {
			aborted++
		}
		if t.client.latestFeedback(id).Int("number_of_recoveries") > 0 {
			recovered++
		}
	}
	t.count("goals", goals)
	t.count("aborted", aborted)
	t.count("in-recovery", recovered)
	t.count("leaked", leaked)
}

// kill times SIGKILL until the base has a zero velocity. It gives up after 2 s, before the broken bond would be noticed.
func (t *trial) kill() {
	kills := scaled(6)
	var stops []time.Duration
	for i := range kills {
		if i > 0 {
			t.startNavigator()
		}
		t.drive()
		time.Sleep(500*time.Millisecond + rand.N(time.Second))
		require.True(t.b, t.base.now().moving())
		killed := time.Now()
		t.navigator.signal(syscall.SIGKILL)
		time.Sleep(2 * time.Second)
		t.base.loop.Do(func() {
			if last := t.base.commands[len(t.base.commands)-1]; !t.base.state.moving() {
				stops = append(stops, last.at.Sub(killed))
			}
		})
		t.manager.kill()
		t.base.loop.Do(func() { t.goals[navigation] = nil }) // its last list
		t.sweep()
		t.awaitStill(settle)
	}
	t.count("kills", kills)
	t.count("drove-on", kills-len(stops))
	if len(stops) > 0 {
		t.spread("stop", stops)
	}
}
