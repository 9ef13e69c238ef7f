package nav2_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestANewGoalInterruptsARecoveryAndAnEarlierOneDoesNot(t *testing.T) {
	r := newRobot(t)
	work, spin := r.Serve("wait", "nav2_msgs/Wait"), r.Serve("spin", "nav2_msgs/Spin")
	r.Set("goal", poseAt(1))
	r.Start(`<RecoveryNode number_of_retries="9"><Wait retry_delay="0"/><ReactiveFallback><GoalUpdated/><Spin/></ReactiveFallback></RecoveryNode>`)
	for i, change := range []func(){
		func() { r.Set("goal", poseAt(2)) },
		func() { r.Set("goals", "1;0;0|2;0;0") },
		r.outdate,
	} {
		r.Set("goal", poseAt(float64(10+i)))
		r.outdate()
		work.Finish(ros.GoalAborted, nil)
		r.Set("goal", poseAt(float64(10+i)))
		r.Run(time.Second)
		require.Len(t, spin.Goals, i+1)
		require.Equal(t, ros.GoalExecuting, spin.Last().State())

		change()
		r.Run(time.Second)
		require.Equal(t, ros.GoalCanceled, spin.Last().State())
		require.Len(t, work.Goals, i+2)
	}
}

func TestGoalUpdatedDoesNotCountAChangeBetweenTwoRecoveries(t *testing.T) {
	r := newRobot(t)
	r.Start(`<RecoveryNode number_of_retries="1000">
		<Sequence>` + count + `<Script code="goal := runs"/><AlwaysFailure/></Sequence>
		<ReactiveFallback><GoalUpdated/><Sleep msec="1000"/></ReactiveFallback></RecoveryNode>`)
	r.Run(2500 * time.Millisecond)
	r.ran(3)
}

func TestGlobalUpdatedGoal(t *testing.T) {
	r := newRobot(t)
	r.Set("there", "1;0;0")
	r.Load(`<Sequence><GlobalUpdatedGoal goal="{there}"/>` + count + `</Sequence>`)
	r.ran(1)
	r.Set("goal", "2;0;0")
	r.Set("there", "1;0;0")
	r.Tick()
	r.Expect(bt.Failure, "there is no new goal")
	r.Set("there", "2;0;0")
	r.Tick()
	r.ran(2)
	r.outdate()
	r.ran(3)
}

func TestRemovePassedGoals(t *testing.T) {
	r := newRobot(t)
	const text = "1;0;0|2;0;0|0;odom;-97;0;0;0;0;0;1|4;0;0|5;0;0"
	r.Set("goals", text)
	r.Set("statuses", []msg{{"waypoint_pose": poseAt(1), "waypoint_status": uint8(0)}, {"waypoint_pose": poseAt(2), "waypoint_status": uint8(0)}})
	r.Load(`<RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.3" input_waypoint_statuses="{statuses}" output_waypoint_statuses="{statuses}"/>`)
	r.Expect(bt.Failure, "the robot's pose is not known")
	r.standAt(2, 0)
	writes := r.Tree().Blackboard().Cell("goals").Version()
	assert.Equal(t, bt.Success, r.Tick())
	assert.Equal(t, writes, r.Tree().Blackboard().Cell("goals").Version(), "only the first can be passed")

	r.standAt(1.2, 0)
	r.Tick()
	assert.Equal(t, []float64{2, -97, 4, 5}, r.xs("goals", ""))
	statuses := msg{"v": r.Get("statuses")}
	assert.Equal(t, []int64{1, 0}, []int64{statuses.Int("v[0].waypoint_status"), statuses.Int("v[1].waypoint_status")})

	drive := func(x float64) {
		r.Run(3 * time.Second)
		r.standAt(x, 0)
	}
	drive(3.5)
	r.Tick()
	assert.Equal(t, []float64{4, 5}, r.xs("goals", ""), "two were passed between ticks")
	drive(4.5)
	r.outdate()
	assert.Equal(t, []float64{4, 5}, r.xs("goals", ""), "that way was driven for another navigation")
	drive(3.5)
	drive(5)
	r.Tick()
	assert.Equal(t, []float64{5}, r.xs("goals", ""))

	r.Set("goals", msg{"header": msg{"frame_id": "odom"}, "goals": []any{"-95;0;0", "7;0;0"}})
	r.Tick()
	assert.Equal(t, []float64{7}, r.xs("goals", ".goals"))
	assert.Equal(t, "odom", r.message("goals").Text("header.frame_id"))
}

func TestListsOfGoals(t *testing.T) {
	r := newRobot(t)
	r.Set("route", msg{"header": msg{"frame_id": "site"}, "nodes": []msg{{"position": msg{"x": 1}}, {"position": msg{"x": 2}}}})
	r.Load(`<Sequence><ExtractRouteNodesAsGoals route="{route}" goals="{a}"/>
		<AppendGoalPoseToGoals input_goals="{a}" goal_pose="3;0;0" output_goals="{b}"/>
		<GetNextFewGoals input_goals="{b}" num_goals="9" output_goals="{c}"/>
		<GetNextFewGoals input_goals="4;0;0|5;0;0" num_goals="1" output_goals="{d}"/>
		<GetNextFewGoals input_goals="{none}" num_goals="1"/></Sequence>`)
	r.Expect(bt.Failure, "there are no goals")
	assert.Equal(t, []float64{1, 2}, r.xs("a", ".goals"))
	assert.Equal(t, []float64{1, 2, 3}, r.xs("c", ".goals"))
	assert.Equal(t, "site", r.message("c").Text("goals[2].header.frame_id"))
	assert.Equal(t, []float64{4}, r.xs("d", ""))
	r.Set("route", nil)
	r.Tick()
	r.Expect(bt.Failure, "the route is empty")
}

