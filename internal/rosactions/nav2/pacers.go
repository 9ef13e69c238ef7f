package nav2

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/rosactions/conditions"
)

// pollPeriod is how often a node that waits for the robot to move looks at it.
const pollPeriod = 100 * time.Millisecond

var distancePorts = []bt.Port{{Name: "distance", Type: amount, Default: "1.0", Doc: "How far, in metres and in a straight line."}, globalFramePort, baseFramePort}

// pacers declares the decorators that are like RateController.
func (s *Set) pacers() []bt.Spec {
	spec := func(name, doc string, ports []bt.Port, build func(*bt.Config) bt.Func) bt.Spec {
		return bt.Spec{
			Name: name, Kind: bt.KindDecorator, Repeats: true, PassesThrough: true, Ports: ports,
			Doc: doc + " It ticks its child at once, and between runs returns RUNNING, so it belongs in a PipelineSequence.",
			New: func(c *bt.Config) (bt.Behavior, error) { return build(c), nil },
		}
	}
	specs := []bt.Spec{
		spec("DistanceController", "Runs its child again when the robot is a distance from where the child last succeeded, as in Nav2. "+
			"It fails if TF does not have the robot. In the navigator, a new goal ends the wait.", distancePorts, s.distanceController),
		spec("GoalUpdatedController", "Runs its child again for each new goal, as in Nav2.", goalPorts, s.goalUpdatedController),
		spec("SpeedController", "Runs its child again at a rate that rises with the robot's speed, and for each new goal, as in Nav2.", slices.Concat([]bt.Port{
			{Name: "min_rate", Type: frequency, Default: "0.1", Doc: "Runs per second at min_speed and under."},
			{Name: "max_rate", Type: frequency, Default: "1.0", Doc: "Runs per second at max_speed and over, and in the first period."},
			{Name: "min_speed", Type: amount, Default: "0.0", Doc: "In metres a second."},
			{Name: "max_speed", Type: amount, Default: "0.5", Doc: "In metres a second."},
		}, goalPorts), s.speedController),
	}
	specs[0].Returns = bt.Also(bt.Failure, bt.Running)
	return specs
}

func (s *Set) goalUpdatedController(c *bt.Config) bt.Func {
	goal, pacer := s.watchGoal(c), builtin.NewPacer(c, "a new goal")
	return func(n *bt.Node) bt.Status {
		if goal.changed() {
			pacer.Outdate()
		}
		return pacer.Tick(n, func(*bt.Node) bool { return false })
	}
}

func (s *Set) distanceController(c *bt.Config) bt.Func {
	distance, robot, pacer := bt.Input[float64](c, "distance"), s.locator(c), builtin.NewPacer(c, "the robot to move on")
	var start point
	return func(n *bt.Node) bt.Status {
		at, err := robot.robotIn(n, robot.global.name(n))
		if err != nil {
			n.Say(n.Name() + " failed (" + err.Error() + ")")
			n.ResetChildren()
			return bt.Failure
		}
		here := originOf(at)
		result := pacer.Tick(n, func(*bt.Node) bool { return here.to(start) >= distance.Must(n) })
		if n.Fresh() || result == bt.Success {
			start = here
		}
		n.WakeAt(n.Now().Add(pollPeriod))
		return result
	}
}

func (s *Set) speedController(c *bt.Config) bt.Func {
	minRate, maxRate := bt.Input[float64](c, "min_rate"), bt.Input[float64](c, "max_rate")
	minSpeed, maxSpeed := bt.Input[float64](c, "min_speed"), bt.Input[float64](c, "max_speed")
	goal, pacer := s.watchGoal(c), builtin.NewPacer(c, "its next period")
	var odometry *conditions.Odometry
	c.OnOpen(func(o *bt.Opening) { odometry = s.Conditions.Odometry(o, s.Settings.OdomTopic) })

	var timer bt.Timer
	startPeriod := func(n *bt.Node, rate float64) {
		timer.Start(n, time.Duration(min(float64(time.Second)/rate, float64(ledger.Forever))))
	}
	due := func(n *bt.Node) bool {
		if !timer.Expired(n) {
			return false
		}
		switch speed, slow, fast := odometry.Speed(), minSpeed.Must(n), maxSpeed.Must(n); {
		case speed >= fast:
			startPeriod(n, maxRate.Must(n))
		case speed <= slow:
			startPeriod(n, minRate.Must(n))
		default:
			share := (speed - slow) / (fast - slow)
			startPeriod(n, (1-share)*minRate.Must(n)+share*maxRate.Must(n))
		}
		return true
	}
	return func(n *bt.Node) bt.Status {
		if goal.changed() || n.Fresh() {
			pacer.Outdate()
			startPeriod(n, maxRate.Must(n))
		}
		result := pacer.Tick(n, due)
		if result == bt.Success && timer.Expired(n) {
			n.WakeNow()
		}
		return result
	}
}
