package executor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

const farDrive = `<NavigateToGoal goal="50;0;0"/>`

func turn(tool string, on bool) string {
	return fmt.Sprintf(`<RosService service=%q type="std_srvs/SetBool" request.data="%t"/>`, tool, on)
}

func tryThen(work, cleanUp string) string {
	return `<TryCatch catch_on_halt="true">` + work + `<Sequence>` + cleanUp + `</Sequence></TryCatch>`
}

var (
	toolsOff = turn("brush", false) + turn("pump", false)
	spray    = tryThen(turn("pump", true)+farDrive, toolsOff)
)

// sprayer is a robot with tools, whose switches take time.
type sprayer struct {
	*rig
	takes    map[string]time.Duration
	switched []string
}

// newSprayer runs work under an emergency stop. Its file has the trees Spray and Nothing for orders.
func newSprayer(t *testing.T, work string, more settings) *sprayer {
	s := settings{"autostart": false, "blackboard.n": int64(0), "tree": treeFile(t, `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><ReactiveFallback><Sequence><CheckEmergency/><ExecuteEmergencyProtocol/></Sequence>`+work+`</ReactiveFallback></BehaviorTree>
		<BehaviorTree ID="Spray">`+spray+`</BehaviorTree><BehaviorTree ID="Nothing"><AlwaysSuccess/></BehaviorTree></root>`)}
	for name, value := range more {
		s[name] = value
	}
	r := &sprayer{rig: newRig(t, s, simrobot.Options{}), takes: map[string]time.Duration{"brush": 300 * time.Millisecond}}
	for _, tool := range []string{"pump", "brush", "lamp"} {
		_, err := r.operator.Serve(tool, "std_srvs/srv/SetBool", func(request rosmsg.Message, reply func(rosmsg.Message)) {
			r.loop.After(r.takes[tool], func() {
				r.switched = append(r.switched, tool+map[bool]string{true: "+", false: "-"}[request.Bool("data")])
				reply(rosmsg.Message{"success": true})
			})
		})
		require.NoError(t, err)
	}
	require.True(t, r.transition("configure") && r.transition("activate"))
	r.run(time.Second)
	return r
}

func (r *sprayer) history() string { return strings.Join(r.switched, " ") }

// hasSwitched requires all the switchings so far, after a time in which there is room for more.
func (r *sprayer) hasSwitched(want string) {
	r.t.Helper()
	r.run(3 * time.Second)
	require.Equal(r.t, want, r.history())
}

func (r *sprayer) stop() (err error) {
	stopped := false
	r.Stop("SIGINT", func(unsettled error) { stopped, err = true, unsettled })
	require.True(r.t, r.loop.RunUntil(time.Minute, func() bool { return stopped }))
	return err
}

