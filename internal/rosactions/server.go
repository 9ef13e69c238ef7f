package rosactions

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/spelling"
)

// The kinds of server, as the generic leaves call the port for its name.
const (
	ActionKind  = "action"
	ServiceKind = "service"
)

// Server is an action or a service that a user's function says it uses.
type Server struct {
	Kind, Name, Type string
	Set              map[string]string // ports of the generic leaf
}

// serverKinds has, for each, the generic leaf, the part that is sent, and the ports that may be set.
var serverKinds = map[string]struct {
	leaf, part string
	settings   []string
}{
	ActionKind: {"RosAction", "goal", slices.Concat(nav2Settings, []string{
		"handover_timeout", "accept_timeout", "feedback_timeout", "retry_rejected", "retry_delay", "success_if", "frame", "wait_for_server",
	})},
	ServiceKind: {"RosService", "request", []string{"timeout", "success_if", "frame", "wait_for_server"}},
}

// nav2Settings are taken from the shipped leaf that is named after an action type of Nav2's.
var nav2Settings = []string{"resource", "inner_actions", "peer_actions", "sweep_on_abort", "nav2_server"}

// Access is the generic leaf for a Server, with every port settled.
type Access struct {
	spec     bt.Spec
	Moves    bool
	Resource string
}

// Access takes a registry that has the shipped leaves.
func (s Server) Access(r *bt.Registry) (*Access, error) {
	kind, known := serverKinds[s.Kind]
	if !known {
		return nil, fmt.Errorf("%.40q is neither %s nor %s", s.Kind, ActionKind, ServiceKind)
	}
	set := map[string]string{s.Kind: s.Name, "type": s.Type}
	if shipped := r.Lookup(path.Base(s.Type)); shipped != nil && s.Kind == ActionKind && strings.HasPrefix(s.Type, "nav2_msgs/") {
		for _, name := range nav2Settings {
			if p := shipped.Port(name); p != nil && p.Default != "" {
				set[name] = p.Default
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Set)) {
		if !slices.Contains(kind.settings, name) {
			return nil, fmt.Errorf("the %s %s has no setting %.40q%s", s.Kind, s.Name, name, spelling.Hint(name, kind.settings))
		}
		set[name] = s.Set[name]
	}
	d := &bind.Derived{Base: r.Lookup(kind.leaf)}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if set[name] == "" || bind.KeyIn(set[name]) != "" {
			return nil, fmt.Errorf("%s of the %s %s must be written out", name, s.Kind, s.Name)
		} else if err := d.CheckTarget(name, set[name]); err != nil {
			return nil, err
		}
		d.Set = append(d.Set, bt.Attr{Name: name, Value: set[name]})
	}
	d.Set = append(d.Set, bt.Attr{Name: kind.part, Value: "{}"})
	a := &Access{spec: d.Spec()}
	if blank := (&bt.Element{Spec: &a.spec}); s.Kind == ActionKind {
		if a.Moves = a.spec.Moves(blank); a.Moves && set["resource"] == "" {
			d.Set = append(d.Set, bt.Attr{Name: "resource", Value: baseResource})
		}
		a.Resource = a.spec.Resource(blank)
	}
	return a, nil
}

// element stands where e does, and has none of its ports.
func (a *Access) element(e *bt.Element) *bt.Element {
	spec := a.spec
	spec.Name = e.Spec.Name
	return &bt.Element{Spec: &spec, Name: e.Name, File: e.File, Line: e.Line, Format: e.Format}
}

// Check reports a type that is not known.
func (a *Access) Check(c *bt.Check) {
	inner := &bt.Check{Element: a.element(c.Element), Report: c.Report}
	a.spec.Check(inner)
	c.ExtraWeight += inner.Weight()
}

// Client is for the constructor of the node. outdated reports whether the function may no longer want the goal that it was halted with.
func (a *Access) Client(c *bt.Config, outdated func() bool) (Client, error) {
	behavior, err := a.spec.New(&bt.Config{Element: a.element(c.Element), Node: c.Node})
	if err != nil {
		return nil, err
	}
	c.Remember(nil) // a function starts afresh
	if g, sendsGoals := behavior.(*goalLeaf); sendsGoals {
		return newGoalClient(g, outdated), nil
	}
	return &serviceClient{leaf: behavior.(*serviceLeaf)}, nil
}
