package executor

import (
	"context"
	"errors"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/conditions"
	"bt_executor/internal/rosactions/course"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/rosactions/inputs"
	"bt_executor/internal/rosactions/leaffile"
	"bt_executor/internal/rosactions/lists"
	"bt_executor/internal/rosactions/nav2"
	"bt_executor/internal/rosactions/process"
	"bt_executor/internal/rosactions/schedule"
	"bt_executor/internal/yamlfile"
)

// This file collects the node types.

// leaves is what each kind of leaf shares from tree to tree.
type leaves struct {
	inputs     *inputs.Set
	conditions *conditions.Set
	operator   *rosactions.Operator
	senders    *rosactions.Senders
	services   *rosactions.Services
	publishers *rosactions.Publishers
	stops      *rosactions.Stops
	nav2       *nav2.Set
	aside      lists.Aside
	calendar   schedule.Calendar
	logWarning func(string)

	own       []function.Function // that the binary has
	functions *function.Set
	processes *process.Set
}

func (e *Executor) wireLeaves() {
	wake, holdsChanged := e.ticker.wake, func() { e.keepHolds(func(error) {}) }
	tracker := &course.Tracker{Goals: e.goals}
	e.inputs = inputs.New(e.node, e.clock, wake)
	e.conditions = conditions.New(e.inputs, tracker, e.opts.Holds.Stops, holdsChanged)
	e.senders = rosactions.NewSenders(e.node, e.goals, wake, tracker, e.conditions, e.opts.Holds.LeftTo, holdsChanged)
	e.senders.Stamp = e.clock.ROS
	e.operator, e.aside = e.senders.Operator, e.node.Loop.Aside
	e.calendar, e.logWarning = e.clock.ROS, func(text string) { e.node.Log.Warn(text) }
	e.services = &rosactions.Services{Node: e.node, Wake: wake}
	e.publishers = &rosactions.Publishers{Node: e.node, Wake: wake, Stamp: e.clock.ROS}
	e.stops = &rosactions.Stops{Publishers: e.publishers, Services: e.services, Goals: e.goals, Emergency: e.conditions.Emergency}
	e.nav2 = &nav2.Set{Settings: nav2.Defaults, Senders: e.senders, Services: e.services, Conditions: e.conditions, Inputs: e.inputs}
	if e.opts.Front != nil {
		e.nav2.Settings, e.operator.Navigates = e.opts.Front.Settings(), true
	}
	var life context.Context
	life, e.endLife = context.WithCancel(context.Background())
	e.own, e.functions, e.processes = e.opts.Functions, function.NewSet(life, e.node.Loop, e.log, wake), process.NewSet(life, e.node.Loop, e.log)
}

// Registry returns every node type: the built-in ones, the ROS leaves, Nav2's, some functions in Go, and those of the YAML and Python files.
// They can be checked, described and built, but only an Executor's own can be opened.
func Registry(types *rosmsg.Registry, nodeFiles []string, own ...function.Function) (*bt.Registry, error) {
	life, end := context.WithCancel(context.Background())
	l := leaves{own: own, nav2: &nav2.Set{Settings: nav2.Defaults}, processes: process.NewSet(life, nil, nil)}
	defer l.processes.Wait()
	defer end()
	registry, _, err := l.newRegistry(life, types, nodeFiles)
	return registry, err
}

// programs are the Python files of one load.
type programs []*process.Program

func (list programs) release() {
	for _, p := range list {
		p.Release()
	}
}

// newRegistry may be called away from the loop. The programs are to be released, also after an error.
func (l leaves) newRegistry(ctx context.Context, types *rosmsg.Registry, nodeFiles []string) (_ *bt.Registry, loaded programs, _ error) {
	registry := builtin.Registry()
	errs := []error{
		registry.Add(l.senders.NavigateToGoal(types), l.senders.ReturnToBase(types), l.senders.RosAction(types, nil),
			l.services.RosService(types), l.publishers.RosPublish(types), l.stops.ExecuteEmergencyProtocol(),
			l.operator.CheckOperator(), ordersSpec, lists.ForEach(l.aside, l.operator.GivesWay),
			schedule.Spec(l.calendar, l.operator.GivesWay, l.logWarning)),
		registry.Add(l.conditions.Specs(types)...),
		l.nav2.Register(registry, types),
		l.functions.Register(registry, types, l.own),
	}
	for _, path := range nodeFiles {
		if process.IsPython(path) {
			p, err := l.processes.Load(ctx, path)
			if errs = append(errs, err); p != nil {
				loaded, errs = append(loaded, p), append(errs, l.functions.Register(registry, types, p.Functions))
			}
			continue
		}
		text, err := yamlfile.ReadFile(path, yamlfile.MaxSize)
		if err == nil {
			err = leaffile.Parse(path, text).Register(registry, types)
		}
		errs = append(errs, err)
	}
	return registry, loaded, errors.Join(errs...)
}
