package nav2

import "bt_executor/internal/bt"

var goalPorts = []bt.Port{
	{Name: "goal", Tolerant: true, Doc: "The goal to watch. By default the navigator's key, or {goal}."},
	{Name: "goals", Tolerant: true, Doc: "The list of goals to watch. By default the navigator's key, or {goals}."},
}

// goalWatch notices a new goal: another value in a key of goalPorts, or the tree being outdated.
type goalWatch struct {
	keys     []change
	outdated bool
}

func (s *Set) watchGoal(c *bt.Config) *goalWatch {
	w := &goalWatch{}
	for i, key := range []string{s.Settings.GoalKey, s.Settings.GoalsKey} {
		if _, bound := c.Binding(goalPorts[i].Name); bound {
			w.keys = append(w.keys, change{cell: cellOf(c, goalPorts[i].Name)})
		} else { // a subtree may have its own goal, or none
			w.keys = append(w.keys, change{cell: c.Node.Blackboard().Cell(key)}, change{cell: c.Node.Blackboard().Cell("@" + key)})
		}
	}
	c.OnOutdate(func() { w.outdated = true })
	return w
}

// changed reports whether there has been a new goal since the last call.
func (w *goalWatch) changed() (changed bool) {
	changed, w.outdated = w.outdated, false
	for i := range w.keys {
		changed = w.keys[i].happened() || changed
	}
	return changed
}

func (s *Set) goalConditions() []bt.Spec {
	why := saying("there is a new goal", "there is no new goal")
	return []bt.Spec{{
		Name: "GoalUpdated", Kind: bt.KindCondition, Steady: true, Ports: goalPorts,
		Doc: "Succeeds once for each new goal that comes while its branch runs, as in Nav2. First in a ReactiveFallback, it so interrupts a recovery. " +
			"A goal that came before the branch was entered does not count, nor does writing the same value again.",
		New: func(c *bt.Config) (bt.Behavior, error) {
			goal := s.watchGoal(c)
			var branch bt.Watch
			return &bt.Condition{Why: why, Holds: func(n *bt.Node) bool {
				changed := goal.changed()
				return !branch.Begins(n) && changed
			}}, nil
		},
	}, {
		Name: "GlobalUpdatedGoal", Kind: bt.KindCondition, Steady: true, Ports: goalPorts,
		Doc: "Succeeds on its first tick, and then if there has been a new goal since its last tick, as in Nav2.",
		New: func(c *bt.Config) (bt.Behavior, error) {
			goal := s.watchGoal(c)
			goal.outdated = true
			return &bt.Condition{Why: why, Holds: func(*bt.Node) bool { return goal.changed() }}, nil
		},
	}}
}

// saying explains a condition with one text for each result.
func saying(yes, no string) func(*bt.Node) string {
	return func(n *bt.Node) string {
		if n.Last() == bt.Success {
			return yes
		}
		return no
	}
}
