package executor_test

import (
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"bt_executor/internal/executor"
	"bt_executor/internal/heap"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/rosout"
)

const zones = 4 // topics that the conditions read

// stations is work of so many leaves, of which a tick reaches one in eight before it comes to a goal.
func stations(leaves int) string {
	var xml strings.Builder
	for i := range leaves / 8 {
		fmt.Fprintf(&xml, `<Sequence name="station%[1]d">
			<RosCondition topic="zone%[2]d" type="std_msgs/Int32" expression="data == %[1]d"/>
			<Script code="station := %[1]d; visits := 0"/>
			<RosService service="door%[2]d" type="std_srvs/SetBool" request.data="true"/>
			<NavigateToGoal goal="%[1]d;2;0" resend="if_new"/>
			<ScriptCondition code="visits &lt; 3"/>
			<SetBlackboard output_key="last" value="%[1]d"/>
			<Sleep msec="100"/>
			<NavigateToGoal goal="{goal}"/>
		</Sequence>`, i, i%zones)
	}
	return `<Fallback>` + xml.String() + `<NavigateToGoal goal="{goal}"/></Fallback>`
}

// checklist is work of so many leaves, all of which its first tick reaches before it comes to a goal.
func checklist(leaves int) string {
	var xml strings.Builder
	for i := range leaves / 4 {
		fmt.Fprintf(&xml, `<Sequence>
			<RosCondition topic="zone%[2]d" type="std_msgs/Int32" expression="data != %[1]d"/>
			<Script code="step := %[1]d"/><ScriptCondition code="step &gt;= 0"/><SetBlackboard output_key="last" value="%[1]d"/>
		</Sequence>`, i, i%zones)
	}
	return `<Sequence>` + xml.String() + `<NavigateToGoal goal="{goal}"/></Sequence>`
}

func guarded(work, job string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><ReactiveFallback>
		<Sequence><CheckEmergency/><ExecuteEmergencyProtocol/></Sequence>` + work + `</ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Job">` + job + `</BehaviorTree></root>`
}

// BenchmarkEmergencyWhileBuilding presses the stop at random moments while trees of 10,000 leaves come and go.
// A delay lasts until the robot has a zero velocity and no goal. A stretch is the processor time of one callback of the loop.
func BenchmarkEmergencyWhileBuilding(b *testing.B) {
	const leaves, small = 10_000, `<Orders/><NavigateToGoal goal="{goal}"/>`
	for _, shape := range []struct{ name, work string }{{"stations", stations(leaves)}, {"checklist", checklist(leaves)}} {
		b.Run("unchanged/"+shape.name, func(b *testing.B) {
			s := newSite(b, guarded(shape.work, "<AlwaysSuccess/>"))
			s.measure(b, func() { time.Sleep(4 * settling) })
		})
		b.Run("reload/"+shape.name, func(b *testing.B) {
			s := newSite(b, guarded(shape.work, "<AlwaysSuccess/>"))
			s.measure(b, s.reload)
		})
		b.Run("order/"+shape.name, func(b *testing.B) {
			s := newSite(b, guarded(small, shape.work))
			s.measure(b, func() { s.order("Job", 4*settling) })
		})
	}
}

// The race detector is the judge of this one. A builder shares nothing with the loop, whatever happens there meanwhile.
func TestTreesAreBuiltBesideARunningOne(t *testing.T) {
	work := `<Sequence><ForceSuccess><Sequence><CheckObstacle/><ShouldBackAway/><CheckBattery/><CheckCharging/><CheckOperator/></Sequence></ForceSuccess>
		<ForceSuccess><RosSubscribe topic="zone0" type="std_msgs/Int32" message.data="{zone}"/></ForceSuccess>` + stations(32) + checklist(8) + `</Sequence>`
	s := newSite(t, guarded(work, work))
	var busy sync.WaitGroup
	for _, meddle := range []func(){
		s.reload,
		func() { s.order("Job", 0) },
		func() { s.press(3 * time.Millisecond) },
		func() {
			for x := range 10 {
				s.loop.Do(func() { s.executor.Supply("goal", fmt.Sprint(x, ";0;0")) })
				time.Sleep(time.Millisecond)
			}
		},
	} {
		busy.Go(func() {
			for range 5 {
				meddle()
			}
		})
	}
	busy.Wait()
	s.order("Main", 0)
}

