// Package navigator puts the executor in the place of Nav2's bt_navigator: it serves navigate_to_pose,
// navigate_through_poses and goal_pose, and runs a tree for each goal on the executor's loop.
// It may import executor and the packages under it.
package navigator

import (
	"errors"

	"github.com/google/uuid"

	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
)

// Name is the node's, by which Nav2's lifecycle manager and clients know it.
const Name = "bt_navigator"

// Navigator implements executor.Front.
type Navigator struct {
	// A simulation may replace how Nav2's own trees are found, and how a tree is read for an action.
	Installed func(name string) (path string)
	Read      func(action, path string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics)

	params *params.Set

	// These are set while it is configured.
	e       *executor.Executor
	node    *ros.Node
	actions []*action // navigate_to_pose first
	topic   ros.Endpoint
	trouble error // with those endpoints

	active  bool
	current *navigation // whose tree runs
	pending *navigation // that waits for its tree or for TF
	loading bool        // a tree, for that one or an earlier
	retry   *loop.Timer
}

// action is one of the two navigators.
type action struct {
	*ros.ActionServer
	name, typeName string
	goalField      string // of the goal message
	key            string // of the root blackboard
	treeParameter  string
	installed      string // the path of Nav2's own tree, or ""
	ownTree        string // the ID of ours
	tree           *tree  // the last that was loaded, or nil
}

// New takes the set that Parameters returned.
func New(p *params.Set) *Navigator {
	read := func(_, path string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics) { return Read(path, opts) }
	return &Navigator{params: p, Installed: installedTree, Read: read}
}

// Configure loads the default trees, so that their servers are found early. One that has an error fails the activation.
func (n *Navigator) Configure(e *executor.Executor, done func()) {
	n.e, n.node = e, e.Node()
	n.actions = []*action{{
		name: "navigate_to_pose", typeName: "nav2_msgs/action/NavigateToPose", goalField: "pose", key: n.params.Text("goal_blackboard_id"),
		treeParameter: "default_nav_to_pose_bt_xml", installed: n.Installed("navigate_to_pose_w_replanning_and_recovery.xml"), ownTree: "ToPose",
	}, {
		name: "navigate_through_poses", typeName: "nav2_msgs/action/NavigateThroughPoses", goalField: "poses", key: n.params.Text("goals_blackboard_id"),
		treeParameter: "default_nav_through_poses_bt_xml", installed: n.Installed("navigate_through_poses_w_replanning_and_recovery.xml"), ownTree: "ThroughPoses",
	}}
	n.loadDefaults(n.actions, func(error) {
		n.trouble = n.serve() // only now, so that a node which starts by itself rejects no goal
		done()
	})
}

func (n *Navigator) serve() (err error) {
	for _, a := range n.actions {
		a.ActionServer, err = n.node.ServeAction(a.name, a.typeName, ros.ActionHandler{
			Now: n.e.Now, Cancel: n.cancel, Canceling: n.cancelPending,
			Goal: func(goal *ros.ServerGoal) {
				if !n.active {
					goal.Reject()
					return
				}
				goal.Accept()
				n.take(a, goal)
			},
		})
		if err != nil {
			return err
		}
	}
	n.topic, err = n.node.Subscribe("goal_pose", "geometry_msgs/msg/PoseStamped", ros.Reliable, func(pose rosmsg.Message) {
		if a := n.actions[0]; n.active {
			n.take(a, a.Restore(uuid.New(), rosmsg.Message{a.goalField: pose}))
		} else {
			n.node.Log.Warn("a pose on goal_pose is ignored, since the node is not active")
		}
	})
	return err
}

// Activate fails if a default tree cannot be loaded.
func (n *Navigator) Activate(done func(error)) {
	n.loadDefaults(n.actions, func(err error) {
		switch lacking := n.lackingPlugins(); {
		case err != nil:
			err = errors.Join(err, lacking)
		case lacking != nil:
			n.node.Log.Warn(lacking.Error())
		}
		if err = errors.Join(n.trouble, err); err == nil {
			n.active = true
			n.actions[0].tree.Show()
		}
		done(err)
	})
}

// Deactivate aborts the goals.
func (n *Navigator) Deactivate(why string) {
	n.active = false
	n.dropPending(why)
	if n.current != nil {
		n.end(ros.GoalAborted, why)
	}
}

// Cleanup withdraws the actions.
func (n *Navigator) Cleanup() {
	var errs []error
	for _, a := range n.actions {
		if a.setTree(nil); a.ActionServer != nil {
			errs = append(errs, a.Close())
		}
	}
	if n.topic != nil {
		errs = append(errs, n.topic.Close())
	}
	if err := errors.Join(errs...); err != nil {
		n.node.Log.Warn(err.Error())
	}
	n.actions, n.topic = nil, nil
}
