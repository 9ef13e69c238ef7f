//go:build cgo

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// guardedDrive is a tree that drives until the battery is low, or one of the conditions put before that holds.
const guardedDrive = `<ReactiveFallback>%s<CheckBattery topic="battery_status" max_age="0"/><NavigateToGoal goal="5000;0;0"/></ReactiveFallback>`

// settling outlasts discovery, and the readers that a topic has twice at the start.
const settling = 4 * time.Second

func (s *stopwatch) quietExecutor() *process {
	s.write("drive.xml", fmt.Sprintf(guardedDrive, ""))
	return s.executor("-p", "tree:=drive.xml")
}

// loadedExecutor also reads a scanner and a 1 kHz topic, and has its page open.
func (s *stopwatch) loadedExecutor() *process {
	s.stream(time.Second/40, "scan", "sensor_msgs/msg/LaserScan", ros.SensorData, rosmsg.Message{
		"angle_increment": 0.00314, "range_max": 30.0, "ranges": slices.Repeat([]float32{5}, 2000),
	})
	s.stream(time.Millisecond, "emergency_stop", "std_msgs/msg/Bool", ros.Reliable, rosmsg.Message{"data": false})
	s.write("drive.xml", fmt.Sprintf(guardedDrive, "<CheckEmergency/><CheckObstacle/>"))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	require.NoError(s.t, free.Close())
	executor := s.executor("-p", "tree:=drive.xml", "-p", fmt.Sprint("monitor_port:=", free.Addr().(*net.TCPAddr).Port))
	executor.awaitOutput("live page")
	page, err := http.Get(fmt.Sprintf("http://%v/story", free.Addr()))
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, page.StatusCode)
	s.t.Cleanup(func() { _ = page.Body.Close() })
	go func() { _, _ = io.Copy(io.Discard, page.Body) }()
	return executor
}

// transformingExecutor also reads a 10 Hz scanner whose place comes from TF, and a moving frame at a rate.
func (s *stopwatch) transformingExecutor(period time.Duration, conditions string) *process {
	floor := simrobot.Office()
	floor.Walls = nil
	s.stream(time.Second/10, "scan", "sensor_msgs/msg/LaserScan", ros.SensorData, floor.Scan(time.Now(), floor.Base))
	s.stream(time.Second, "tf_static", "tf2_msgs/msg/TFMessage", ros.Latched, floor.StaticFrames(time.Now()))
	s.streamAnew(period, "tf", "tf2_msgs/msg/TFMessage", ros.Reliable, func() rosmsg.Message { return simrobot.MovingFrames(time.Now(), floor.Base) })
	s.write("drive.xml", fmt.Sprintf(guardedDrive, conditions+"<CheckObstacle/>"))
	return s.executor("-p", "tree:=drive.xml")
}

// heavyExecutor has conditions on a path of 10,000 poses at 50 Hz and a 4 MB point cloud at 10 Hz, beside TF at 1 kHz.
func (s *stopwatch) heavyExecutor() *process {
	header := rosmsg.Message{"frame_id": "map"}
	poses := slices.Repeat([]rosmsg.Message{{"header": header}}, 10_000)
	s.beside("planner").stream(time.Second/50, "plan", "nav_msgs/msg/Path", ros.Reliable, rosmsg.Message{"header": header, "poses": poses})
	s.beside("camera").stream(time.Second/10, "points", "sensor_msgs/msg/PointCloud2", ros.SensorData, rosmsg.Message{"is_dense": true, "data": make([]byte, 4<<20)})
	return s.beside("base").transformingExecutor(time.Millisecond,
		`<RosCondition topic="plan" type="nav_msgs/msg/Path" expression="poses[9999].pose.position.x > 1"/>`+
			`<RosCondition topic="points" type="sensor_msgs/msg/PointCloud2" expression="!is_dense"/>`)
}

// crowdedExecutor shares the machine with a process that takes a whole core.
func (s *stopwatch) crowdedExecutor() *process {
	start(s.t, s.command("python3", "-c", "while True: pass"))
	return s.quietExecutor()
}

// spinningExecutor has a Python leaf that takes a whole core beside each goal, and is halted with it.
func (s *stopwatch) spinningExecutor() *process {
	s.write("spin.py", "from bt_leaves import halted, leaf\n@leaf\ndef Burn() -> None:\n    while not halted(): pass\n")
	s.write("drive.xml", strings.NewReplacer("<Nav", `<Parallel success_threshold="2"><Burn/><Nav`, "</Reactive", "</Parallel></Reactive").Replace(fmt.Sprintf(guardedDrive, "")))
	return s.executor("-p", "tree:=drive.xml", "-p", "nodes:=[spin.py]")
}

