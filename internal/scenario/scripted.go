package scenario

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
)

// scripted is a node that does as its script says.
type scripted struct {
	script  *script
	node    *bt.Node
	writers map[string]*bt.Writer // by port
	// children runs them; nil unless the script ever asks for that.
	children bt.Behavior

	act      act
	since    time.Time
	asks     bool // as the real leaf does, it then takes no time while it guards a running branch
	question bt.Question
}

func (s *script) newNode(c *bt.Config, runChildren func(*bt.Config) (bt.Behavior, error)) (_ bt.Behavior, err error) {
	n := &scripted{script: s, node: c.Node, asks: c.Asks(), writers: map[string]*bt.Writer{}}
	for _, b := range c.Bindings {
		if isOutput(b) {
			n.writers[b.Name] = bt.Output(c, b.Name)
		}
	}
	if s.runsChildren && !c.Spec.Kind.IsLeaf() {
		n.children, err = runChildren(c)
	}
	c.OnOpen(func(opening *bt.Opening) {
		s.nodes = append(s.nodes, n)
		opening.OnClose(func() { s.nodes = slices.DeleteFunc(s.nodes, func(other *scripted) bool { return other == n }) })
	})
	return n, err
}

func isOutput(b bt.Binding) bool { return b.Key != "" && b.Port.Dir != bt.In }

func (s *scripted) Tick(n *bt.Node) bt.Status {
	switch {
	case n.Status().Done() && s.act.after > 0:
		return n.Status() // as any action does until its parent resets it
	case n.Status() != bt.Running:
		s.act, s.since = s.script.next(), n.Now()
	case n.Resumed(): // which for a node with children is no new run
		s.act, s.since = s.script.latest, n.Now()
	}
	if s.act.children {
		return s.children.Tick(n)
	}
	n.Say("scripted")
	s.Halt(n, "") // a step may have changed the script while the children ran
	n.ResetChildren()
	_, stands := s.question.Stands(n)
	if end := s.since.Add(s.act.after); n.Now().Before(end) && !stands {
		n.WakeAt(end)
		return s.question.Await(n)
	}
	if s.asks {
		s.question.Give(n)
	}
	for _, o := range s.act.outputs {
		if err := s.write(o); err != nil {
			n.Abort(err)
		}
	}
	return s.act.result
}

func (s *scripted) write(o output) error {
	if inner := s.node.Subtree(); inner != nil {
		return inner.Blackboard.Set(o.name, o.value)
	}
	if w := s.writers[o.name]; w != nil {
		return w.Set(o.value)
	}
	return nil // another node of this script has the port
}

func (s *scripted) Halt(n *bt.Node, cause string) {
	if s.children != nil {
		s.children.Halt(n, cause)
	}
}
