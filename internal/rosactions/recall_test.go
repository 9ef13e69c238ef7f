package rosactions_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

const (
	askLane = `<RosService service="lane" type="std_srvs/Trigger"/>`
	askDoor = `<RosService service="door" type="std_srvs/Trigger"/>`
	setOff  = `<NavigateToPose goal="6;0;0"/>`
)

// oracle is a service whose answer, and the time that it takes, the test sets.
type oracle struct {
	ros.Endpoint
	yes      bool
	takes    time.Duration
	requests []msg
}

func newOracle(r *leaftest.Rig, name, typeName string, yes bool) *oracle {
	o := &oracle{yes: yes}
	var err error
	o.Endpoint, err = r.Robot.Serve(name, typeName, func(request msg, reply func(msg)) {
		o.requests = append(o.requests, request)
		response := msg{"success": o.yes, "message": name}
		r.Loop.After(o.takes, func() { reply(response) })
	})
	require.NoError(r, err)
	return o
}

// guarded is a tree in which the lane's answer guards a drive.
type guarded struct {
	xml  string
	goOn bool // the answer that lets it drive
}

var guardedDrives = map[string]guarded{
	"ReactiveSequence": {`<ReactiveSequence>` + askLane + setOff + `</ReactiveSequence>`, true},
	"ReactiveFallback": {`<ReactiveFallback>` + askLane + setOff + `</ReactiveFallback>`, false},
	"a branch":         {`<ReactiveFallback><Sequence>` + askLane + `<Sleep msec="99000"/></Sequence>` + setOff + `</ReactiveFallback>`, false},
	"WhileDoElse":      {`<WhileDoElse>` + askLane + setOff + `<Sleep msec="99000"/></WhileDoElse>`, true},
	"its else":         {`<WhileDoElse>` + askLane + `<Sleep msec="99000"/>` + setOff + `</WhileDoElse>`, false},
	"Inverter":         {`<ReactiveSequence><Inverter>` + askLane + `</Inverter>` + setOff + `</ReactiveSequence>`, false},
	"two guards":       {`<ReactiveSequence>` + askLane + askDoor + setOff + `</ReactiveSequence>`, true},
	"checks":           {`<ReactiveSequence><Sequence>` + askLane + `<AlwaysSuccess/>` + askDoor + `</Sequence>` + setOff + `</ReactiveSequence>`, true},
	"parallel checks":  {`<ReactiveSequence><Parallel success_count="2">` + askLane + askDoor + `</Parallel>` + setOff + `</ReactiveSequence>`, true},
	"reactive checks":  {`<ReactiveSequence><ReactiveSequence>` + askDoor + askLane + `</ReactiveSequence>` + setOff + `</ReactiveSequence>`, true},
	"RateController":   {`<ReactiveSequence><RateController>` + askLane + `</RateController>` + setOff + `</ReactiveSequence>`, true},
	"a retry":          {`<ReactiveSequence><RetryUntilSuccessful num_attempts="2">` + askLane + `</RetryUntilSuccessful>` + setOff + `</ReactiveSequence>`, true},
	"nested":           {`<ReactiveFallback><ReactiveSequence>` + askLane + setOff + `</ReactiveSequence><Sleep msec="99000"/></ReactiveFallback>`, true},
	"a leaf in YAML":   {`<ReactiveSequence><LaneFree/>` + setOff + `</ReactiveSequence>`, true},
	"SubTree": {`<root BTCPP_format="4"><BehaviorTree ID="Main"><ReactiveSequence><SubTree ID="Free"/>` + setOff + `</ReactiveSequence></BehaviorTree>
		<BehaviorTree ID="Free">` + askLane + `</BehaviorTree></root>`, true},
}

