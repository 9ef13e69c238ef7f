package rosactions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/inputs"
)

func emergencyRig(t *testing.T, ports string) *leaftest.Rig {
	r := leaftest.New(t)
	r.Emergency(false)
	r.KeepRunning(`<Sequence><IsEmergencyDetected/><ExecuteEmergencyProtocol ` + ports + `/></Sequence>`)
	return r
}

func TestTheStopIsRepeatedWhileTheEmergencyLasts(t *testing.T) {
	r := emergencyRig(t, "")
	commands := listen(r, "cmd_vel", "geometry_msgs/Twist")
	r.Run(time.Second)
	assert.Empty(t, *commands)
	r.Emergency(true)
	r.Run(time.Second)
	r.Emergency(false)
	r.Run(time.Second)
	require.Len(t, *commands, 21)
	zero := msg{"x": 0.0, "y": 0.0, "z": 0.0}
	assert.Equal(t, msg{"linear": zero, "angular": zero}, (*commands)[20])
}

func TestAStampedStop(t *testing.T) {
	r := emergencyRig(t, `topic="wheels/cmd" stamped="true"`)
	commands := listen(r, "wheels/cmd", "geometry_msgs/TwistStamped")
	r.Run(leaftest.Moment)
	r.Emergency(true, false)
	require.Len(t, *commands, 1, "even for a pulse")
	assert.WithinDuration(t, r.Loop.Now(), (*commands)[0].Time("header.stamp"), leaftest.Moment)
}

func TestTheTriggerIsCalledOnceForEachEmergency(t *testing.T) {
	r := emergencyRig(t, `service="brakes"`)
	calls := r.Answering("brakes", "std_srvs/Trigger", msg{"success": true})
	for want := 1; want <= 2; want++ {
		r.Emergency(true)
		r.Run(10 * time.Second)
		assert.Len(t, *calls, want)
		r.Emergency(false)
	}
}

func TestAFailingTriggerDoesNotReleaseTheRobot(t *testing.T) {
	r := emergencyRig(t, `service="brakes"`)
	calls := r.Answering("brakes", "std_srvs/Trigger", msg{"success": false, "message": "no air"})
	r.Emergency(true)
	r.Run(10 * time.Second)
	r.Expect(bt.Success, "commanded zero velocity")
	assert.Len(t, *calls, 4, "at 0, 1, 3 and 7 s")
	assert.Contains(t, r.Logged.String(), "/brakes refused: no air")
}

func TestTheStopHasTheTypeThatItsSubscribersTake(t *testing.T) {
	r := emergencyRig(t, "")
	stamped, smoother := listen(r, "cmd_vel", "geometry_msgs/TwistStamped"), listen(r, "cmd_vel_nav", "geometry_msgs/Twist")
	r.Run(leaftest.Moment)
	r.Emergency(true)
	assert.Len(t, *stamped, 1)
	assert.Len(t, *smoother, 1)
	plain := listen(r, "cmd_vel", "geometry_msgs/Twist")
	r.Run(50 * time.Millisecond)
	assert.Len(t, *stamped, 2)
	assert.Len(t, *plain, 1)
}

func TestAStopThatNobodyHearsIsReported(t *testing.T) {
	r := emergencyRig(t, "")
	r.Run(time.Minute)
	assert.Equal(t, inputs.OK, r.Finding("stop").Level)
	r.Emergency(true)
	r.Run(time.Minute)
	r.Expect(bt.Success, "but nothing subscribes to /cmd_vel")
	assert.Equal(t, 1, strings.Count(r.Logged.String(), "the base may not have heard the emergency stop"))
	listen(r, "cmd_vel", "std_msgs/Bool")
	r.Run(leaftest.Moment)
	assert.Contains(t, r.Finding("stop").Message, "/cmd_vel is read as std_msgs/msg/Bool")
	listen(r, "cmd_vel", "geometry_msgs/Twist")
	r.Run(leaftest.Moment)
	assert.Equal(t, inputs.OK, r.Finding("stop").Level)
}

func TestACommandToMoveIsOverruledAtOnceButOnlyInAnEmergency(t *testing.T) {
	r := emergencyRig(t, "")
	commands := listen(r, "cmd_vel", "geometry_msgs/Twist")
	speedAfterACommand := func() float64 {
		r.Publish("cmd_vel", "geometry_msgs/Twist", msg{"linear": msg{"x": 0.2}})
		return (*commands)[len(*commands)-1].Float("linear.x")
	}
	assert.Equal(t, 0.2, speedAfterACommand())
	r.Emergency(true)
	for range 20 {
		assert.Zero(t, speedAfterACommand())
	}
	r.Emergency(false)
	assert.Equal(t, 0.2, speedAfterACommand())
}

func listen(r *leaftest.Rig, topic, typeName string) *[]msg {
	var got []msg
	_, err := r.Robot.Subscribe(topic, typeName, ros.Reliable, func(m msg) { got = append(got, m) })
	require.NoError(r, err)
	return &got
}