func TestTheToolsGoOffHoweverTheTreeHaltsTheDrive(t *testing.T) {
	const rest = `<Sleep msec="99000"/>`
	for name, work := range map[string]string{
		"a higher branch": `<ReactiveSequence><ScriptCondition code="n == 0"/>` + spray + `</ReactiveSequence>` + rest,
		"Timeout":         `<Fallback><Timeout msec="2000">` + spray + `</Timeout>` + rest + `</Fallback>`,
		"Parallel":        `<Sequence><Parallel success_count="1">` + spray + `<Sleep msec="2000"/></Parallel>` + rest + `</Sequence>`,
		"_while":          `<Sequence><SubTree ID="Spray" _while="n == 0"/>` + rest + `</Sequence>`,
		"an error":        `<ReactiveSequence><Script code="x := n == 0 ? 0 : missing"/>` + spray + `</ReactiveSequence>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newSprayer(t, work, nil)
			r.Supply("n", 1)
			r.hasSwitched("pump+ brush- pump-")
			assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
			assert.Regexp(t, `(?s)the clean-up of TryCatch \(\S+tree.xml:\d\) goes on to its end, after a halt: .*the clean-up of .* has ended`, r.log.String())
		})
	}
}

func TestTheToolsAreOffWhenAStopIsAnswered(t *testing.T) {
	for name, stop := range map[string]func(*sprayer){
		"pause":      func(r *sprayer) { r.mustTrigger("pause") },
		"deactivate": func(r *sprayer) { r.transition("deactivate") },
		"a signal":   func(r *sprayer) { require.NoError(t, r.stop()) },
		"an order":   func(r *sprayer) { r.await(r.execute("Nothing", "")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newSprayer(t, spray, settings{"tick_rate": 0.1})
			began := r.loop.Now()
			stop(r)
			assert.Equal(t, "pump+ brush- pump-", r.history())
			assert.Less(t, r.loop.Now().Sub(began), 3*time.Second)
			r.staysStill(time.Second)
		})
	}
}

func TestACleanUpDoesNotDelayTheCancel(t *testing.T) {
	r := newSprayer(t, spray, nil)
	r.takes["brush"] = 2 * time.Second
	r.do("emergency on")
	assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
	assert.Contains(t, r.statusText(), "waiting for /brush to answer")
	r.hasSwitched("pump+ brush- pump-")
}

func TestThePumpGoesOnAgainOnlyAfterItHasGoneOff(t *testing.T) {
	for name, restart := range map[string]func(*sprayer){
		"a short emergency": func(r *sprayer) {
			r.robot.SetEmergency(true)
			r.run(10 * time.Millisecond)
			r.robot.SetEmergency(false)
		},
		"a reload": func(r *sprayer) { r.mustTrigger("reload") },
		"two reloads": func(r *sprayer) {
			r.mustTrigger("reload")
			r.mustTrigger("reload")
			assert.Equal(t, "starting", r.state())
		},
		"an order": func(r *sprayer) { r.execute("Spray", "") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newSprayer(t, spray, nil)
			restart(r)
			r.hasSwitched("pump+ brush- pump- pump+")
			r.drives(50)
		})
	}
}

func TestAnOrderEndsAfterItsCleanUp(t *testing.T) {
	r := newSprayer(t, spray, settings{"run_main_tree": false})
	r.takes["brush"] = 6 * time.Second
	first := r.execute("Spray", "")
	r.mustTrigger("reload")
	second := r.execute("Spray", "")
	r.await(first)
	r.hasSwitched("pump+ brush- pump- pump+")

	r.switched = nil
	third := r.execute("Spray", "")
	assert.Contains(t, r.statusText(), "waiting for /brush to answer")
	r.await(second)
	r.hasSwitched("brush- pump- pump+")

	r.switched = nil
	third.cancel()
	assert.Equal(t, ros.GoalCanceled, third.state)
	assert.Equal(t, "brush- pump-", r.history())
}

func TestAShutdownAnswersTheOrderThatItEnds(t *testing.T) {
	r := newSprayer(t, spray, settings{"run_main_tree": false})
	c := r.execute("Spray", "")
	require.NoError(t, r.stop())
	assert.Equal(t, "pump+ brush- pump-", r.history())
	r.process.Kill()
	r.await(c)
	assert.Equal(t, "SIGINT", c.reason)
}

func TestTheRunIsOverOnlyAfterItsCleanUp(t *testing.T) {
	r := newSprayer(t, `<Timeout msec="2000">`+spray+`</Timeout>`, settings{"until": "done"})
	r.takes["brush"] = 6 * time.Second
	require.True(t, r.loop.RunUntil(time.Minute, func() bool { return len(r.finished) > 0 }))
	assert.Equal(t, "pump+ brush- pump-", r.history())
}

func TestStopTimeoutBoundsACleanUp(t *testing.T) {
	r := newSprayer(t, tryThen(spray, turn("lamp", false)), nil)
	r.takes["brush"] = time.Hour
	_, said := r.trigger("pause")
	assert.Equal(t, "paused, but a clean-up is still running", said)
	began := r.loop.Now()
	require.NoError(t, r.stop())
	assert.Equal(t, 4*time.Second, r.loop.Now().Sub(began))
	assert.Contains(t, r.log.String(), "was cut short: the node was shut down, and stop_timeout has passed")
	r.hasSwitched("pump+ lamp-")
}

func TestACallThatHangsFailsItsCleanUp(t *testing.T) {
	r := newSprayer(t, tryThen(spray, turn("lamp", false)), nil)
	r.takes["brush"] = time.Hour
	r.do("emergency on")
	r.run(10 * time.Second)
	r.hasSwitched("pump+ lamp-")
	assert.Regexp(t, `level=ERROR msg="the clean-up of TryCatch \S+ failed: RosService failed \(the service /brush did not answer in 10s\)`, r.log.String())
}

func TestAHigherBranchHasTheLastWordOnAService(t *testing.T) {
	higher := `<Sequence><ScriptCondition code="n == 1"/>` + turn("lamp", true) + turn("pump", true) + `<Sleep msec="99000"/></Sequence>`
	r := newSprayer(t, higher+spray, nil)
	r.Supply("n", 1)
	r.hasSwitched("pump+ lamp+ brush- pump- pump+")

	r = newSprayer(t, strings.Replace(higher, turn("lamp", true), "", 1)+spray, nil)
	r.Supply("n", 1)
	r.hasSwitched("pump+ brush- pump- pump+")
}

func TestAHaltedCleanUpDoesNotMoveTheRobot(t *testing.T) {
	const (
		backUp   = `<BackUp backup_dist="5" time_allowance="99"/>`
		velocity = `<RosPublish topic="wheels" type="geometry_msgs/Twist" discovery_time="0" message.linear.x=%q/>`
	)
	for _, work := range []string{farDrive, `<AlwaysFailure/>`} {
		r := newSprayer(t, tryThen(work, backUp+fmt.Sprintf(velocity+velocity, "0.2", "0")+toolsOff), nil)
		var speeds []float64
		_, err := r.operator.Subscribe("wheels", "geometry_msgs/msg/Twist", ros.Reliable, func(m rosmsg.Message) { speeds = append(speeds, m.Float("linear.x")) })
		require.NoError(t, err)
		r.run(time.Second)
		require.Positive(t, r.robot.Counts().Running, work)
		r.mustTrigger("pause")
		r.hasSwitched("brush- pump-")
		assert.Equal(t, simrobot.Counts{Accepted: 1, Cancelled: 1}, r.robot.Counts())
		assert.Equal(t, []float64{0}, speeds)
		assert.Contains(t, r.log.String(), "TryCatch skips BackUp")
	}
}

func TestAServiceGuardsAnOrderToo(t *testing.T) {
	const trees = `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><ReactiveSequence><RosService service="lane" type="std_srvs/Trigger"/>` + farDrive + `</ReactiveSequence></BehaviorTree>
		<BehaviorTree ID="Go"><NavigateToGoal goal="{to}"/></BehaviorTree></root>`
	r, free := newRig(t, settings{"tree": treeFile(t, trees), "run_main_tree": false}, simrobot.Options{}), true
	_, err := r.operator.Serve("lane", "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) { reply(rosmsg.Message{"success": free}) })
	require.NoError(t, err)
	r.execute("Go", "40;0;0")
	r.drives(40)
	assert.Equal(t, 1, r.robot.Counts().Accepted)
	free = false
	r.staysStill(5 * time.Second)
}

func TestAnOrderKeepsATreeThatWasReplacedBeforeItWasEverTicked(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(takesOrders, tryThen(`<Sleep msec="99000"/>`, `<Sleep msec="5000"/>`)), nil)
	w.mustTrigger("reload")
	a, b := w.order("a", true, 0), w.order("b", false, 1)
	w.mustTrigger("reload")
	assert.Equal(t, []string{"done", "done"}, []string{b.outcome(), a.outcome()})
}
