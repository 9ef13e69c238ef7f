package navigator_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

func TestItDrivesThroughTheDoorAndBrakesOnlyAtTheEnd(t *testing.T) {
	r := newRig(t, nil)
	require.NoError(t, r.startErr)
	require.Empty(t, r.lists, "RViz's panel cannot take an empty status list")
	logged := 0
	_, err := r.client.Subscribe("behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog", ros.Reliable, func(rosmsg.Message) { logged++ })
	require.NoError(t, err)
	g := r.goTo(farRoom)
	r.loop.RunFor(time.Second)
	assert.Empty(t, r.lastStop(), "a plan is no stop")
	r.ends(g, ros.GoalSucceeded)
	r.isAt(farRoom)
	assert.Positive(t, logged)
	assert.Equal(t, 1, r.stops)
	assert.Greater(t, r.count("follow_path", simrobot.Accepted), 10, "a path a second")
	assert.Zero(t, r.count("follow_path", simrobot.Canceling))
	assert.NotContains(t, r.log.String(), "level=WARN")
	assert.NotContains(t, r.log.String(), "level=ERROR")
	assert.Equal(t, 2, strings.Count(r.log.String(), "ComputePathToPose started"), "replanning is no news")
	assert.NotContains(t, r.log.String(), "Orders")

	halfway := g.feedback[len(g.feedback)/2]
	assert.Equal(t, "map", halfway.Text("current_pose.header.frame_id"))
	assert.InDelta(t, 3, halfway.Float("current_pose.pose.position.x"), 0.5)
	assert.InDelta(t, 3.3, halfway.Float("distance_remaining"), 0.5)
	assert.InDelta(t, halfway.Float("distance_remaining")/0.5, halfway.Duration("estimated_time_remaining").Seconds(), 0.1)
	assert.Equal(t, time.Duration(len(g.feedback)/2)*100*time.Millisecond, halfway.Duration("navigation_time"))

	back := r.goTo(nearby)
	r.ends(back, ros.GoalSucceeded)
	assert.Zero(t, back.feedback[0].Float("distance_remaining"), "not along the last goal's path")
}

func TestACancelAtAnyMomentLeavesNothingRunning(t *testing.T) {
	r := newRig(t, nil)
	for after := time.Duration(0); after < 120*time.Millisecond; after += 2 * time.Millisecond {
		g := r.goTo(nearby)
		r.loop.RunFor(after)
		g.cancel()
		r.ends(g, ros.GoalCanceled)
		require.Zero(t, g.running, "CANCELED after %v came before the robot's goals had ended", after)
	}
	r.staysStill()
}

func TestAGoalJustAfterACancelRuns(t *testing.T) {
	r := newRig(t, nil)
	first := r.goTo(farRoom)
	r.loop.RunFor(2 * time.Second)
	first.cancel()
	r.loop.RunFor(time.Millisecond)
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	assert.Equal(t, ros.GoalCanceled, first.state)
	r.isAt(nearby)
}

func TestAFailureGetsItsRecoveriesAndASentence(t *testing.T) {
	r := newRig(t, nil)
	g := r.goTo(inWall)
	r.ends(g, ros.GoalAborted)
	assert.Equal(t, 1, r.count("backup", simrobot.Accepted))
	assert.Equal(t, 2, r.count("spin", simrobot.Accepted))
	assert.Positive(t, g.feedback[len(g.feedback)-1].Int("number_of_recoveries"))
	assert.Regexp(t, `^navigation to \(3.55, -0.50\) failed after \d+ recoveries: ComputePathToPose failed .*aborted`, r.lastStop())

	again := r.goTo(nearby)
	r.ends(again, ros.GoalSucceeded)
	assert.Zero(t, again.feedback[len(again.feedback)-1].Int("number_of_recoveries"))
}

func TestThroughPosesPassesEachAndKeepsTheOtherActionOut(t *testing.T) {
	r := newRig(t, nil)
	g := r.send(throughPoses, rosmsg.Message{"poses": []rosmsg.Message{r.pose("map", "1.5;-0.5;0"), r.pose("odom", "2.5;1;0"), r.pose("map", farRoom)}})
	r.loop.RunFor(time.Second)
	r.ends(r.goTo(nearby), ros.GoalAborted)
	r.ends(g, ros.GoalSucceeded)
	r.isAt(farRoom)
	assert.Equal(t, 1, r.stops)
	assert.EqualValues(t, 3, g.feedback[0].Int("number_of_poses_remaining"))
	assert.EqualValues(t, 1, g.feedback[len(g.feedback)-1].Int("number_of_poses_remaining"))
}

func TestGoalPosePreemptsAndShowsOnTheStatusList(t *testing.T) {
	r := newRig(t, nil)
	topic, err := r.client.Advertise("goal_pose", "geometry_msgs/msg/PoseStamped", ros.Reliable)
	require.NoError(t, err)
	first := r.goTo(farRoom)
	r.loop.RunFor(time.Second)
	require.NoError(t, topic.Write(r.pose("map", nearby)))
	r.ends(first, ros.GoalAborted)
	r.loop.RunFor(10 * time.Second)
	r.isAt(nearby)
	last := r.lists[len(r.lists)-1]
	require.Len(t, last, 2)
	assert.Equal(t, ros.GoalSucceeded, last[1].State)
}

func TestAGoalInTheRobotsFrameStaysWhereItWasMeant(t *testing.T) {
	r := newRig(t, nil)
	r.ends(r.goTo("1;0;1.5708"), ros.GoalSucceeded)
	r.loop.RunFor(time.Second)
	r.ends(r.send(toPose, rosmsg.Message{"pose": r.pose("base_link", "1.5;0;0")}), ros.GoalSucceeded)
	r.isAt("1;1.5;0")
}

