package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/bt"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

// script is what the scenario has said, so far, of the leaves of one name or type.
type script struct {
	acts   turns[act]
	leaves []*scripted
}

// act is one run of a scripted leaf.
type act struct {
	result  bt.Status // Running if it never ends
	after   time.Duration
	outputs []output
}

type output struct {
	port  string
	value any
}

// scripted is a leaf that does as its script says.
type scripted struct {
	script   *script
	node     *bt.Node
	writers  map[string]*bt.Writer // by port
	act      act
	since    time.Time
	asks     bool // as the real leaf does, it then takes no time while it guards a running branch
	question bt.Question
}

func (s *scripted) Tick(n *bt.Node) bt.Status {
	if n.Status().Done() && s.act.after > 0 {
		return n.Status() // as any action does until its parent resets it
	}
	if n.Status() != bt.Running {
		s.act, s.since = s.script.acts.next(), n.Now()
	}
	n.Say("scripted")
	_, stands := s.question.Stands(n)
	if end := s.since.Add(s.act.after); n.Now().Before(end) && !stands {
		n.WakeAt(end)
		return s.question.Await(n)
	}
	if s.asks {
		s.question.Give(n)
	}
	for _, o := range s.act.outputs {
		if w := s.writers[o.port]; w != nil {
			if err := w.Set(o.value); err != nil {
				n.Abort(err)
			}
		}
	}
	return s.act.result
}

func (*scripted) Halt(*bt.Node, string) {}

// equip makes every node type report its ticks, and lets any leaf, known or not, be scripted.
func (r *run) equip(registry *bt.Registry) error {
	var known []string
	for _, spec := range registry.Specs() {
		known = append(known, spec.Name)
		registry.Replace(r.equipped(*spec))
	}
	registry.Unknown = func(name string, kind bt.Kind) (bt.Spec, bool) {
		return r.equipped(bt.Spec{
			Name: name, Kind: kind, Ports: []bt.Port{{Name: "*", Dir: bt.InOut}},
			New: func(c *bt.Config) (bt.Behavior, error) {
				err := fmt.Errorf("no such leaf is known, and leaves: does not script it%s", spelling.DidYouMean(name, known))
				c.OnOpen(func(*bt.Opening) { r.unscripted = append(r.unscripted, &bt.Error{Element: c.Element, Err: err}) })
				return bt.Func(nil), nil // never ticked
			},
		}), kind.IsLeaf()
	}
	return nil
}

func (r *run) equipped(spec bt.Spec) bt.Spec {
	construct := spec.New
	spec.Steady = false // a script goes by ticks, and so may an expectation
	spec.New = func(c *bt.Config) (bt.Behavior, error) {
		script := cmp.Or(r.scripts[c.Name], r.scripts[c.Spec.Name])
		if script == nil || !c.Spec.Kind.IsLeaf() {
			behavior, err := construct(c)
			return &watched{behavior, r}, err
		}
		leaf := &scripted{script: script, node: c.Node, asks: c.Asks(), writers: map[string]*bt.Writer{}}
		for _, b := range c.Bindings {
			if b.Key != "" && b.Port.Dir != bt.In {
				leaf.writers[b.Name] = bt.Output(c, b.Name)
			}
		}
		c.OnOpen(func(*bt.Opening) { script.leaves = append(script.leaves, leaf) })
		return &watched{leaf, r}, nil
	}
	return spec
}

func (r *run) readLeaf(e entry) (apply func()) {
	s := r.scripts[e.Name]
	if s == nil || len(s.leaves) == 0 {
		r.refuseLeaf(e)
		return nil
	}
	var acts turns[act]
	for _, item := range yamlfile.List(e, e.Name) {
		acts = append(acts, r.act(s, item))
	}
	if len(acts) == 0 {
		r.Errorf(e.Line, "%s has no value; write SUCCESS, FAILURE, RUNNING or such as {succeed_after: 3s}", e.Name)
	}
	return func() {
		r.notef("%s is scripted as %s", e.Name, yamlfile.Flow(e.Value))
		s.acts = acts
		for _, leaf := range s.leaves {
			if leaf.node.Status() == bt.Running {
				leaf.act = s.acts.next()
			}
			leaf.node.WakeNow()
		}
	}
}

func (r *run) refuseLeaf(e entry) {
	var names []string
	for _, n := range r.tree.Nodes() {
		if n.Kind().IsLeaf() {
			names = append(names, n.Name(), n.Type())
		}
	}
	switch {
	case !slices.Contains(names, e.Name):
		r.Errorf(e.Line, "the tree has no leaf %.80q%s", e.Name, spelling.Hint(e.Name, names))
	case r.scripts[e.Name] == nil:
		r.Errorf(e.Line, "%s is not scripted from the start; put it under the scenario's own leaves: too", e.Name)
	default:
		r.Errorf(e.Line, "every %s is scripted by its name, so this would do nothing", e.Name)
	}
}

func (r *run) act(s *script, e entry) act {
	a := act{result: bt.Success}
	if e.Value.Kind != yaml.MappingNode {
		a.result, _ = bt.ParseStatus(r.choice(e, "SUCCESS", "FAILURE", "RUNNING"))
	} else {
		keys := r.Record(e, "succeed_after", "fail_after", "outputs")
		a.after = r.duration(keys[r.only(keys, "succeed_after", "fail_after")])
		if keys.Has("fail_after") {
			a.result = bt.Failure
		}
		for _, o := range r.Mapping(keys["outputs"]) {
			a.outputs = append(a.outputs, r.output(s, o))
		}
	}
	isCondition := func(leaf *scripted) bool { return leaf.node.Kind() == bt.KindCondition }
	if (a.result == bt.Running || a.after > 0) && slices.ContainsFunc(s.leaves, isCondition) {
		r.Errorf(e.Line, "%s is a condition, so it cannot take time", e.Name)
	}
	return a
}

func (r *run) output(s *script, e entry) output {
	var ports []string
	for _, leaf := range s.leaves {
		for port := range leaf.writers {
			ports = append(ports, port)
		}
	}
	if !slices.Contains(ports, e.Name) {
		r.Errorf(e.Line, "the tree gives %s no output port %.80q with a {key}%s", s.leaves[0].node.Name(), e.Name, spelling.Hint(e.Name, ports))
	}
	return output{e.Name, r.keyValue(e)}
}
