package rosactions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

func emergencyRig(t *testing.T, ports string) *rig {
	r := newRig(t)
	r.emergency(false)
	r.keepRunning(`<Sequence><IsEmergencyDetected/><ExecuteEmergencyProtocol ` + ports + `/></Sequence>`)
	return r
}

func TestTheStopIsRepeatedWhileTheEmergencyLasts(t *testing.T) {
	r := emergencyRig(t, "")
	commands := r.listen("cmd_vel", "geometry_msgs/Twist")
	r.run(time.Second)
	assert.Empty(t, *commands)
	r.emergency(true)
	r.run(time.Second)
	r.emergency(false)
	r.run(time.Second)
	require.Len(t, *commands, 21)
	zero := msg{"x": 0.0, "y": 0.0, "z": 0.0}
	assert.Equal(t, msg{"linear": zero, "angular": zero}, (*commands)[20])
}

func TestAStampedStop(t *testing.T) {
	r := emergencyRig(t, `topic="wheels/cmd" stamped="true"`)
	commands := r.listen("wheels/cmd", "geometry_msgs/TwistStamped")
	r.run(moment)
	r.emergency(true, false)
	require.Len(t, *commands, 1, "even for a pulse")
	assert.WithinDuration(t, r.loop.Now(), (*commands)[0].Time("header.stamp"), moment)
}

func TestTheTriggerIsCalledOnceForEachEmergency(t *testing.T) {
	r := emergencyRig(t, `service="brakes"`)
	calls := r.answering("brakes", "std_srvs/Trigger", msg{"success": true})
	for want := 1; want <= 2; want++ {
		r.emergency(true)
		r.run(10 * time.Second)
		assert.Len(t, *calls, want)
		r.emergency(false)
	}
}

func TestAFailingTriggerDoesNotReleaseTheRobot(t *testing.T) {
	r := emergencyRig(t, `service="brakes"`)
	calls := r.answering("brakes", "std_srvs/Trigger", msg{"success": false, "message": "no air"})
	r.emergency(true)
	r.run(10 * time.Second)
	r.expect(bt.Success, "commanded zero velocity")
	assert.Len(t, *calls, 4, "at 0, 1, 3 and 7 s")
	assert.Contains(t, r.log.String(), "/brakes refused: no air")
}

func TestTheStopHasTheTypeThatItsSubscribersTake(t *testing.T) {
	r := emergencyRig(t, "")
	stamped, smoother := r.listen("cmd_vel", "geometry_msgs/TwistStamped"), r.listen("cmd_vel_nav", "geometry_msgs/Twist")
	r.run(moment)
	r.emergency(true)
	assert.Len(t, *stamped, 1)
	assert.Len(t, *smoother, 1)
	plain := r.listen("cmd_vel", "geometry_msgs/Twist")
	r.run(50 * time.Millisecond)
	assert.Len(t, *stamped, 2)
	assert.Len(t, *plain, 1)
}

func TestAStopThatNobodyHearsIsReported(t *testing.T) {
	r := emergencyRig(t, "")
	r.run(time.Minute)
	assert.Empty(t, r.env.UnheardStop())
	r.emergency(true)
	r.run(time.Minute)
	r.expect(bt.Success, "but nothing subscribes to /cmd_vel")
	assert.Equal(t, 1, strings.Count(r.log.String(), "the base may not have heard the emergency stop"))
	r.listen("cmd_vel", "std_msgs/Bool")
	r.run(moment)
	assert.Contains(t, r.env.UnheardStop(), "/cmd_vel is read as std_msgs/msg/Bool")
	r.listen("cmd_vel", "geometry_msgs/Twist")
	r.run(moment)
	assert.Empty(t, r.env.UnheardStop())
}

func TestACommandToMoveIsOverruledAtOnceButOnlyInAnEmergency(t *testing.T) {
	r := emergencyRig(t, "")
	commands := r.listen("cmd_vel", "geometry_msgs/Twist")
	speedAfterACommand := func() float64 {
		r.publish("cmd_vel", "geometry_msgs/Twist", msg{"linear": msg{"x": 0.2}})
		return (*commands)[len(*commands)-1].Float("linear.x")
	}
	assert.Equal(t, 0.2, speedAfterACommand())
	r.emergency(true)
	for range 20 {
		assert.Zero(t, speedAfterACommand())
	}
	r.emergency(false)
	assert.Equal(t, 0.2, speedAfterACommand())
}
