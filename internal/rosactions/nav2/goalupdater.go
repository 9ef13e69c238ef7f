package nav2

import (
	"errors"
	"fmt"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// goalsUpdaterTopic carries nav_msgs/Goals.
const goalsUpdaterTopic = "goals_update"

func (s *Set) goalUpdater() bt.Spec {
	return bt.Spec{
		Name: "GoalUpdater", Kind: bt.KindDecorator, PassesThrough: true, Steady: true,
		Doc: "Lets a topic move the goal, and runs its child, as in Nav2. An update counts if it came after the goal did, and has a later stamp. " +
			"A pose comes on the navigator's goal_updater_topic, or goal_update, and a nav_msgs/Goals on " + goalsUpdaterTopic + ".",
		Ports: []bt.Port{
			{Name: "input_goal", Type: poseType, Tolerant: true, Doc: "The goal."},
			outPort("output_goal", poseType, "The last update that counts, or else the goal."),
			{Name: "input_goals", Type: goalsType, Tolerant: true, Doc: inputGoalsPort.Doc},
			outPort("output_goals", goalsType, "The last update that counts, or else that list."),
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			goal, list := bt.Input[rosmsg.Message](c, "input_goal"), bt.Input[goals](c, "input_goals")
			updaters := []*updater{
				s.newUpdater(c, "goal", s.Settings.GoalUpdaterTopic, "geometry_msgs/msg/PoseStamped", poseType, func(n *bt.Node) (bt.Value, time.Duration) {
					return goal.Value(), orZero(n, goal).Duration("header.stamp")
				}),
				s.newUpdater(c, "goals", goalsUpdaterTopic, "nav_msgs/msg/Goals", goalsType, func(n *bt.Node) (bt.Value, time.Duration) {
					return list.Value(), orZero(n, list).header.Duration("stamp")
				}),
			}
			return bt.Func(func(n *bt.Node) bt.Status {
				for _, u := range updaters {
					u.write(n)
				}
				return n.RunChild()
			}), nil
		},
	}
}

// updater is one pair of GoalUpdater's ports, with its topic.
type updater struct {
	input func(*bt.Node) (_ bt.Value, stamp time.Duration)
	typ   *bt.Type
	out   output
	goal  change
	topic *topic
	now   func() time.Time // on the clock of the stamps

	update rosmsg.Message // nil if none has come for this goal
	began  time.Time      // when the tree was opened or last outdated
}

func (s *Set) newUpdater(c *bt.Config, what, topicName, typeName string, typ *bt.Type, input func(*bt.Node) (bt.Value, time.Duration)) *updater {
	u := &updater{input: input, typ: typ, out: newOutput(c, "output_"+what), goal: change{cell: cellOf(c, "input_"+what)}}
	if u.out.Bound() {
		c.OnOpen(func(o *bt.Opening) {
			u.now = s.Senders.Stamp
			u.topic = s.listen(o, topicName, typeName, u.take, u.summary)
			u.forget()
		})
		c.OnOutdate(u.forget)
	}
	return u
}

func (u *updater) forget() {
	if u.now != nil { // or else it is not open yet
		u.update, u.began = nil, u.now()
	}
}

// keepUp drops an update that was meant for another goal.
func (u *updater) keepUp() {
	if u.goal.happened() {
		u.update = nil
	}
}

func (u *updater) take(m rosmsg.Message) error {
	switch {
	case m.Duration("header.stamp") == 0:
		return errors.New("it has no stamp")
	case m["goals"] != nil && len(m.List("goals")) == 0:
		return errors.New("it has no goals")
	case u.topic.Latched() && m.Time("header.stamp").Before(u.began):
		return nil // its publisher has kept it from an earlier navigation
	}
	err := u.typ.Check(script.ValueOf(m))
	if u.keepUp(); err == nil {
		u.update = m
	}
	return err
}

func (u *updater) summary() string {
	if u.update == nil {
		return "no update for this goal"
	}
	return fmt.Sprintf("an update stamped %.3f", u.update.Duration("header.stamp").Seconds())
}

func (u *updater) write(n *bt.Node) {
	u.keepUp()
	if value, stamp := u.input(n); u.update != nil && u.update.Duration("header.stamp") > stamp {
		u.out.write(n, u.update)
	} else {
		u.out.write(n, value.Any())
	}
}
