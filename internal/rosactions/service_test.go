package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
)

func TestRosService(t *testing.T) {
	for _, c := range []struct {
		ports    string
		response msg
		want     bt.Status
		reason   string
	}{
		{``, msg{"success": true, "message": "on"}, bt.Success, ""},
		{``, msg{"success": false, "message": "no bulb"}, bt.Failure, "/lamp refused: no bulb"},
		{`success_if="message == 'already on'"`, msg{"success": false, "message": "already on"}, bt.Success, ""},
		{`timeout="2"`, nil, bt.Failure, "the service /lamp did not answer in 2s"},
	} {
		r := leaftest.New(t)
		requests := r.Answering("lamp", "std_srvs/SetBool", c.response)
		r.Start(`<RosService service="lamp" type="std_srvs/srv/SetBool" request.data="true" response.message="{said}" reason="{why}" ` + c.ports + `/>`)
		r.Run(time.Minute)
		r.Expect(c.want, c.reason)
		assert.Equal(t, []msg{{"data": true}}, *requests)
		assert.Equal(t, c.response["message"], r.Get("said"))
		assert.Equal(t, c.reason, r.Get("why"))
	}
}

const trigger = `<RosService service="reset" type="std_srvs/Trigger"/>`

func TestRosServiceWaitsForItsServer(t *testing.T) {
	r := leaftest.New(t)
	r.Start(trigger)
	r.Run(9 * time.Second)
	r.Expect(bt.Running, "waiting for the service /reset")
	r.Run(time.Second)
	r.Expect(bt.Failure, "the service /reset did not appear in 10s")

	r.Start(trigger)
	requests := r.Answering("reset", "std_srvs/Trigger", msg{"success": true})
	r.Run(time.Second)
	r.Expect(bt.Success, "/reset answered")
	assert.Len(t, *requests, 1)
}

func TestAHaltedCallIsForgotten(t *testing.T) {
	r := leaftest.New(t)
	r.Start(trigger)
	r.Call("pause")
	var replies []func(msg)
	_, err := r.Robot.Serve("reset", "std_srvs/Trigger", func(_ msg, reply func(msg)) { replies = append(replies, reply) })
	require.NoError(t, err)
	r.Run(time.Second)
	assert.Empty(t, replies, "it was halted before the server came")

	for _, service := range []string{"resume", "pause", "resume"} {
		r.Call(service)
		r.Run(leaftest.Moment)
	}
	require.Len(t, replies, 2)
	replies[0](msg{"success": true})
	r.Run(leaftest.Moment)
	r.Expect(bt.Running, "waiting for /reset to answer")
	replies[1](msg{"success": false})
	r.Run(leaftest.Moment)
	r.Expect(bt.Failure, "refused")
}
