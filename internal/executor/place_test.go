package executor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

var threeSteps = `<Sequence name="Round"><Script code="third := 'c'"/>` + steps("a b {third}") + `</Sequence>`

// interruptions are the ways in which a mission is stopped from outside, and goes on.
var interruptions = map[string]func(*rig){
	"a pause":  func(r *rig) { r.mustTrigger("pause"); r.run(time.Hour); r.mustTrigger("resume") },
	"a reload": func(r *rig) { r.mustTrigger("reload") },
	"a kill":   (*rig).crash,
	"a stop": func(r *rig) {
		stopped := false
		r.Stop("a signal", func(error) { stopped = true })
		require.True(r.t, r.loop.RunUntil(time.Minute, func() bool { return stopped }))
		r.crash()
	},
	"the lifecycle": func(r *rig) {
		require.True(r.t, r.transition("deactivate") && r.transition("cleanup") && r.transition("configure") && r.transition("activate"))
	},
	"all while paused": func(r *rig) {
		r.mustTrigger("pause")
		r.mustTrigger("reload")
		r.crash()
		r.crash()
		r.mustTrigger("resume")
	},
}

func TestAPlainSequenceGoesOnWithItsStep(t *testing.T) {
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t, threeSteps, settings{"state_file": "x", "until": "done"})
			w.begins("b")
			interrupt(w.rig)
			w.run(time.Minute)
			assert.Equal(t, "a b b c", w.history())
			assert.Equal(t, []error{nil}, w.finished)
			assert.Nil(t, w.disk.Data, "the next start begins anew")
		})
	}
}

func TestAServiceGuardIsAskedAgainWithoutLosingThePlace(t *testing.T) {
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t, `<ReactiveSequence><RosService service="free" type="std_srvs/srv/Trigger"/>`+threeSteps+`</ReactiveSequence>`, settings{"state_file": "x", "until": "done"})
			_, err := w.operator.Serve("free", "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) { reply(rosmsg.Message{"success": true}) })
			require.NoError(t, err)
			w.begins("b")
			interrupt(w.rig)
			w.run(time.Minute)
			assert.Equal(t, "a b b c", w.history())
		})
	}
}

func TestASleepGoesOnWithTheTimeThatItHadLeft(t *testing.T) {
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t, `<Sequence><Sleep msec="600000"/>`+step("a")+`</Sequence>`, settings{"state_file": "x", "until": "done"})
			w.run(5 * time.Minute)
			interrupt(w.rig)
			w.run(290 * time.Second)
			assert.Empty(t, w.history())
			w.run(22 * time.Second)
			assert.Equal(t, "a", w.history())
		})
	}
}

func TestAReloadSaysWhatStartsAfresh(t *testing.T) {
	w := newWorker(t, threeSteps, nil)
	w.begins("b")
	w.edit(`<Sequence name="Round">` + steps("x b c") + `</Sequence>`)
	_, answer := w.trigger("reload")
	assert.Regexp(t, `^reloaded; starts afresh: Round \(.*tree.xml:1\), since a step that it had finished has been edited; \{third\}, since what wrote it`, answer)
	assert.Contains(t, w.log.String(), "starts afresh: Round")
	w.begins("b")
	_, answer = w.trigger("reset")
	assert.Equal(t, "reloaded; starts afresh: Main", answer)
	w.begins("c")
	assert.Equal(t, "a b x b x b c", w.history())
}

const tiedToItsPlace = `<ReactiveSequence><NavigateToGoal goal="3;0;0" resend="if_moved"/><Sequence>%s</Sequence></ReactiveSequence>`