// start has the robot driving, in a tree that is ticked only when it asks.
func (g guarded) start(t *testing.T, takes time.Duration) (*leaftest.Rig, *oracle, *leaftest.Server) {
	r := leaftest.New(t)
	r.Define(`nodes: {LaneFree: {extends: RosService, set: {service: lane, type: std_srvs/Trigger}}}`)
	lane, nav := newOracle(r, "lane", "std_srvs/Trigger", g.goOn), r.Navigator()
	lane.takes, newOracle(r, "door", "std_srvs/Trigger", true).takes = takes, 30*time.Millisecond
	r.Load(g.xml)
	r.Run(takes + time.Second)
	require.Len(t, nav.Goals, 1)
	require.NotContains(t, r.Logged.String(), "started again on every tick")
	return r, lane, nav
}

func forEachGuardedDrive(t *testing.T, test func(*testing.T, guarded)) {
	for name, g := range guardedDrives {
		t.Run(name, func(t *testing.T) { test(t, g) })
	}
}

func TestOnlyAnotherAnswerHaltsAGuardedDrive(t *testing.T) {
	forEachGuardedDrive(t, func(t *testing.T, g guarded) {
		r, lane, nav := g.start(t, 0)
		lane.requests = nil
		r.Run(5 * time.Second)
		assert.Equal(t, ros.GoalExecuting, nav.Last().State())
		assert.InDelta(t, 50, len(lane.requests), 1)
		lane.yes = !g.goOn
		r.Run(bt.AskGap + leaftest.Moment)
		assert.Equal(t, ros.GoalCanceled, nav.Last().State())
		r.Run(time.Minute)
		assert.Len(t, nav.Goals, 1)
	})
}

func TestASlowGuardDoesNotHaltTheDrive(t *testing.T) {
	r, _, nav := guardedDrives["checks"].start(t, 4*time.Second)
	r.Run(time.Minute)
	assert.Equal(t, ros.GoalExecuting, nav.Goals[0].State())
}

func TestNothingDrivesWithoutAnAnswer(t *testing.T) {
	forEachGuardedDrive(t, func(t *testing.T, g guarded) {
		for _, silence := range []struct {
			begin  func(*oracle)
			within time.Duration
		}{
			{func(o *oracle) { o.takes = time.Hour }, 2300 * time.Millisecond},
			{func(o *oracle) { require.NoError(t, o.Close()) }, 200 * time.Millisecond},
		} {
			r, lane, nav := g.start(t, 0)
			silence.begin(lane)
			r.Run(silence.within)
			assert.Equal(t, ros.GoalCanceled, nav.Last().State())
			r.Run(time.Minute)
			assert.Len(t, nav.Goals, 1)
		}
	})
}

func TestTheTreeSaysHowLongAnAnswerMayTake(t *testing.T) {
	for guard, limit := range map[string]time.Duration{
		`<RosService service="lane" type="std_srvs/Trigger" timeout="0.5"/>`: 500 * time.Millisecond,
		`<RosService service="lane" type="std_srvs/Trigger" timeout="5"/>`:   5 * time.Second,
		`<RosService service="lane" type="std_srvs/Trigger" timeout="0"/>`:   2 * time.Second,
		`<Timeout msec="500">` + askLane + `</Timeout>`:                      500 * time.Millisecond,
	} {
		r, lane, nav := guarded{`<ReactiveSequence>` + guard + setOff + `</ReactiveSequence>`, true}.start(t, 0)
		lane.takes = time.Hour
		r.Run(limit - leaftest.Moment)
		assert.Equal(t, ros.GoalExecuting, nav.Last().State(), guard)
		r.Run(3 * bt.AskGap)
		assert.Equal(t, ros.GoalCanceled, nav.Last().State(), guard)
	}
}

func TestAnOldAnswerStartsNoDrive(t *testing.T) {
	forEachGuardedDrive(t, func(t *testing.T, g guarded) {
		r, lane, nav := g.start(t, 300*time.Millisecond)
		r.Call("pause")
		lane.yes = !g.goOn
		r.Call("resume")
		r.Run(time.Minute)
		assert.Len(t, nav.Goals, 1, "after a pause")

		r, lane, nav = g.start(t, 300*time.Millisecond)
		lane.yes = !g.goOn
		nav.Finish(ros.GoalSucceeded, nil)
		r.Run(time.Minute)
		assert.Len(t, nav.Goals, 1, "on a new round")
	})
}

