package navigator_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

// smooths takes time between a plan and its use.
const smooths = `<PipelineSequence><RateController hz="0.1"><Sequence>
	<ComputePathToPose goal="{goal}" path="{raw}"/><Sleep msec="60"/><SetBlackboard output_key="smooth" value="{raw}"/>
</Sequence></RateController><FollowPath path="{smooth}"/></PipelineSequence>`

func TestASecondGoalIsPlannedAtOnceAndWithoutAStop(t *testing.T) {
	r := newRig(t, nil)
	first := r.goTo(nearby)
	r.loop.RunFor(2200 * time.Millisecond)
	second := r.goTo(farRoom)
	r.loop.RunFor(150 * time.Millisecond)
	assert.Equal(t, ros.GoalAborted, first.state)
	assert.InDelta(t, 6, r.robot.Snapshot().Goal.X, 1e-9)
	last := r.lists[len(r.lists)-1]
	assert.Equal(t, second.id, last[len(last)-1].ID, "RViz's panel shows the last")
	r.ends(second, ros.GoalSucceeded)
	r.isAt(farRoom)
	assert.Equal(t, 1, r.stops)
}

func TestASecondGoalNeverInheritsTheEndOfTheFirst(t *testing.T) {
	const start, next = "0.5;0;0", "1;0.5;0"
	for name, tree := range map[string]string{"built in": "", "smooths": write(t, "smooth.xml", smooths)} {
		t.Run(name, func(t *testing.T) {
			// The first ends after about 1.1 s.
			for after := 950 * time.Millisecond; after < 1200*time.Millisecond; after += 16 * time.Millisecond {
				r := newRig(t, nil)
				r.goBy(tree, start)
				r.loop.RunFor(after)
				r.ends(r.goBy(tree, next), ros.GoalSucceeded)
				r.isAt(next)
			}
		})
	}
}

func TestATreeThatReadsNoGoalIsNotRunAgainForASecond(t *testing.T) {
	r := withTree(t, "<Spin/>")
	r.goTo(nearby)
	r.loop.RunFor(200 * time.Millisecond)
	r.ends(r.goTo(farRoom), ros.GoalSucceeded)
	assert.Equal(t, 1, r.count("spin", simrobot.Accepted))
}

func TestANewGoalInterruptsARecovery(t *testing.T) {
	r := newRig(t, nil)
	r.goTo(inWall)
	require.True(t, r.loop.RunUntil(time.Minute, func() bool { return r.count("spin", simrobot.Accepted) == 1 }))
	r.ends(r.goTo(nearby), ros.GoalSucceeded)
	assert.Equal(t, 1, r.count("spin", simrobot.Cancelled))
	assert.Zero(t, r.robot.Counts().Overlaps)
}

func TestAPlanThatFailsForTheOldGoalCostsTheNewOneNoRecovery(t *testing.T) {
	for _, plans := range []int{4, 6} { // the last before a spin, and before a wait
		r := newRig(t, nil)
		r.goTo(inWall)
		require.True(t, r.loop.RunUntil(time.Minute, func() bool { return r.count("compute_path_to_pose", simrobot.Accepted) == plans }))
		recoveries := func() int { return r.count("spin", simrobot.Accepted) + r.count("wait", simrobot.Accepted) }
		before := recoveries()
		r.ends(r.goTo(nearby), ros.GoalSucceeded)
		assert.Equal(t, before, recoveries())
	}
}

func TestATreeThatPlansOnceStartsAgainForEachGoal(t *testing.T) {
	for name, tree := range map[string]string{
		"sequence": planOnce, "memory": strings.NewReplacer("Sequence", "SequenceWithMemory", "{path}", "{p}").Replace(planOnce),
	} {
		t.Run(name, func(t *testing.T) {
			r := withTree(t, tree)
			cancelled := r.goTo(farRoom)
			r.loop.RunFor(time.Second)
			cancelled.cancel()
			r.ends(cancelled, ros.GoalCanceled)
			for _, place := range []string{"1;2;0", nearby} {
				r.goTo(place)
				r.loop.RunFor(time.Second)
				assert.InDelta(t, r.pose("", place).Float("pose.position.x"), r.robot.Snapshot().Goal.X, 1e-9)
			}
		})
	}
}

func TestWhatFollowsTheDriveIsDoneOnceAfterASecondGoal(t *testing.T) {
	r := withTree(t, `<Sequence>`+replan+`<BackUp backup_dist="0.3" backup_speed="0.2"/></Sequence>`)
	r.goTo("1.8;0;0")
	r.loop.RunFor(time.Second)
	r.ends(r.goTo("2;0;0"), ros.GoalSucceeded)
	assert.Equal(t, 1, r.count("backup", simrobot.Accepted))
}
