package nav2

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// This file gives the leaves of config/nav2_nodes.yaml what Nav2's do besides their call.

// habit changes a node that has just been made.
type habit func(c *bt.Config, leaf *habitual)

var habits = map[string][]habit{
	"Spin":                     {countsRecovery},
	"BackUp":                   {countsRecovery},
	"Wait":                     {countsRecovery},
	"AssistedTeleop":           {countsRecovery, forgivesAbort},
	"ClearEntireCostmap":       {countsRecovery},
	"ClearCostmapExceptRegion": {countsRecovery},
	"ClearCostmapAroundRobot":  {countsRecovery},
	"ClearCostmapAroundPose":   {countsRecovery},
	"ComputePathToPose":        {emptiesPlan},
	"ComputePathThroughPoses":  {emptiesPlan},
	"ComputeRoute":             {emptiesPlan},
	"ComputeAndTrackRoute":     {emptiesProgress},
	"SmoothPath":               {dropsFailedPath},
}

// habitual is a leaf with habits. Any of them may be nil.
type habitual struct {
	bt.Behavior
	before                    func(n *bt.Node) // each tick
	succeeded, failed, halted func()
}

func (h *habitual) Tick(n *bt.Node) bt.Status {
	if n.Status().Done() { // it only repeats its result
		return h.Behavior.Tick(n)
	}
	if h.before != nil {
		h.before(n)
	}
	result := h.Behavior.Tick(n)
	if result == bt.Failure && h.failed != nil {
		h.failed()
	} else if result == bt.Success && h.succeeded != nil {
		h.succeeded()
	}
	return result
}

func (h *habitual) Halt(n *bt.Node, cause string) {
	if h.Behavior.Halt(n, cause); h.halted != nil {
		h.halted()
	}
}

func (h *habitual) Explain(n *bt.Node) string { return h.Behavior.(bt.Explainer).Explain(n) }

func (s *Set) addHabits(r *bt.Registry) {
	for name, list := range habits {
		spec := *r.Lookup(name)
		plain := spec.New
		spec.New = func(c *bt.Config) (bt.Behavior, error) {
			behavior, err := plain(c)
			if err != nil {
				return nil, err
			}
			leaf := &habitual{Behavior: behavior}
			for _, add := range list {
				add(c, leaf)
			}
			return leaf, nil
		}
		if wait := s.Settings.ServiceWait; wait > 0 && spec.Port("service_name") != nil {
			spec.Ports = slices.Clone(spec.Ports)
			spec.Port("wait_for_server").Default = wait.String()
		}
		r.Replace(spec)
	}
}

// isRecovery reads the port of that name. A leaf without it is always one.
func isRecovery(c *bt.Config) func(*bt.Node) bool {
	if c.Spec.Port("is_recovery") == nil {
		return func(*bt.Node) bool { return true }
	}
	return bt.Input[bool](c, "is_recovery").Must
}

func countsRecovery(c *bt.Config, leaf *habitual) {
	counts, counter := isRecovery(c), c.Node.Blackboard().Cell("@"+RecoveriesKey)
	leaf.before = func(n *bt.Node) {
		if !n.Fresh() || counter.Get().IsNone() || !counts(n) {
			return
		}
		if count, err := counter.Get().AsInt(); err == nil {
			counter.Store(script.ValueOf(count + 1))
		}
	}
}

func forgivesAbort(c *bt.Config, leaf *habitual) {
	recovers := isRecovery(c)
	leaf.Behavior.(interface{ ForgiveAbort(func(*bt.Node) bool) }).ForgiveAbort(func(n *bt.Node) bool { return !recovers(n) })
}

// emptiesPlan leaves no plan for an earlier goal, which a tree that replans only for an invalid path would go on following.
func emptiesPlan(c *bt.Config, leaf *habitual) {
	leaf.failed = emptier(c, "nav2_msgs/action/ComputeRoute_Result", "path", "route")
	leaf.halted = leaf.failed
}

// emptiesProgress leaves nothing of a route that is over, which a FollowPath beside the next would set off on.
func emptiesProgress(c *bt.Config, leaf *habitual) {
	leaf.failed = emptier(c, "nav2_msgs/action/ComputeAndTrackRoute_Feedback", "path", "route", "last_node_id", "next_node_id", "current_edge_id", "rerouted")
	leaf.succeeded, leaf.halted = leaf.failed, leaf.failed
}

// emptier returns what gives each of some outputs that has a value the zero of a type's field of that name.
func emptier(c *bt.Config, typeName string, ports ...string) func() {
	cells := map[string]*script.Cell{}
	for _, port := range ports {
		if cell := cellOf(c, port); cell != nil {
			cells[port] = cell
		}
	}
	return func() {
		typ, _ := rosmsg.Embedded().Message(typeName) // which is there
		for port, cell := range cells {
			if !cell.Get().IsNone() {
				cell.Store(script.ValueOf(typ.Zero()[port]))
			}
		}
	}
}

// dropsFailedPath takes back the path of an aborted goal, which may be one that collides.
func dropsFailedPath(c *bt.Config, leaf *habitual) {
	cell := cellOf(c, "smoothed_path")
	if cell == nil {
		return
	}
	var last, beforeAnswers bt.Value
	var answered bool
	leaf.before = func(*bt.Node) {
		last = cell.Get()
		beforeAnswers, answered = cell.BeforeAnswers()
	}
	leaf.failed = func() {
		if answered {
			cell.StoreAnswer(last, beforeAnswers)
		} else {
			cell.Store(last)
		}
	}
}