func TestAnAnswerDoesNotOutlastTheWorkThatItLedTo(t *testing.T) {
	r, lane, nav := guarded{`<ReactiveFallback><Sequence>` + askLane + setOff + `</Sequence><Sleep msec="99000"/></ReactiveFallback>`, true}.start(t, 0)
	lane.yes = false
	r.Run(5 * time.Second)
	assert.Len(t, lane.requests, 1, "a Sequence calls it once")
	nav.Finish(ros.GoalAborted, nil)
	r.Run(time.Minute)
	assert.Len(t, nav.Goals, 1)
}

func TestTheBranchThatANoLeadsToStartsOnce(t *testing.T) {
	home := `<NavigateToPose goal="0;0;0"/>`
	r, lane, nav := guarded{`<ReactiveFallback><ReactiveSequence>` + askDoor + askLane + setOff + `</ReactiveSequence>` + home + `</ReactiveFallback>`, true}.start(t, 0)
	for _, lane.yes = range []bool{false, true} {
		r.Run(5 * time.Second)
	}
	assert.Equal(t, []float64{6, 0, 6}, nav.Xs())
}

func TestAGuardIsAskedWithItsLatestRequest(t *testing.T) {
	r := leaftest.New(t)
	lane, nav := newOracle(r, "lane", "std_srvs/SetBool", true), r.Navigator()
	newOracle(r, "door", "std_srvs/Trigger", true)
	r.Set("wide", false)
	said := func(name, typeName, ports string) string {
		return fmt.Sprintf(`<RosService service=%q type=%q response.message="{said}" %s/><ScriptCondition code="said == '%s'"/>`, name, typeName, ports, name)
	}
	r.Load(`<ReactiveSequence>` + said("lane", "std_srvs/SetBool", `request.data="{wide}"`) + said("door", "std_srvs/Trigger", "") + setOff + `</ReactiveSequence>`)
	r.Run(time.Second)
	r.Set("wide", true)
	r.Run(bt.AskGap)
	assert.Equal(t, msg{"data": true}, lane.requests[len(lane.requests)-1])
	require.Len(t, nav.Goals, 1, "two guards may share a key")
	assert.Equal(t, ros.GoalExecuting, nav.Last().State())
}

func TestEachRoundOfALoopCallsItsService(t *testing.T) {
	r := leaftest.New(t)
	lane := newOracle(r, "lane", "std_srvs/Trigger", true)
	lane.takes = 10 * time.Millisecond
	r.Set("rounds", 0)
	r.Load(`<ReactiveSequence><Repeat num_cycles="3" _onSuccess="rounds += 3">` + askLane + `</Repeat><Sleep msec="99000"/></ReactiveSequence>`)
	for range 3 {
		r.Run(time.Second)
		assert.EqualValues(t, len(lane.requests), r.Get("rounds"))
		r.Tick()
	}
	assert.Contains(t, r.Logged.String(), "RosService is started again on every tick")
}

func TestNoDriveStartsWhileAnAnswerIsLate(t *testing.T) {
	r, lane, nav := guarded{`<ReactiveSequence>` + askLane + `<Sequence>` + setOff + setOff + `</Sequence></ReactiveSequence>`, true}.start(t, 0)
	lane.takes = time.Second
	r.Run(400 * time.Millisecond)
	nav.Finish(ros.GoalSucceeded, nil)
	lane.takes = 0
	r.Run(400 * time.Millisecond)
	assert.Len(t, nav.Goals, 1)
	r.Run(400 * time.Millisecond)
	assert.Len(t, nav.Goals, 2)
}
