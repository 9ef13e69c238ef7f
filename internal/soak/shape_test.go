package soak

import (
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// action is a server that a run may have.
type action struct {
	name     string
	resource string // as the judge knows it, whatever the trees say; "" if its goals may overlap
	typ      *rosmsg.Action

	send, result, cancel ros.Service
	status, feedback     ros.Topic
	// Messages of all zeros, into which a server writes a state or an id.
	emptyResult, emptyFeedback []byte
}

func newAction(name, typeName, resource string) *action {
	typ := must(rosmsg.Embedded().Action("nav2_msgs/action/" + typeName))
	prefix := name + "/_action/"
	return &action{
		name: name, resource: resource, typ: typ,
		send:          ros.Service{Name: prefix + "send_goal", Type: typ.SendGoal.Name},
		result:        ros.Service{Name: prefix + "get_result", Type: typ.GetResult.Name},
		cancel:        ros.Service{Name: prefix + "cancel_goal", Type: "action_msgs/srv/CancelGoal"},
		status:        ros.Topic{Name: prefix + "status", Type: "action_msgs/msg/GoalStatusArray", QoS: ros.Latched},
		feedback:      ros.Topic{Name: prefix + "feedback", Type: typ.FeedbackMessage.Name, QoS: ros.Reliable},
		emptyResult:   must(typ.GetResult.Response.Encode(rosmsg.Message{})),
		emptyFeedback: must(typ.FeedbackMessage.Encode(rosmsg.Message{})),
	}
}

var (
	navigate   = newAction("/navigate_to_pose", "NavigateToPose", "base")
	through    = newAction("/navigate_through_poses", "NavigateThroughPoses", "base")
	followPath = newAction("/follow_path", "FollowPath", "base")
	backup     = newAction("/backup", "BackUp", "base")
	spin       = newAction("/spin", "Spin", "base")
	reach      = newAction("/reach", "Spin", "arm")
	grip       = newAction("/grip", "Spin", "arm")
	look       = newAction("/look", "Spin", "head")
	work       = newAction("/work", "Spin", "")
)

// shape is a tree and the servers that it needs.
type shape struct {
	name          string
	file          string    // "" for the shipped mission
	nav2          bool      // it has the navigators and their controller
	replans       bool      // it has only the controller, and sends that new paths
	plain         []*action // each in a process of its own
	sensors       bool      // its inputs are topics rather than the key mode
	acceptTimeout time.Duration
}

func fromFile(s shape) shape {
	s.file = "testdata/" + s.name + ".xml"
	return s
}

var shapes = []shape{
	{name: "mission", nav2: true, sensors: true, acceptTimeout: 10 * time.Second},
	fromFile(shape{name: "avoid", nav2: true, plain: []*action{backup}, acceptTimeout: 10 * time.Second}),
	fromFile(shape{name: "rivals", nav2: true, plain: []*action{spin}, acceptTimeout: 10 * time.Second}),
	fromFile(shape{name: "impatient", plain: []*action{reach, grip}, acceptTimeout: time.Second}),
	fromFile(shape{name: "changing", plain: []*action{look}, acceptTimeout: 10 * time.Second}),
	fromFile(shape{name: "replanning", replans: true, plain: []*action{backup}, acceptTimeout: 10 * time.Second}),
	fromFile(shape{name: "crowd", plain: []*action{work}, acceptTimeout: 10 * time.Second}),
}

// check panics, which a run reports as a violation with its seed.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
