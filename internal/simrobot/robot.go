// Package simrobot is a simulated robot that behaves as Nav2 does toward its
// clients, races included, for the demo and for tests.
//
// It lives on its node's loop, so it runs on real or on virtual time. It may
// import ros and loop, and knows nothing of the executor that it judges.
package simrobot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// Options describes the robot. A zero field takes its default.
type Options struct {
	Floor      *Floor // default Open
	Start      Pose
	Speed      float64 // m/s; default 0.5
	TurnRate   float64 // rad/s; default 3
	Battery    float64 // the charge at the start; default 1
	Drain      float64 // charge used per metre; default 0.01
	ChargeRate float64 // charge gained per second at the base; default 0.05
	Inactive   bool    // start as Nav2 does before it is activated, rejecting goals
	// NoNavigator leaves navigate_to_pose to another node, and serves what that calls: the planners, spin, wait and the clearing of costmaps.
	NoNavigator bool
	Faults      Faults
	// Observe, if not nil, gets every Event.
	Observe func(Event)
}

// Faults makes the robot misbehave. The zero value is a healthy robot.
type Faults struct {
	// LeakWithin is how soon after its acceptance a cancelled navigate_to_pose goal
	// leaves its follow_path goal driving. That goal is sent 10 ms after the acceptance.
	LeakWithin time.Duration
	// AcceptDelay is how long a goal waits to be accepted or rejected.
	AcceptDelay time.Duration
	// StopDelay is how much longer a navigate_to_pose goal takes to end once cancelled.
	StopDelay     time.Duration
	RefuseCancels bool
	SilentScan    bool
}

// Robot is the simulated robot. Call its methods on its node's loop.
type Robot struct {
	node  *ros.Node
	opts  Options
	world world

	counts, published Counts

	navigator  navigator
	controller controller
	backup     backup
	bare       bare
	topics     topics
	owned      []io.Closer
	stopSense  func()
	leaving    *loop.Timer // of a passer-by
}

// New puts a robot on node. It serves navigate_to_pose, follow_path and backup, publishes
// scan, battery_state, odom, emergency_stop, cmd_vel and ~/counts, and listens to
// cmd_vel, ~/obstacle, ~/battery, ~/emergency and ~/command. If its lidar is not at its centre it also
// publishes tf, tf_static and local_costmap/published_footprint.
//
// The navigator calls follow_path through the node's transport, as Nav2's does, so a
// simulation should spare the packets that the node sends to itself.
func New(node *ros.Node, opts Options) (*Robot, error) {
	opts.Speed, opts.TurnRate = cmp.Or(opts.Speed, 0.5), cmp.Or(opts.TurnRate, 3)
	opts.Battery, opts.Drain, opts.ChargeRate = cmp.Or(opts.Battery, 1), cmp.Or(opts.Drain, 0.01), cmp.Or(opts.ChargeRate, 0.05)
	for _, v := range []float64{opts.Speed, opts.TurnRate, opts.Drain, opts.ChargeRate} {
		if v < 0 || !finite(v) {
			return nil, fmt.Errorf("the simulated robot's speeds and battery rates must be positive, not %v", v)
		}
	}
	if err := checkCharge(opts.Battery); err != nil {
		return nil, err
	}
	r := &Robot{node: node, opts: opts, world: world{Floor: Open(), pose: opts.Start, battery: opts.Battery}}
	if opts.Floor != nil {
		r.world.Floor = *opts.Floor
		r.world.Obstacles = slices.Clone(opts.Floor.Obstacles)
	}
	top := r.navigator.open
	if opts.NoNavigator {
		top = r.bare.open
	}
	for _, open := range []func(*Robot) error{r.topics.open, r.controller.open, r.backup.open, top, (*Robot).listen} {
		if err := open(r); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	r.publishEmergency()
	r.publishCounts()
	r.startSensing()
	return r, nil
}

// Close takes the robot off its node. Goals still running get no result.
func (r *Robot) Close() error {
	if r.stopSense != nil {
		r.stopSense()
	}
	r.leaving.Stop()
	var err error
	for _, c := range slices.Backward(r.owned) {
		err = errors.Join(err, c.Close())
	}
	return err
}

// SetBattery sets the charge.
func (r *Robot) SetBattery(charge float64) error {
	if err := checkCharge(charge); err != nil {
		return err
	}
	r.world.battery = charge
	r.note(fmt.Sprintf("the battery is at %.0f%%", 100*charge))
	r.publishBattery()
	return nil
}

func checkCharge(charge float64) error {
	if charge < 0 || charge > 1 || math.IsNaN(charge) {
		return fmt.Errorf("the battery's charge is from 0 to 1, such as 0.15 for 15%%, not %v", charge)
	}
	return nil
}

// SetEmergency presses or releases the emergency stop. It is only a signal:
// stopping the robot is left to whoever sent its goals.
func (r *Robot) SetEmergency(on bool) {
	r.world.emergency = on
	r.note("the emergency stop is " + either(on, "pressed", "released"))
	r.publishEmergency()
}

// SetActive activates or deactivates the servers. Inactive, they abort their goals and reject new ones.
func (r *Robot) SetActive(active bool) {
	r.opts.Inactive = !active
	r.note("navigation is " + either(active, "active", "inactive"))
	if !active {
		for _, s := range r.servers() {
			s.stop()
		}
	}
}

// SetFaults replaces the faults.
func (r *Robot) SetFaults(faults Faults) { r.opts.Faults = faults }

// Pose is where the robot is.
func (r *Robot) Pose() Pose { return r.world.pose }

// Snapshot is the robot and its surroundings at one moment.
type Snapshot struct {
	Pose      Pose       `json:"pose"`
	Goal      *Pose      `json:"goal"` // where it is driving to; nil if nowhere
	Base      Pose       `json:"base"`
	Obstacles []Obstacle `json:"obstacles"`
	Walls     []Wall     `json:"walls,omitempty"`
	Battery   float64    `json:"battery"`
	Moving    bool       `json:"moving"`
	Docked    bool       `json:"docked"` // standing at the base, where it charges
	Emergency bool       `json:"emergency"`
}

// Snapshot returns a copy that any goroutine may keep.
func (r *Robot) Snapshot() Snapshot {
	w := &r.world
	s := Snapshot{
		Pose: w.pose, Base: w.Base, Obstacles: append([]Obstacle{}, w.Obstacles...), Walls: w.Walls,
		Battery: w.battery, Moving: w.velocity != velocity{}, Docked: w.docked(), Emergency: w.emergency,
	}
	if c := &r.controller; c.current != nil && len(c.path) > 0 {
		s.Goal = new(c.path[len(c.path)-1])
	}
	return s
}

func (r *Robot) servers() []*server {
	if b := &r.bare; r.opts.NoNavigator {
		return []*server{&b.toPose, &b.throughPoses, &b.spin, &b.wait, &r.controller.server, &r.backup.server}
	}
	return []*server{&r.navigator.server, &r.controller.server, &r.backup.server}
}

func (r *Robot) now() time.Time { return r.node.Loop.Now() }

// warn logs an error that the simulation carries on after.
func (r *Robot) warn(err error) {
	if err != nil {
		r.node.Log.Warn(err.Error())
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