func (s *stopwatch) floor() *process {
	floor := filepath.Join(s.dir, "floor")
	out, err := exec.Command("go", "build", "-o", floor, "./testdata/floor").CombinedOutput()
	require.NoError(s.t, err, "%s", out)
	return start(s.t, s.command(floor))
}

// clientCase is a process that drives a stopwatch's server.
type clientCase struct {
	name           string
	feedbackPeriod time.Duration
	start          func(*stopwatch) *process
}

var (
	floorCase  = clientCase{"floor", time.Second / 10, (*stopwatch).floor}
	quietCase  = clientCase{"quiet", time.Second / 10, (*stopwatch).quietExecutor}
	loadedCase = clientCase{"loaded", time.Second / 100, (*stopwatch).loadedExecutor}
	slowTFCase = clientCase{"tf-10Hz", time.Second / 10, func(s *stopwatch) *process { return s.transformingExecutor(time.Second/10, "") }}
	fastTFCase = clientCase{"tf-1kHz", time.Second / 10, func(s *stopwatch) *process { return s.transformingExecutor(time.Millisecond, "") }}
	busyCase   = clientCase{"busy", time.Second / 10, (*stopwatch).crowdedExecutor}
	pythonCase = clientCase{"python", time.Second / 10, (*stopwatch).spinningExecutor}
	heavyCase  = clientCase{"heavy", time.Second / 10, (*stopwatch).heavyExecutor}
)

// settle starts the client, and returns it once it has sent and cancelled one goal.
func (c clientCase) settle(b *testing.B) (*stopwatch, *process) {
	s := soleWorld(b).stopwatch(c.feedbackPeriod)
	client := c.start(s)
	s.react()
	time.Sleep(settling)
	return s, client
}

// BenchmarkReaction times a low-battery message from its publisher until the server has the cancel.
func BenchmarkReaction(b *testing.B) {
	for _, c := range []clientCase{floorCase, quietCase, busyCase, pythonCase, loadedCase, slowTFCase, fastTFCase, heavyCase} {
		b.Run(c.name, func(b *testing.B) {
			s, client := c.settle(b)
			before := usageOf(b, client.cmd.Process.Pid)
			var took []time.Duration
			for b.Loop() {
				took = append(took, s.react())
			}
			reportSpread(b, took)
			b.ReportMetric(float64(before.RSSKiB)/1024, "MiB-before")
			b.ReportMetric(float64(usageOf(b, client.cmd.Process.Pid).RSSKiB)/1024, "MiB-after")
		})
	}
}

// BenchmarkDriving reports what the executor and its guardian use while a goal runs. An op is a second.
func BenchmarkDriving(b *testing.B) {
	for _, c := range []clientCase{quietCase, loadedCase, heavyCase} {
		b.Run(c.name, func(b *testing.B) {
			s, client := c.settle(b)
			s.drive()
			time.Sleep(time.Second)
			pids := map[string]int{"executor": client.cmd.Process.Pid, "guardian": client.onlyChild()}
			before := map[string]time.Duration{}
			for name, pid := range pids {
				before[name] = cpuTime(b, pid)
			}
			for b.Loop() {
				time.Sleep(time.Second)
			}
			require.Empty(b, s.cancels, "the goal did not run throughout")
			b.ReportMetric(0, "ns/op")
			for name, pid := range pids {
				b.ReportMetric(100*(cpuTime(b, pid)-before[name]).Seconds()/b.Elapsed().Seconds(), name+"-%core")
				b.ReportMetric(float64(usageOf(b, pid).RSSKiB)/1024, name+"-MiB")
				b.ReportMetric(float64(statusField(pid, "RssAnon"))/1024, name+"-own-MiB")
			}
		})
	}
}

// cpuTime reads a process's CPU clock, as clock_getcpuclockid(3) names it. /proc counts only in 10 ms steps.
func cpuTime(t testing.TB, pid int) time.Duration {
	var now unix.Timespec
	require.NoError(t, unix.ClockGettime(int32(^pid<<3|2), &now))
	return time.Duration(now.Nano())
}
