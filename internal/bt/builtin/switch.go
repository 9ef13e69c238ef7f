package builtin

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
)

func switchSpecs() []bt.Spec {
	var specs []bt.Spec
	details := "It compares on every tick. In format 4, equal numbers match however they are written. " +
		"A case may name a constant of the message that the variable comes from."
	for cases := 2; cases <= 6; cases++ {
		ports := []bt.Port{{Name: "variable", Type: bt.String, Tolerant: true, FixesKey: true, Doc: "The value to compare. If it is missing, the last child runs."}}
		var names []string
		for i := 1; i <= cases; i++ {
			names = append(names, fmt.Sprint("case_", i))
			ports = append(ports, bt.Port{Name: names[i-1], Type: bt.String, FixesKey: true, Doc: fmt.Sprintf("Selects child %d.", i)})
		}
		ports[0].Guesses = literalsOf(names...)
		specs = append(specs, bt.Spec{
			Pure: func(e *bt.Element) bool { // a guess is a case's own text, which an empty one cannot be
				return !slices.ContainsFunc(e.Family("case_"), func(b bt.Binding) bool { return b.Key != "" || b.Text == "" })
			},
			Name: fmt.Sprint("Switch", cases), Kind: bt.KindControl, Steady: true, Ports: ports, Check: checkCases, New: newSwitch,
			Doc: fmt.Sprintf("Runs the child of the first of %d cases that equals the variable, or else the last child. %s", cases, details),
		})
		details = "It compares as Switch2 does."
	}
	return specs
}

func checkCases(c *bt.Check) {
	cases := c.Spec.Ports[1:]
	wantChildren(c, len(cases)+1, len(cases)+1, fmt.Sprintf("%d children (one for each case, and a default)", len(cases)+1))
	if variable, _ := c.Binding("variable"); variable.Key != "" {
		c.Cases = &bt.Cases{Key: variable.Key}
		for _, port := range cases {
			c.Cases.Ports = append(c.Cases.Ports, port.Name)
		}
	}
	var taken []bt.Binding
	for i, port := range cases[:min(len(cases), max(0, len(c.Children)-1))] {
		if b, given := c.Binding(port.Name); !given {
			c.Unreachable(i, fmt.Sprintf("%s has no %s", c.Name, port.Name))
		} else if j := slices.IndexFunc(taken, func(earlier bt.Binding) bool { return sameCase(earlier.Text, b.Text, c.Format) }); j >= 0 {
			c.Unreachable(i, fmt.Sprintf("%s of %s is the same as %s", port.Name, c.Name, taken[j].Name))
		} else {
			taken = append(taken, b)
		}
	}
}

type switcher struct {
	ports   []*bt.Reader[string] // the variable, then the cases
	element *bt.Element
	chosen  int
}

func newSwitch(c *bt.Config) (bt.Behavior, error) {
	s := &switcher{element: c.Element}
	for _, port := range c.Spec.Ports {
		s.ports = append(s.ports, bt.Input[string](c, port.Name))
	}
	return remembering(c, s)
}

func (s *switcher) Tick(n *bt.Node) bt.Status {
	children := n.Children()
	if was := s.chosen; s.changed() {
		if s.chosen = s.choose(); s.chosen != was && (children[was].Status() == bt.Running || n.Resumed()) {
			variable, _ := s.ports[0].Get()
			n.Say(fmt.Sprintf("%s chose %s, as its variable is now %q", n.Name(), children[s.chosen].Name(), variable))
			children[was].Reset()
			n.Say("")
		}
	}
	result := children[s.chosen].Tick()
	if result.Done() {
		n.ResetChildren()
	}
	return result
}

func (*switcher) Halt(*bt.Node, string) {}

func (s *switcher) progress(m *bt.Memory) {
	if m.Running() {
		m.Count("chosen", &s.chosen)
	}
}

func (s *switcher) changed() bool {
	changed := false
	for _, port := range s.ports {
		if port.Changed() {
			changed = true
			_, _ = port.Get() // clears Changed
		}
	}
	return changed
}

func (s *switcher) choose() int {
	cases := s.ports[1:]
	if variable, err := s.ports[0].Get(); err == nil {
		for i, port := range cases {
			if value, err := port.Get(); err == nil && (s.matches(value, variable) || sameNumber(port, s.ports[0])) {
				return i
			}
		}
	}
	return len(cases)
}

func (s *switcher) matches(value, variable string) bool {
	if cases := s.element.Cases; cases != nil {
		for constant := range cases.Named(value) {
			if script.Equal(constant, script.StringValue(variable)) {
				return true
			}
		}
	}
	return sameCase(value, variable, s.element.Format)
}

// sameCase compares two texts. A bool in a key reads as 1 or 0, which are therefore true and false.
func sameCase(a, b string, format bt.Format) bool {
	if a == b || format == bt.Format3 {
		return a == b
	}
	x, isBoolX := literal.ParseBool(a)
	y, isBoolY := literal.ParseBool(b)
	return isBoolX && isBoolY && x == y || script.Equal(script.StringValue(a), script.StringValue(b))
}
