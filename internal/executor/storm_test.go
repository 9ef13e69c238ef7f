package executor_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

type stormOrder struct {
	who, tree, outcome, reason string
	id                         ros.GoalID
	cancelled, accepted        bool
	life                       int
	steps                      []string
}

func stormFile(main string, edit int) string {
	job := `<Slow/><Script code="a := who .. ':1'; b := who .. ':2'; c := who .. ':3'; z := who .. ':z'"/>`
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree>
<BehaviorTree ID="Job"><SequenceWithMemory>` + job + steps("{a} {b}") + `<NavigateToGoal goal="0.2;0;0"/><NavigateToGoal goal="0;0;0"/>` + steps("{c}") + `</SequenceWithMemory></BehaviorTree>
<BehaviorTree ID="Clean"><SequenceWithMemory>` + job + steps("{a}") + `<TryCatch catch_on_halt="true">` + steps("{b}") + `<Sequence>` + steps("{z}") + `<Sleep msec="300"/></Sequence></TryCatch>` + steps("{c}") + `</SequenceWithMemory></BehaviorTree>
<BehaviorTree ID="Bad"><Sequence><Slow/><Sleep msec="100"/><Script code="x := who / 2"/></Sequence></BehaviorTree>
<BehaviorTree ID="Other"><Sleep msec="` + fmt.Sprint(edit+1) + `"/></BehaviorTree></root>`
}

var storms = flag.Uint64("storms", 12, "how many seeds TestAStormOfCommands plays")

// TestAStormOfCommands fires orders, commands and kills at random moments. Every order must end truthfully, and leave nothing behind.
func TestAStormOfCommands(t *testing.T) {
	t.Parallel()
	for seed := range *storms {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { storm(t, seed) })
	}
}

func storm(t *testing.T, seed uint64) {
	rnd := rand.New(rand.NewPCG(seed, 1))
	work := `<SequenceWithMemory>` + steps("m:1") + `<TryCatch catch_on_halt="true">` + steps("m:2") + `<Sequence>` + steps("m:z") + `<Sleep msec="300"/></Sequence></TryCatch></SequenceWithMemory>`
	main := []string{fmt.Sprintf(takesOrders, work), `<ReactiveFallback><CheckEmergency/>` + work + `</ReactiveFallback>`, work}[seed%3]
	path := treeFile(t, stormFile(main, 0))
	s := settings{"tree": path, "input_timeout": 0.0}
	keeps := seed/3%2 == 0
	if keeps {
		s["state_file"] = "x"
	}
	r := newRig(t, s, simrobot.Options{})
	start := r.loop.Now()
	var trace, wrong []string
	note := func(f string, a ...any) {
		trace = append(trace, fmt.Sprintf("%v ", r.loop.Now().Sub(start))+fmt.Sprintf(f, a...))
	}
	bad := func(f string, a ...any) { note("WRONG "+f, a...); wrong = append(wrong, trace[len(trace)-1]) }
	var all []*stormOrder
	held, resumes, life, busy := false, 0, 0, false
	_, err := r.operator.Serve("step", "nav2_msgs/srv/LoadMap", func(q rosmsg.Message, reply func(rosmsg.Message)) {
		note("step %s", q.Text("map_url"))
		who, n, _ := strings.Cut(q.Text("map_url"), ":")
		if held {
			bad("a step while paused")
		}
		if i := slices.IndexFunc(all, func(o *stormOrder) bool { return o.who == who }); i >= 0 {
			o := all[i]
			if o.outcome != "" {
				bad("%s takes a step after it ended as %s", who, o.outcome)
			}
			if n != "z" {
				if len(o.steps) > 0 && n < o.steps[len(o.steps)-1] {
					bad("%s went back: %v %s", who, o.steps, n)
				}
				o.steps = append(o.steps, n)
			}
		}
		r.loop.After(200*time.Millisecond, func() { reply(rosmsg.Message{}) })
	})
	require.NoError(t, err)
	c := r.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	ask := func(o *stormOrder) {
		c.client.GetResult(o.id, func(state ros.GoalState, m rosmsg.Message) {
			if o.outcome != "" {
				return
			}
			if o.outcome, o.reason = m.Text("outcome"), m.Text("reason"); !state.Over() {
				o.outcome = "lost"
			}
			note("%s ends %s: %s", o.who, o.outcome, o.reason)
			switch done := slices.Equal(slices.Compact(slices.Clone(o.steps)), []string{"1", "2", "3"}); {
			case o.outcome == "done" && !done, o.outcome == "refused" && o.steps != nil, o.outcome == "cancelled" && !o.cancelled,
				o.outcome == "lost" && (o.life == life || keeps && o.accepted),
				o.outcome == "failed" && o.tree != "Bad" && !strings.Contains(o.reason, "deactivated") && !strings.Contains(o.reason, "SIGTERM") && !strings.Contains(o.reason, "did not answer"): // slowLoop shortens a timer after a Slow leaf
				bad("%s is %s (%s) after %v", o.who, o.outcome, o.reason, o.steps)
			}
		})
	}
	pending := 0
	call := func(name, typ string, q rosmsg.Message, then func(rosmsg.Message)) {
		note("%s %v", name, q)
		client, err := r.operator.Connect("bt_executor/"+name, typ, nil)
		require.NoError(t, err)
		require.True(t, r.loop.RunUntil(time.Second, client.Ready))
		pending++
		at := life
		client.Call(q, func(m rosmsg.Message, err error) {
			if at == life {
				pending--
				note("%s answers %v %v", name, m, err)
				then(m)
			}
		})
	}
	trigger := func(name string) {
		if name == "resume" {
			held = false
			resumes++
		}
		before := resumes
		call(name, "std_srvs/srv/Trigger", nil, func(m rosmsg.Message) {
			held = held || name == "pause" && before == resumes && m.Bool("success") && m.Text("message") == "paused"
		})
	}
	transition := func(label string) {
		call("change_state", "lifecycle_msgs/srv/ChangeState", rosmsg.Message{"transition": rosmsg.Message{"label": label}}, func(rosmsg.Message) {})
	}
	relaunch := func() {
		r.kill()
		life, pending, r.slowOpen, busy = life+1, 0, 0, false
		r.run(20 * time.Millisecond)
		r.launch()
		r.run(10 * time.Millisecond)
		for _, o := range all {
			if o.outcome == "" {
				ask(o)
			}
		}
	}
	for i := range 60 {
		r.run(time.Duration(rnd.Int64N(int64([]time.Duration{3, 40, 300, 1200}[rnd.IntN(4)] * time.Millisecond))))
		switch k := rnd.IntN(100); {
		case k < 40:
			o := &stormOrder{who: fmt.Sprint("o", i), tree: []string{"Job", "Job", "Job", "Clean", "Clean", "Clean", "Bad", "None"}[rnd.IntN(8)], id: uuid.New(), life: life}
			goal := rosmsg.Message{"tree": o.tree, "queue": rnd.IntN(3) > 0, "priority": int32(rnd.IntN(3)), "blackboard": []rosmsg.Message{{"key": "who", "value": o.who}}}
			request, err := ros.EncodeGoal(c.client.Type, o.id, goal)
			require.NoError(t, err)
			note("order %v", goal)
			all = append(all, o)
			c.client.SendGoal(request, func(bool) { o.accepted = true; ask(o) })
		case k < 55:
			if open := slices.DeleteFunc(slices.Clone(all), func(o *stormOrder) bool { return o.outcome != "" }); len(open) > 0 {
				o := open[rnd.IntN(len(open))]
				o.cancelled = true
				note("cancel %s", o.who)
				c.client.Cancel(o.id, func(ros.CancelAnswer) {})
			}
		case k < 60:
			trigger("pause")
		case k < 70:
			trigger("resume")
		case k < 78:
			require.NoError(t, os.WriteFile(path, []byte(stormFile(main, i)), 0o644))
			trigger("reload")
		case k < 81:
			trigger("reset")
		case k < 83:
			transition("deactivate")
		case k < 84:
			transition("cleanup")
		case k < 90:
			transition([]string{"configure", "activate", "activate"}[rnd.IntN(3)])
		case k < 94:
			busy = !busy && rnd.IntN(2) == 0
			note("emergency %v", busy)
			r.robot.SetEmergency(busy)
		case k < 97:
			note("kill")
			relaunch()
		default:
			note("stop")
			stopped := false
			r.Stop("SIGTERM", func(error) { stopped = true })
			if !r.loop.RunUntil(time.Minute, func() bool { return stopped }) {
				bad("the stop hangs")
			}
			r.run(5 * time.Millisecond)
			relaunch()
		}
	}
	note("calm")
	r.robot.SetEmergency(false)
	r.run(8 * time.Second)
	r.transition("configure")
	r.transition("activate")
	if r.state() == "paused" {
		trigger("resume")
	}
	if !r.loop.RunUntil(3*time.Minute, func() bool {
		return pending == 0 && !slices.ContainsFunc(all, func(o *stormOrder) bool { return o.outcome == "" })
	}) {
		bad("stuck, with %d calls: %s", pending, r.statusText())
	}
	r.run(5 * time.Second)
	if r.slowOpen != 0 || r.robot.Counts().Running != 0 || len(r.status.List("orders")) > 0 {
		bad("left behind: %d leaves, %+v, %s", r.slowOpen, r.robot.Counts(), r.statusText())
	}
	if r.log.Reset(); wrong != nil {
		t.Errorf("%s\nin this run:\n%s", strings.Join(wrong, "\n"), strings.Join(trace, "\n"))
	}
}