// timedLoop notes its longest callback.
type timedLoop struct {
	*loop.Real
	longest time.Duration
}

func (l *timedLoop) Post(f func()) { l.Real.Post(l.timed(f)) }

func (l *timedLoop) Deliver(f func()) { l.Real.Deliver(l.timed(f)) }

func (l *timedLoop) Aside(work, done func()) { l.Real.Aside(work, l.timed(done)) }

func (l *timedLoop) After(d time.Duration, f func()) *loop.Timer { return l.Real.After(d, l.timed(f)) }

func (l *timedLoop) timed(f func()) func() {
	spent := func() time.Duration {
		var t unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // every Linux has that clock
		return time.Duration(t.Nano())
	}
	return func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		before := spent()
		f()
		l.longest = max(l.longest, spent()-before)
	}
}

// site is an executor and a robot, on a bus in memory and one real loop.
type site struct {
	b        testing.TB
	executor *executor.Executor
	loop     *timedLoop
	button   *ros.TopicWriter
	reloads  *ros.ServiceClient
	orders   *ros.ActionClient

	goals   int
	zeroed  bool
	stopped chan time.Time // nil unless a stop is awaited
}

func newSite(b testing.TB, xml string) *site {
	procs := runtime.GOMAXPROCS(0)
	loop.KeepAProcessor()
	b.Cleanup(func() { runtime.GOMAXPROCS(procs) })
	s := &site{b: b, loop: &timedLoop{Real: loop.NewReal()}}
	path, settings, bus := filepath.Join(b.TempDir(), "tree.xml"), executor.Parameters(), membus.New(s.loop)
	require.NoError(b, os.WriteFile(path, []byte(xml), 0o600))
	must(settings.Apply([]params.Override{{Name: "tree", Value: path}, {Name: "blackboard.goal", Value: "5;0;0"}, {Name: "input_timeout", Value: 0.2}}))
	logs := rosout.New(io.Discard, rosout.Options{})
	node := must(ros.NewNode(s.loop, bus.Dial, ros.Options{Identity: ros.Identity{Name: "bt_executor"}, Log: slog.New(logs)}))
	require.NoError(b, logs.Attach(node))
	s.addRobot(must(ros.NewNode(s.loop, bus.Dial, ros.Options{Identity: ros.Identity{Name: "robot"}})))
	e := must(executor.New(node, executor.Options{Params: settings, Recording: record.In(b.TempDir(), "/bt_executor"), AroundBuild: heap.Postpone}))

	s.executor = e
	started := make(chan error, 1)
	e.Start(func(err error) { started <- err })
	var running sync.WaitGroup
	running.Go(s.loop.Run)
	b.Cleanup(func() {
		s.loop.Stop()
		running.Wait()
		logs.Close(time.Second)
		require.NoError(b, e.Close())
	})
	require.NoError(b, <-started)
	return s
}

