package navigator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/ros"
)

func TestAClearWaitsForItsServiceAsLongAsTheParameterSays(t *testing.T) {
	r := newRig(t, settings{"wait_for_service_timeout": 2500})
	for ports, want := range map[string]float64{``: 2.5, `wait_for_server="0.5"`: 0.5} {
		began := r.loop.Now()
		r.ends(r.goBy(write(t, "clear.xml", `<ClearEntireCostmap service_name="missing" `+ports+`/>`), nearby), ros.GoalAborted)
		assert.InDelta(t, want, r.loop.Now().Sub(began).Seconds(), 0.2, ports)
	}
}

func TestOnlyATreeThatNeedsTFWaitsForIt(t *testing.T) {
	r := newRig(t, settings{"robot_base_frame": "missing", "input_timeout": 5.0})
	r.goTo(nearby) // while the other default tree, which needs TF, is open
	r.loop.RunFor(100 * time.Millisecond)
	assert.Equal(t, 1, r.robot.Counts().Running)

	g := r.goBy(write(t, "pose.xml", `<GetCurrentPose/>`), nearby)
	r.loop.RunFor(3 * time.Second)
	assert.False(t, g.state.Over())
	r.staysStill()
	r.ends(g, ros.GoalAborted)
}