func TestGoalUpdater(t *testing.T) {
	r := newRobot(t)
	stamped := func(x float64, age time.Duration) msg {
		pose := poseAt(x)
		pose.Set("header.stamp", rosmsg.Stamp(r.Loop.Now().Add(-age)))
		return pose
	}
	expect := func(x float64, why string) {
		t.Helper()
		r.Run(leaftest.Moment)
		assert.Equal(t, x, r.message("out").Float("pose.position.x"), why)
	}
	update := func(pose msg) { r.Publish("goal_update", "geometry_msgs/PoseStamped", pose) }
	kept, err := r.Robot.Advertise("goal_update", "geometry_msgs/PoseStamped", ros.Latched)
	require.NoError(t, err)
	require.NoError(t, kept.Write(stamped(9, time.Second)))

	r.Set("goal", poseAt(1))
	r.Start(`<GoalUpdater input_goal="{goal}" output_goal="{out}">` + forever + `</GoalUpdater>`)
	r.Run(time.Second)
	expect(1, "a latched update from before")
	update(stamped(2, 0))
	expect(2, "an update")
	update(poseAt(3))
	expect(2, "no stamp")
	assert.Contains(t, r.Finding("input /goal_update").Message, "it has no stamp")
	r.outdate()
	expect(1, "another navigation to the same place")
	update(stamped(4, 0))
	expect(4, "an update for that")
	r.Set("goal", poseAt(5))
	expect(5, "another goal")
	r.Set("goal", stamped(6, -time.Minute))
	update(stamped(7, 0))
	expect(6, "an earlier stamp than the goal's")
}

func TestGoalUpdaterTakesLists(t *testing.T) {
	r := newRobot(t)
	r.Set("goals", []msg{poseAt(1)})
	r.Start(`<GoalUpdater input_goals="{goals}" output_goals="{out}">` + forever + `</GoalUpdater>`)
	r.Publish("goals_update", "nav_msgs/Goals", msg{"header": r.header("map")})
	assert.Equal(t, []float64{1}, r.xs("out", ""))
	r.Publish("goals_update", "nav_msgs/Goals", msg{"header": r.header("map"), "goals": []msg{poseAt(2), poseAt(3)}})
	r.Run(leaftest.Moment)
	assert.Equal(t, []float64{2, 3}, r.xs("out", ".goals"))
}

func TestSelectors(t *testing.T) {
	for name, plugin := range map[string]string{
		"Planner": "planner", "Controller": "controller", "Smoother": "smoother", "GoalChecker": "goal_checker", "ProgressChecker": "progress_checker",
	} {
		r := newRobot(t)
		require.NoError(t, r.Params.Put("input_timeout", 60.0))
		tree := fmt.Sprintf(`<PipelineSequence><%sSelector default_%s="{usual}" selected_%[2]s="{chosen}"/>%s</PipelineSequence>`, name, plugin, forever)
		r.Load(tree)
		r.Expect(bt.Failure, "and there is no default_"+plugin)
		r.Set("usual", "A")
		r.Run(3 * time.Second)
		assert.Equal(t, "A", r.Get("chosen"))
		assert.Equal(t, "there is none", r.Finding("input").Message)

		r.Publish(plugin+"_selector", "std_msgs/String", msg{"data": "B"})
		r.Run(leaftest.Moment)
		assert.Equal(t, "B", r.Get("chosen"))
		require.NoError(t, r.Writers[plugin+"_selector"].Close())
		r.Run(5 * time.Second)
		assert.NotContains(t, r.Logged.String(), "_selector is")
		assert.NotContains(t, r.Logged.String(), "lost its publisher")

		r.Set("chosen", nil)
		r.Load(`<Sequence>` + tree + `</Sequence>`)
		writes := r.Tree().Blackboard().Cell("chosen").Version()
		r.Tick()
		assert.Equal(t, "B", r.Get("chosen"), "in another tree")
		assert.Equal(t, writes, r.Tree().Blackboard().Cell("chosen").Version())
	}
}

func TestErrorCodes(t *testing.T) {
	for node, want := range map[string][]int{
		"WouldAControllerRecoveryHelp":                        {100, 104, 105, 106},
		"WouldAPlannerRecoveryHelp":                           {200, 207, 208, 300, 307, 308},
		"WouldASmootherRecoveryHelp":                          {500, 502, 503, 504},
		"WouldARouteRecoveryHelp":                             {400, 404, 405},
		`AreErrorCodesPresent error_codes_to_check="101;207"`: {101, 207},
		`AreErrorCodesPresent error_codes_to_check="303"`:     {303},
	} {
		r := newRobot(t)
		r.Load(`<` + node + ` error_code="{code}"/>`)
		r.Expect(bt.Failure, "the error code is 0, which is not one of "+fmt.Sprint(want[0]))
		var got []int
		for i := range 50 {
			code := 100*(1+i/10) + i%10
			if r.Set("code", uint16(code)); r.Tick() == bt.Success {
				got = append(got, code)
			}
		}
		assert.Equal(t, want, got, node)
	}
}

func TestASelectorWithADefaultCannotFail(t *testing.T) {
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(t, err)
	for ports, fails := range map[string]bool{`default_planner="A"`: false, `default_planner="{@usual}"`: true, `default_planner=""`: true, ``: true} {
		document, found := btxml.Load("a.xml", []byte(`<PlannerSelector `+ports+`/>`), btxml.Options{Registry: registry})
		require.NoError(t, found.Err())
		tree, err := document.Instantiate("", bt.NewBlackboard(), loop.NewVirtual())
		require.NoError(t, err)
		assert.Equal(t, fails, btxml.Outcomes{}.Of(tree.Root().Element()).Has(bt.Failure), ports)
	}
}
