// Package function makes leaves of users' own functions, in whatever language. A function runs away from the loop, on a copy of
// its inputs, and reaches ROS only by asking its leaf. So it can neither hold up a tick nor leave a goal behind.
// The package may import rosactions, bind, ros, bt and loop.
//
// A run is one call of a function, as the loop sees it, and its work is the other side of that. A run that has been halted lingers until its work has ended.
package function

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/yamlfile"
)

// ResultPort takes what a function returns. Without it in the tree, an answer of no is a failure.
const ResultPort = "result"

// Function declares one.
type Function struct {
	Name, Doc string
	File      string
	Line      int

	Condition, Guard bool
	// Answers marks one that only gives an answer, whatever its ports.
	Answers         bool
	Inputs, Outputs []Port
	Servers         []rosactions.Server

	// Flaw is what is wrong with the declaration, if its language has found anything.
	Flaw error `json:"-"`
	// Open, if set, is called for each node; see [bt.Config.OnOpen].
	Open func(*bt.Opening) `json:"-"`
	// Start is called on the loop, and must not wait.
	Start func(*Run) Work `json:"-"`
}

// Port is an input or an output. One that is both is in both lists.
type Port struct {
	Name, Doc string
	Type      string // as docs/protocol.md lists them
	Default   string
	Optional  bool // a tree may leave it out
	Tolerant  bool // its key need have no value
}

// Of takes the declaration out of a leaf.Leaf, which shows nothing of it. Package leaf sets it.
var Of func(leaf any) Function

// Where returns its file:line.
func (f *Function) Where() string { return fmt.Sprintf("%s:%d", f.File, f.Line) }

// declared is a function that has been checked.
type declared struct {
	Function
	inputs, outputs []*Type
	servers         []*rosactions.Access
	moves           bool
}

// Register adds the leaves of some functions to a registry that has the shipped ones. The error joins a yamlfile.Error
// for each that is faulty. The others are added all the same. Those of a nil Set can be checked and described, but not run.
func (s *Set) Register(r *bt.Registry, types *rosmsg.Registry, functions []Function) error {
	var errs []error
	var specs []bt.Spec
	names := map[string]bool{}
	for _, f := range functions {
		d := &declared{Function: f}
		spec, err := d.declare(r, types)
		if names[f.Name] {
			err = fmt.Errorf("there are two leaves called %s", f.Name)
		}
		if names[f.Name] = true; err != nil {
			errs = append(errs, yamlfile.Error{File: f.File, Line: f.Line, Message: err.Error()})
			continue
		}
		spec.New = func(c *bt.Config) (bt.Behavior, error) { return s.newLeaf(d, c) }
		specs = append(specs, spec)
	}
	for _, spec := range specs { // only now, since a server takes its settings from the shipped leaf that this may replace
		r.Replace(spec)
	}
	return errors.Join(errs...)
}

func (d *declared) declare(r *bt.Registry, types *rosmsg.Registry) (spec bt.Spec, err error) {
	spec = bt.Spec{Name: d.Name, Kind: bt.KindAction, Doc: cmp.Or(d.Doc, "A function of your own."), Steady: true, Asks: d.asks}
	switch {
	case d.Condition && (len(d.Outputs) > 0 || d.sendsGoals()):
		return spec, fmt.Errorf("%s is a condition, so it can have no output and send no goal", d.Name)
	case d.Condition:
		spec.Kind, spec.Guard, spec.Steady = bt.KindCondition, d.Guard, false
	case d.Guard:
		return spec, fmt.Errorf("%s cannot be a guard, since it is no condition", d.Name)
	}
	if err := cmp.Or(d.Flaw, bind.CheckLeafName(r, d.Name), d.declarePorts(&spec, types)); err != nil {
		return spec, err
	}
	resource := ""
	for _, server := range d.Servers {
		access, err := server.Access(r)
		if err != nil {
			return spec, fmt.Errorf("%s: %w", d.Name, err)
		}
		if access.Moves || resource == "" {
			resource = access.Resource
		}
		d.servers, d.moves = append(d.servers, access), d.moves || access.Moves
	}
	if d.sendsGoals() {
		spec.Moves, spec.Resource = func(*bt.Element) bool { return d.moves }, func(*bt.Element) string { return resource }
	}
	spec.Check = func(c *bt.Check) {
		for _, access := range d.servers {
			access.Check(c)
		}
	}
	return spec, nil
}

func (d *declared) declarePorts(spec *bt.Spec, types *rosmsg.Registry) error {
	for i, p := range slices.Concat(d.Inputs, d.Outputs) {
		typ, err := ParseType(p.Type, types)
		if err == nil && p.Default != "" && bind.KeyIn(p.Default) == "" {
			err = typ.port.CheckText(p.Default)
		}
		if err != nil {
			return fmt.Errorf("port %s of %s: %w", p.Name, d.Name, err)
		} else if err := bind.CheckPortName(d.Name, p.Name); err != nil {
			return err
		}
		port := bt.Port{Name: p.Name, Dir: bt.Out, Type: typ.port, Doc: p.Doc}
		if i < len(d.Inputs) {
			port.Dir, port.Default, port.Required, port.Tolerant = bt.In, p.Default, p.Default == "" && !p.Optional, p.Tolerant
			d.inputs = append(d.inputs, typ)
		} else {
			d.outputs = append(d.outputs, typ)
		}
		switch twin := spec.Port(p.Name); {
		case twin == nil:
			spec.Ports = append(spec.Ports, port)
		case twin.Dir == bt.In && port.Dir == bt.Out:
			twin.Dir = bt.InOut
		default:
			return fmt.Errorf("%s has two ports called %s", d.Name, p.Name)
		}
	}
	if spec.Port(bind.ReasonPort.Name) == nil && !d.Condition {
		spec.Ports = append(spec.Ports, bind.ReasonPort)
	}
	return nil
}

func (d *declared) sendsGoals() bool {
	return slices.ContainsFunc(d.Servers, func(s rosactions.Server) bool { return s.Kind == rosactions.ActionKind })
}

// asks is true of a function that works something out, rather than does something.
func (d *declared) asks(e *bt.Element) bool {
	return !d.sendsGoals() && (d.Condition || d.Answers || d.writes(e))
}

// writes reports whether an element takes any of the outputs.
func (d *declared) writes(e *bt.Element) bool {
	return slices.ContainsFunc(d.Outputs, func(p Port) bool {
		b, _ := e.Binding(p.Name)
		return b.Key != ""
	})
}
