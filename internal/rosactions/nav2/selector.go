package nav2

import (
	"cmp"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

func (s *Set) selectors() []bt.Spec {
	return []bt.Spec{
		s.selector("PlannerSelector", "planner"), s.selector("ControllerSelector", "controller"), s.selector("SmootherSelector", "smoother"),
		s.selector("GoalCheckerSelector", "goal_checker"), s.selector("ProgressCheckerSelector", "progress_checker"),
	}
}

func (s *Set) selector(name, plugin string) bt.Spec {
	words, defaultPort, selectedPort := strings.ReplaceAll(plugin, "_", " "), "default_"+plugin, "selected_"+plugin
	return bt.Spec{
		Name: name, Instant: true, Steady: true,
		Doc: "Writes the name of the " + words + " to use, as in Nav2. That is the last one on a topic, or else the default. It fails if there is neither.",
		Ports: []bt.Port{
			{Name: "topic_name", Type: bind.Name, Default: plugin + "_selector", Doc: "A std_msgs/String topic, latched or not. An empty message goes back to the default."},
			{Name: defaultPort, Type: bt.String, Tolerant: true, Doc: "The name to use until a message comes."},
			outPort(selectedPort, bt.String, "The name."),
		},
		Returns: func(e *bt.Element, usual bt.Results) bt.Results {
			if choice, _ := bt.Literal[string](e, defaultPort); choice != "" {
				return bt.Only(bt.Success)
			}
			return usual
		},
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior {
			topicName, fallback, out := bind.Load[string](l, "topic_name"), bt.Input[string](l.Config, defaultPort), newOutput(l.Config, selectedPort)
			var heard string
			take := func(m rosmsg.Message) error {
				heard = m.Text("data")
				return nil
			}
			l.OnOpen(func(o *bt.Opening) {
				if t := s.listen(o, topicName, "std_msgs/msg/String", take, func() string { return heard }); t != nil && t.Count > 0 {
					t.Arrived(time.Time{}) // a choice outlasts the tree that heard it
				}
			})
			return bt.Func(func(n *bt.Node) bt.Status {
				choice := cmp.Or(heard, orZero(n, fallback))
				if choice == "" {
					return n.Fail("no " + words + " has been named on " + topicName + ", and there is no " + defaultPort)
				}
				out.write(n, choice)
				return bt.Success
			})
		}),
	}
}