func TestAGoalThatMakesNoSenseMovesNothingAndSparesTheRunningOne(t *testing.T) {
	r := newRig(t, nil)
	notANumber := r.pose("map", nearby)
	notANumber.Set("pose.position.y", math.NaN())
	bad := map[string]rosmsg.Message{"no header.frame_id": r.pose("", nearby), `no frame "mars"`: r.pose("mars", nearby), "NaN": notANumber}
	for why, pose := range bad {
		r.ends(r.send(toPose, rosmsg.Message{"pose": pose}), ros.GoalAborted)
		assert.Contains(t, r.lastStop(), why)
	}
	r.ends(r.send(throughPoses, nil), ros.GoalAborted)
	assert.Contains(t, r.lastStop(), "no poses")
	assert.Empty(t, r.events)

	g := r.goTo(nearby)
	for _, pose := range bad {
		r.ends(r.send(toPose, rosmsg.Message{"pose": pose}), ros.GoalAborted)
	}
	r.ends(g, ros.GoalSucceeded)
}

func TestCancellingAGoalThatHasYetToTakeOverStopsTheRobot(t *testing.T) {
	r := newRig(t, nil)
	first := r.goTo(farRoom)
	r.loop.RunFor(time.Second)
	second := r.send(toPose, rosmsg.Message{"pose": r.pose("mars", nearby)})
	r.loop.RunFor(100 * time.Millisecond)
	second.cancel()
	r.ends(second, ros.GoalCanceled)
	r.ends(first, ros.GoalAborted)
	r.staysStill()
}

func TestSomeoneWhoCancelsTheControllerIsNotOverruled(t *testing.T) {
	r := newRig(t, nil)
	g := r.goTo(farRoom)
	r.loop.RunFor(1500 * time.Millisecond)
	r.cancelController()
	r.ends(g, ros.GoalAborted)
	assert.Contains(t, r.lastStop(), "/follow_path")
	require.Zero(t, r.robot.Counts().Running)
	r.loop.RunFor(200 * time.Millisecond) // as soon as a waypoint follower would
	r.goTo(farRoom)
	r.loop.RunFor(2 * time.Second)
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
}

func TestCheckOperatorHoldsANavigationOnlyForAnOperator(t *testing.T) {
	r := withTree(t, "<ReactiveFallback><CheckOperator/>"+replan+"</ReactiveFallback>")
	g := r.goTo(nearby)
	r.loop.RunFor(1500 * time.Millisecond)
	require.True(t, r.robot.Snapshot().Moving)
	r.cancelController()
	r.loop.RunFor(200 * time.Millisecond)
	r.staysStill()
	require.False(t, g.state.Over())
	r.ends(r.goTo("1;0;0"), ros.GoalSucceeded)
	r.isAt("1;0;0")
}

func TestEachGoalOfABurstGetsItsResult(t *testing.T) {
	r := newRig(t, nil)
	var all []*goal
	for range 60 {
		all = append(all, r.goTo(nearby))
	}
	r.ends(all[59], ros.GoalSucceeded)
	for _, g := range all[:59] {
		require.Equal(t, ros.GoalAborted, g.state)
	}
}

func TestAPauseHoldsTheGoalAndRefusesNewOnes(t *testing.T) {
	r := newRig(t, nil)
	g := r.goTo(nearby)
	r.loop.RunFor(time.Second)
	require.True(t, r.call("pause", "std_srvs/srv/Trigger", nil).Bool("success"))
	r.ends(r.goTo(farRoom), ros.GoalAborted)
	r.staysStill()
	r.call("resume", "std_srvs/srv/Trigger", nil)
	r.ends(g, ros.GoalSucceeded)
	r.isAt(nearby)
	r.call("resume", "std_srvs/srv/Trigger", nil)
	r.staysStill()
}

func TestAGoalAfterOneThatWasCancelledInAPauseStartsAfresh(t *testing.T) {
	r := withTree(t, planOnce)
	g := r.goTo(farRoom)
	r.loop.RunFor(time.Second)
	r.call("pause", "std_srvs/srv/Trigger", nil)
	g.cancel()
	r.ends(g, ros.GoalCanceled)
	r.call("resume", "std_srvs/srv/Trigger", nil)
	r.staysStill()
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	r.isAt(nearby)
}

func TestAGuardHoldsANavigationAndDoesNotEndIt(t *testing.T) {
	r := withTree(t, "<ReactiveFallback><CheckEmergency/>"+planOnce+"</ReactiveFallback>")
	g := r.goTo(nearby)
	r.loop.RunFor(time.Second)
	r.robot.SetEmergency(true)
	r.loop.RunFor(200 * time.Millisecond)
	r.staysStill()
	require.False(t, g.state.Over())
	r.robot.SetEmergency(false)
	r.ends(g, ros.GoalSucceeded)
	r.isAt(nearby)
}

func TestTheLifecycle(t *testing.T) {
	r := newRig(t, settings{"autostart": false})
	for range 2 {
		assert.False(t, r.actions[toPose].CanSend())
		require.True(t, r.transition("configure"))
		early := r.goTo(nearby)
		r.staysStill()
		assert.True(t, early.rejected)

		require.True(t, r.transition("activate"))
		g := r.goTo(farRoom)
		r.loop.RunFor(time.Second)
		require.True(t, r.transition("deactivate"))
		assert.Equal(t, ros.GoalAborted, g.state)
		require.True(t, r.transition("activate"))
		r.staysStill()
		r.ends(r.goTo(nearby), ros.GoalSucceeded)
		require.True(t, r.transition("deactivate"))
		require.True(t, r.transition("cleanup"))
	}
	require.True(t, r.transition("shutdown"))
}