func (s *site) addRobot(robot *ros.Node) {
	changed := func() {
		if s.stopped != nil && s.zeroed && s.goals == 0 {
			s.stopped <- time.Now()
			s.stopped = nil
		}
	}
	must(robot.ServeAction("navigate_to_pose", "nav2_msgs/action/NavigateToPose", ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) { s.goals++; g.Accept() },
		Canceling: func(g *ros.ServerGoal) {
			s.goals--
			changed()
			g.Finish(ros.GoalCanceled, nil)
		},
	}))
	must(robot.Subscribe("cmd_vel", "geometry_msgs/msg/Twist", ros.Reliable, func(rosmsg.Message) { s.zeroed = true; changed() }))
	for i := range zones {
		zone := must(robot.Advertise(fmt.Sprint("zone", i), "std_msgs/msg/Int32", ros.Reliable))
		loop.Every(s.loop, time.Duration(100+i)*time.Millisecond, func() { _ = zone.Write(rosmsg.Message{"data": -1}) })
	}
	s.button = must(robot.Advertise("emergency_stop", "std_msgs/msg/Bool", ros.Latched))
	require.NoError(s.b, s.button.Write(rosmsg.Message{"data": false}))
	s.reloads = must(robot.Connect("bt_executor/reload", "std_srvs/srv/Trigger", nil))
	s.orders = must(robot.WatchAction("/bt_executor/execute_tree", ros.ActionEvents{Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {}}))
	require.NoError(s.b, s.orders.SetType(must(robot.Types.Action("bt_executor/action/ExecuteTree"))))
}

// settling is time for a tree's first tick and its story, and for the last tree to be closed.
const settling = 150 * time.Millisecond

func (s *site) reload() {
	answer := make(chan rosmsg.Message, 1)
	s.loop.Post(func() { s.reloads.Call(nil, func(m rosmsg.Message, _ error) { answer <- m }) })
	m := <-answer
	assert.True(s.b, m.Bool("success"), m)
}

// order sends one, and cancels it.
func (s *site) order(tree string, cancelAfter time.Duration) {
	id, ended := uuid.New(), make(chan ros.GoalState, 1)
	request := must(ros.EncodeGoal(s.orders.Type, id, rosmsg.Message{"tree": tree}))
	s.loop.Post(func() {
		s.orders.SendGoal(request, func(bool) {
			s.orders.GetResult(id, func(state ros.GoalState, _ rosmsg.Message) { ended <- state })
			s.loop.After(cancelAfter, func() { s.orders.Cancel(id, func(ros.CancelAnswer) {}) })
		})
	})
	assert.Equal(s.b, ros.GoalCanceled, <-ended)
}

func (s *site) measure(b *testing.B, change func()) {
	var delays []time.Duration
	var pressing sync.WaitGroup
	done := make(chan struct{})
	time.Sleep(4 * settling)
	s.loop.Do(func() { s.loop.longest = 0 })
	pressing.Go(func() {
		for random := rand.New(rand.NewPCG(1, 2)); ; {
			select {
			case <-done:
				return
			default:
				delays = append(delays, s.press(time.Millisecond+time.Duration(random.Int64N(int64(100*time.Millisecond)))))
			}
		}
	})
	for b.Loop() {
		change()
		time.Sleep(settling)
	}
	close(done)
	pressing.Wait()

	slices.Sort(delays)
	report := func(d time.Duration, unit string) { b.ReportMetric(d.Seconds()*1000, unit) }
	report(delays[len(delays)/2], "p50-ms")
	report(delays[len(delays)*99/100], "p99-ms")
	report(delays[len(delays)-1], "max-ms")
	s.loop.Do(func() { report(s.loop.longest, "stretch-ms") })
	b.ReportMetric(float64(len(delays)), "stops")
}

// press waits in the kernel, so that it has to find its way into Go's scheduler as a transport's thread does. That counts as delay.
func (s *site) press(after time.Duration) (delay time.Duration) {
	stopped, due := make(chan time.Time, 1), time.Now().Add(after)
	for time.Until(due) > 0 {
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(time.Until(due)))), nil) // a signal only cuts it short
	}
	s.loop.Post(func() { s.stopped, s.zeroed = stopped, false })
	_ = s.button.Write(rosmsg.Message{"data": true}) // the bus takes any
	delay = (<-stopped).Sub(due)
	_ = s.button.Write(rosmsg.Message{"data": false})
	for range 4 { // turns in which a tick sees that. Otherwise the next press would only prolong this stop
		s.loop.Do(func() {})
	}
	return delay
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
