package executor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/inputs"
)

// overrunMemory is how long a slow tick stays a warning.
const overrunMemory = 10 * time.Second

// Finding is one line of /diagnostics.
type Finding struct {
	Name    string
	Level   inputs.Level
	Message string
}

// verdict is a finding that is well unless there is a problem.
func verdict(name string, level inputs.Level, problem, well string) Finding {
	if problem == "" {
		return Finding{name, inputs.OK, well}
	}
	return Finding{name, level, problem}
}

// Findings lists everything that is checked, well or not, so that a diagnostic that
// was raised is also seen to clear.
func (e *Executor) Findings() []Finding {
	list := []Finding{e.treeFinding(), e.goalFinding(), e.tickFinding(), e.guardianFinding()}
	if e.main != nil {
		list = append(list, e.leafFindings()...)
	}
	if e.params.Bool("use_sim_time") {
		problem := ""
		if e.clock.Waiting() {
			problem = "use_sim_time is set but /clock is silent, so timers and data ages stand still"
		}
		list = append(list, verdict("clock", inputs.Warn, problem, "following /clock"))
	}
	if dropped := e.monitor.Dropped().Total(); dropped > 0 {
		list = append(list, Finding{"observers", inputs.Warn, fmt.Sprintf("%d entries were dropped so that no tick had to wait", dropped)})
	}
	if e.opts.Health != nil {
		list = append(list, e.opts.Health()...)
	}
	return list
}

func (e *Executor) leafFindings() []Finding {
	list := []Finding{verdict("stop", inputs.Error, e.stops.Unheard(), "none has gone unheard")}
	for _, input := range e.inputs.Health() {
		list = append(list, verdict("input "+input.Topic, input.Level, input.Problem, input.Value))
	}
	servers := append(e.senders.Servers(), e.services.Servers()...)
	slices.SortFunc(servers, func(a, b rosactions.Server) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
	})
	for _, server := range slices.CompactFunc(servers, func(a, b rosactions.Server) bool { return a.Name == b.Name && a.Type == b.Type }) {
		level, problem := inputs.Warn, ""
		if server.Mismatch != nil {
			level, problem = inputs.Error, server.Mismatch.Error()
		} else if !server.Available {
			problem = fmt.Sprintf("no %s server of type %s is there", server.Kind, server.Type)
		}
		list = append(list, verdict("server "+server.Name, level, problem, "available"))
	}
	return list
}

func (e *Executor) treeFinding() Finding {
	if e.fault != "" {
		return Finding{"tree", inputs.Error, e.fault}
	}
	return Finding{"tree", inputs.OK, string(e.state)}
}

func (e *Executor) goalFinding() Finding {
	for _, g := range e.goals.Goals() {
		if g.Stuck() {
			return Finding{"goals", inputs.Error, fmt.Sprintf("%v is stuck: %s", g, g.Waiting())}
		}
	}
	return Finding{"goals", inputs.OK, fmt.Sprintf("%d open", len(e.goals.Goals()))}
}

func (e *Executor) tickFinding() Finding {
	t, problem := e.ticker, ""
	if t.overruns > 0 && e.node.Loop.Now().Sub(t.lastOverrun) < overrunMemory {
		problem = fmt.Sprintf("%d ticks have taken longer than the period of %v", t.overruns, t.period)
	}
	return verdict("ticks", inputs.Warn, problem, "on time")
}

// diagnosticArray returns the findings under the names that diagnostic_updater would give them.
// Those leave out the namespace, so robots that share a domain differ in hardware_id.
func (e *Executor) diagnosticArray() rosmsg.Message {
	node := e.node.Identity()
	var statuses []rosmsg.Message
	for _, f := range e.Findings() {
		statuses = append(statuses, rosmsg.Message{"level": uint8(f.Level), "name": node.Name + ": " + f.Name, "message": f.Message, "hardware_id": node.FullName()})
	}
	return rosmsg.Message{"header": rosmsg.Message{"stamp": rosmsg.Stamp(e.clock.ROS())}, "status": statuses}
}

var storyLevels = map[inputs.Level]story.Level{inputs.Warn: story.Warn, inputs.Error: story.Error}

func (e *Executor) storyInputs() []story.Input {
	var list []story.Input
	for _, in := range e.inputs.Health() {
		if !in.Received {
			in.Age = -1
		}
		list = append(list, story.Input{Topic: in.Topic, Type: in.Type, Value: in.Value, Age: in.Age, Level: storyLevels[in.Level], Problem: in.Problem})
	}
	return list
}