func TestAStepIsOnlyDoneAtThePlaceThatItIsTiedTo(t *testing.T) {
	driveAway := func(w *worker) {
		c := w.client("/navigate_to_pose", "nav2_msgs/action/NavigateToPose")
		c.send(rosmsg.Message{"pose": rosmsg.Message{"header": rosmsg.Message{"frame_id": "map"}}})
		w.await(c)
	}
	for name, c := range map[string]struct {
		leave func(*worker)
		want  string
	}{
		"a recharge":  {func(w *worker) { w.do("battery 0.1"); w.run(5 * time.Second); w.do("battery 0.95") }, "a b a b"},
		"an operator": {func(w *worker) { driveAway(w); w.mustTrigger("resume") }, "a b a b"},
		"a reload": {func(w *worker) {
			w.mustTrigger("pause")
			driveAway(w)
			w.mustTrigger("reload")
			w.mustTrigger("resume")
		}, "a b b"},
		"a pause":     {func(w *worker) { w.mustTrigger("pause"); driveAway(w); w.mustTrigger("resume") }, "a b b"},
		"a power cut": {func(w *worker) { w.kill(); driveAway(w); w.start() }, "a b b"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t, `<ReactiveFallback><CheckOperator/><Sequence><CheckBattery/><ReturnToBase base="0;0;0"/></Sequence>`+
				fmt.Sprintf(tiedToItsPlace, steps("a b"))+`</ReactiveFallback>`, settings{"state_file": "x"})
			w.begins("b")
			c.leave(w)
			require.Less(t, w.robot.Pose().X, 1.0)
			w.begins("b")
			assert.InDelta(t, 3, w.robot.Pose().X, 0.01)
			assert.Equal(t, c.want, w.history())
		})
	}
}

func TestTheMissionKnowsItsGoalAfterARestart(t *testing.T) {
	r := newRig(t, settings{"state_file": "x", "blackboard.goal": "1;0;0", "blackboard.base": "0;0;0"}, simrobot.Options{})
	r.advertise("bt_executor/goal", "geometry_msgs/msg/PoseStamped")(rosmsg.Message{"pose": rosmsg.Message{"position": rosmsg.Message{"x": 5.0}, "orientation": rosmsg.Message{"w": 1.0}}})
	r.drives(5)
	r.run(time.Second)
	r.crash()
	r.run(time.Minute)
	assert.InDelta(t, 5, r.robot.Pose().X, 0.01)

	before := r.robot.Counts()
	r.crash()
	r.run(time.Minute)
	assert.Equal(t, before, r.robot.Counts(), "a goal that was reached is not sent again")

	r.settings["blackboard.goal"] = "2;0;0"
	r.crash()
	r.drives(2)
}

func TestATiedStepMayMoveTheRobotItself(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(tiedToItsPlace, `<NavigateToGoal goal="4;0;0"/>`+step("a")), nil)
	w.begins("a")
	assert.Equal(t, simrobot.Counts{Accepted: 2, Succeeded: 2}, w.robot.Counts())
	w.mustTrigger("pause")
	w.mustTrigger("resume")
	w.drives(3)
	w.begins("a")
	assert.InDelta(t, 4, w.robot.Pose().X, 0.01, "the steps start over, since the way back has undone one")
	w.drives(3)
	assert.NotContains(t, w.log.String(), "warning")
}

func TestAReloadAloneMakesSureOfATiedPlace(t *testing.T) {
	w := newWorker(t, fmt.Sprintf(tiedToItsPlace, steps("a b")), nil)
	w.begins("b")
	w.mustTrigger("reload")
	w.begins("b")
	assert.Equal(t, 2, w.robot.Counts().Succeeded)
	assert.Equal(t, "a b b", w.history())
}

func TestAReloadTakesTheEditsOfAListThatLieAhead(t *testing.T) {
	for rows, want := range map[string]string{"a b d": "a b b d", "a d": "a b d", "a": "a b", "d b": "a b b c"} {
		list := filepath.Join(t.TempDir(), "list.csv")
		save := func(rows string) {
			require.NoError(t, os.WriteFile(list, []byte(strings.ReplaceAll("name "+rows+" ", " ", "\n")), 0o644))
		}
		save("a b c")
		w := newWorker(t, `<ForEach file="`+list+`" item="{row}">`+step("{row.name}")+`</ForEach>`, settings{"until": "done"})
		w.begins("b")
		save(rows)
		w.mustTrigger("reload")
		w.run(time.Minute)
		assert.Equal(t, want, w.history(), rows)
	}
}
