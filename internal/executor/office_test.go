package executor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

var (
	farRoom = simrobot.Pose{X: 7, Y: 1.5}
	aisle   = simrobot.Pose{X: 6, Y: -0.5}
)

// inOffice starts the shipped mission with the robot on its charger, facing the wall.
func inOffice(t *testing.T, s settings, opts simrobot.Options) *rig {
	t.Parallel()
	if opts.Floor == nil {
		opts.Floor = new(simrobot.Office())
	}
	opts.Start, s["blackboard.base"] = opts.Floor.Base, "0;0;3.14"
	return newRig(t, s, opts)
}

func (r *rig) sendTo(p simrobot.Pose) {
	require.NoError(r.t, r.params.Put("blackboard.goal", fmt.Sprintf("%v;%v;%v", p.X, p.Y, p.Yaw)))
}

// drivesUntil also fails if the robot touches anything on the way.
func (r *rig) drivesUntil(what string, limit time.Duration, done func(simrobot.Snapshot) bool) {
	r.t.Helper()
	for began := r.loop.Now(); ; r.run(50 * time.Millisecond) {
		s := r.robot.Snapshot()
		floor := simrobot.Floor{Walls: s.Walls, Obstacles: s.Obstacles}
		require.Greater(r.t, floor.Clearance(s.Pose), simrobot.Office().Radius+0.01, "at %v", s.Pose)
		if done(s) {
			return
		}
		require.Less(r.t, r.loop.Now().Sub(began), limit, "waiting for %s, at %v", what, s.Pose)
	}
}

func (r *rig) arrives(p simrobot.Pose, limit time.Duration) {
	r.t.Helper()
	r.drivesUntil("an arrival at "+p.String(), limit, func(s simrobot.Snapshot) bool { return s.Pose.DistanceTo(p) < 0.01 && s.Goal == nil })
	r.run(100 * time.Millisecond)
}

func (r *rig) passes(x float64) {
	r.drivesUntil("the robot to pass", 20*time.Second, func(s simrobot.Snapshot) bool { return s.Pose.X > x })
}

// stays fails if the robot moves for a time.
func (r *rig) stays(d time.Duration) {
	r.t.Helper()
	pose, counts := r.robot.Pose(), r.robot.Counts()
	r.run(d)
	assert.Equal(r.t, pose, r.robot.Pose())
	assert.Equal(r.t, counts, r.robot.Counts())
}

func TestTheMissionCrossesTheOfficeWithoutAStop(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it is a long drive")
	}
	r := inOffice(t, settings{}, simrobot.Options{Drain: 1e-6})
	floor, random := simrobot.Office(), rand.New(rand.NewPCG(1, 1))
	places := []simrobot.Pose{aisle, floor.Base, farRoom}
	for len(places) < 10 {
		if p := (simrobot.Pose{X: 7.8 * random.Float64(), Y: 4*random.Float64() - 1.5, Yaw: 2 * math.Pi * random.Float64()}); floor.Clearance(p) > 0.35 {
			places = append(places, p)
		}
	}
	for _, p := range places {
		r.sendTo(p)
		r.arrives(p, 28*time.Second)
	}
	assert.Equal(t, simrobot.Counts{Accepted: len(places), Succeeded: len(places)}, r.robot.Counts())
	assert.Empty(t, r.diagnostics["bt_executor: input /scan"].Int("level"))
}

func TestTheMissionDrivesRoundABox(t *testing.T) {
	floor := simrobot.Office()
	floor.Obstacles = []simrobot.Obstacle{{X: 1.8, Y: 0.5, Radius: 0.25}}
	r := inOffice(t, settings{"blackboard.goal": "7;1.5;0"}, simrobot.Options{Floor: &floor})
	r.arrives(farRoom, 25*time.Second)
	assert.Zero(t, r.robot.Counts().Cancelled)
}

func TestTheMissionWaitsForAPasserBy(t *testing.T) {
	r := inOffice(t, settings{"blackboard.goal": "7;1.5;0"}, simrobot.Options{})
	r.passes(1)
	r.do("passerby 0.45")
	r.stays(2 * time.Second)
	r.arrives(farRoom, 20*time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 2, Cancelled: 1, Succeeded: 1}, r.robot.Counts())
}

func TestTheMissionGetsPastSomeoneWhoStays(t *testing.T) {
	for name, c := range map[string]struct {
		settings settings
		waits    time.Duration
	}{
		"by default":      {settings{}, 29 * time.Second},
		"with less of it": {settings{"blackboard.patience": 3.0}, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			r := inOffice(t, c.settings, simrobot.Options{})
			r.sendTo(farRoom)
			r.passes(1)
			r.do("person 0.45")
			r.stays(c.waits)
			r.arrives(farRoom, 30*time.Second)
			assert.Equal(t, simrobot.Counts{Accepted: 3, Cancelled: 1, Succeeded: 2}, r.robot.Counts())
		})
	}
}

func TestARobotWithNowhereToGoNeverBacksAway(t *testing.T) {
	r := inOffice(t, settings{"blackboard.patience": 1}, simrobot.Options{})
	r.stays(5 * time.Second) // facing the wall
	r.sendTo(farRoom)
	r.arrives(farRoom, 30*time.Second)
	r.do("person 0.3")
	r.stays(5 * time.Second)
}

func TestTheMissionChargesForItsTrip(t *testing.T) {
	r := inOffice(t, settings{"blackboard.goal": "7;1.5;0", "blackboard.patience": 1}, simrobot.Options{Drain: 0.03, ChargeRate: 0.02})
	r.passes(4)
	r.do("battery 0.2")
	r.arrives(simrobot.Pose{}, 20*time.Second)
	r.stays(20 * time.Second)
	r.mustTrigger("reload")
	r.stays(15 * time.Second)
	r.arrives(farRoom, 30*time.Second)
	assert.Equal(t, simrobot.Counts{Accepted: 3, Cancelled: 1, Succeeded: 2}, r.robot.Counts())
}

func TestAReloadDoesNotDriveToAGoalThatWasReached(t *testing.T) {
	r := inOffice(t, settings{"blackboard.goal": "7;1.5;0"}, simrobot.Options{ChargeRate: 1})
	r.arrives(farRoom, 30*time.Second)
	r.do("battery 0.2")
	r.arrives(simrobot.Pose{}, 30*time.Second)
	for range 2 {
		r.mustTrigger("reload")
		r.stays(3 * time.Second)
	}
	r.sendTo(farRoom) // the same pose, given again
	r.arrives(farRoom, 30*time.Second)
}

func TestOnlyATreeThatNeedsTFListensToIt(t *testing.T) {
	for xml, listeners := range map[string]int{`<CheckEmergency/>`: 0, `<Fallback><CheckObstacle/><IsObstacleNear/></Fallback>`: 1} {
		r := newRig(t, settings{"tree": treeFile(t, xml)}, simrobot.Options{})
		writer, err := r.operator.Advertise("tf", "tf2_msgs/TFMessage", ros.Reliable)
		require.NoError(t, err)
		r.run(time.Second)
		assert.Equal(t, listeners, writer.Subscribers(), xml)
	}
}
