package leaftest

import (
	"math"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// Writer returns the robot's publisher of a topic.
func (r *Rig) Writer(topic, typeName string) *ros.TopicWriter {
	if r.Writers[topic] == nil {
		w, err := r.Robot.Advertise(topic, typeName, ros.Latched)
		require.NoError(r, err)
		r.Writers[topic] = w
		r.Run(Moment)
	}
	return r.Writers[topic]
}

// Publish sends the messages back to back, so that no tick comes between them.
func (r *Rig) Publish(topic, typeName string, messages ...rosmsg.Message) {
	for _, m := range messages {
		require.NoError(r, r.Writer(topic, typeName).Write(m))
	}
	r.Run(Moment)
}

// Emergency publishes on the emergency stop's topic.
func (r *Rig) Emergency(values ...bool) {
	for _, v := range values {
		require.NoError(r, r.Writer("emergency_stop", "std_msgs/Bool").Write(rosmsg.Message{"data": v}))
	}
	r.Run(Moment)
}

// Battery publishes a charge.
func (r *Rig) Battery(charge float64) {
	r.Publish("battery_state", "sensor_msgs/BatteryState", rosmsg.Message{"percentage": charge, "present": true, "header": rosmsg.Message{"frame_id": "odd"}})
}

// Scan spreads ranges over a full turn from angle 0.
func Scan(ranges ...float32) rosmsg.Message {
	return rosmsg.Message{"angle_increment": 2 * math.Pi / float64(max(len(ranges), 1)), "range_min": 0.1, "range_max": 10, "ranges": ranges}
}

// Answering serves a service that gives one response, or none if it is nil, and returns its requests.
func (r *Rig) Answering(name, typeName string, response rosmsg.Message) *[]rosmsg.Message {
	var requests []rosmsg.Message
	_, err := r.Robot.Serve(name, typeName, func(request rosmsg.Message, reply func(rosmsg.Message)) {
		if requests = append(requests, request); response != nil {
			reply(response)
		}
	})
	require.NoError(r, err)
	return &requests
}

// Server is an action server whose goals run until the test ends them, unless Decide says otherwise.
type Server struct {
	*ros.ActionServer
	Rig    *Rig
	Goals  []*ros.ServerGoal
	Decide func(*ros.ServerGoal)
	StopIn time.Duration // from a cancel
}

// Serve starts an action server.
func (r *Rig) Serve(name, typeName string) *Server {
	s := &Server{Rig: r, Decide: (*ros.ServerGoal).Accept}
	var err error
	s.ActionServer, err = r.Robot.ServeAction(name, typeName, ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) {
			s.Goals = append(s.Goals, g)
			s.Decide(g)
		},
		Canceling: func(g *ros.ServerGoal) { r.Loop.After(s.StopIn, func() { g.Finish(ros.GoalCanceled, nil) }) },
	})
	require.NoError(r, err)
	return s
}

// Navigator starts Nav2's.
func (r *Rig) Navigator() *Server { return r.Serve("navigate_to_pose", "nav2_msgs/NavigateToPose") }

// Ending makes the server end each goal by itself.
func (s *Server) Ending(state ros.GoalState, after time.Duration, result rosmsg.Message) *Server {
	s.Decide = func(g *ros.ServerGoal) {
		g.Accept()
		s.Rig.Loop.After(after, func() { g.Finish(state, result) })
	}
	return s
}

// Last returns the latest goal, of which there must be one.
func (s *Server) Last() *ros.ServerGoal { return s.Goals[len(s.Goals)-1] }

// Finish ends the latest goal.
func (s *Server) Finish(state ros.GoalState, result rosmsg.Message) {
	s.Last().Finish(state, result)
	s.Rig.Run(Moment)
}

// Xs returns the x of each pose that a navigator was sent.
func (s *Server) Xs() (xs []float64) {
	for _, g := range s.Goals {
		xs = append(xs, g.Goal.Float("pose.pose.position.x"))
	}
	return xs
}
