package executor

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros/rosmsg"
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
func (e *Executor) Findings() []Finding { return e.findings(e.inputs.Health()) }

// findings takes the inputs' health, since the story has that apart.
func (e *Executor) findings(health []inputs.Health) []Finding {
	list := []Finding{verdict("tree", inputs.Error, e.fault, string(e.state)), e.goalFinding(), e.tickFinding(), e.guardianFinding()}
	if e.main != nil {
		list = append(list, e.leafFindings(health)...)
	}
	if e.params.Bool("use_sim_time") {
		problem := ""
		if e.clock.Waiting() {
			problem = "use_sim_time is set but /clock is silent, so timers and data ages stand still"
		}
		list = append(list, verdict("clock", inputs.Warn, problem, "following /clock"))
	}
	if e.saver != nil {
		list = append(list, e.saver.finding(e.setAside))
	}
	if e.opts.Recording.Dir != "" {
		list = append(list, troubled("recording", e.monitor.RecordingTrouble(), e.opts.Recording.Dir))
	}
	if dropped := e.monitor.Dropped().Total(); dropped > 0 {
		list = append(list, Finding{"observers", inputs.Warn, fmt.Sprintf("%d entries of the story were dropped: a tick looped, or a browser or the disk could not take them", dropped)})
	}
	if e.opts.Health != nil {
		list = append(list, e.opts.Health()...)
	}
	return list
}

func (e *Executor) leafFindings(health []inputs.Health) []Finding {
	list := []Finding{verdict("stop", inputs.Error, e.stops.Unheard(), "none has gone unheard")}
	if len(e.own)+len(e.programs) > 0 {
		list = append(list, verdict("leaves", inputs.Warn, e.functions.Problem(), "all answer, and end when halted"))
	}
	for _, input := range health {
		list = append(list, verdict("input "+input.Topic, input.Level, input.Problem, input.Value))
	}
	servers := map[string]inputs.Problem{}
	e.senders.Servers(servers)
	e.services.Servers(servers)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		list = append(list, verdict("server "+name, servers[name].Level, servers[name].Text, "available"))
	}
	return list
}

func (e *Executor) goalFinding() Finding {
	for _, g := range e.goals.Goals() {
		if g.Stuck() {
			return Finding{"goals", inputs.Error, fmt.Sprintf("%v is stuck: %s", g, g.WhyStuck())}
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

// Author returns the full name of the executor that may have published a DiagnosticArray, or "".
func Author(array rosmsg.Message) string {
	for _, status := range array.List("status") {
		if name := status.Text("hardware_id"); path.IsAbs(name) && status.Text("name") == path.Base(name)+": tree" {
			return name
		}
	}
	return ""
}

var storyLevels = map[inputs.Level]story.Level{inputs.Warn: story.Warn, inputs.Error: story.Error}

func (e *Executor) storyProblems() (list []story.Problem) {
	for _, f := range e.findings(nil) {
		if f.Level != inputs.OK {
			list = append(list, story.Problem{Name: f.Name, Level: storyLevels[f.Level], Text: f.Message})
		}
	}
	return list
}

func (e *Executor) storyInputs() []story.Input {
	var list []story.Input
	for _, in := range e.inputs.Health() {
		list = append(list, story.Input{Topic: in.Topic, Type: in.Type, Value: in.Value, Age: in.Age, Level: storyLevels[in.Level], Problem: in.Problem})
	}
	return list
}
