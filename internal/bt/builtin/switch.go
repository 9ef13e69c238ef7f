package builtin

import (
	"fmt"
	"math"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

func switchSpecs() []bt.Spec {
	var specs []bt.Spec
	for cases := 2; cases <= 6; cases++ {
		ports := []bt.Port{{Name: "variable", Type: bt.String, Tolerant: true, FixesKey: true, Doc: "The value to look up. Without one, the last child runs."}}
		for i := 1; i <= cases; i++ {
			ports = append(ports, bt.Port{Name: fmt.Sprint("case_", i), Type: bt.String, FixesKey: true, Doc: fmt.Sprintf("The value that selects child %d.", i)})
		}
		specs = append(specs, bt.Spec{
			Name: fmt.Sprint("Switch", cases), Kind: bt.KindControl, Steady: true, Ports: ports, Check: checkCases, New: newSwitch,
			Doc: fmt.Sprintf("Runs the child of the first of %d cases that equals the variable, or else the last child. "+
				"It looks again on every tick. In format 4, equal numbers match however they are written.", cases),
		})
	}
	return specs
}

func checkCases(c *bt.Check) {
	cases := c.Spec.Ports[1:]
	wantChildren(c, len(cases)+1, len(cases)+1, fmt.Sprintf("%d children (one for each case, and a default)", len(cases)+1))
	taken := map[string]string{}
	for i, port := range cases[:min(len(cases), max(0, len(c.Children)-1))] {
		if b, given := c.Binding(port.Name); !given {
			c.Unreachable(i, fmt.Sprintf("%s has no %s", c.Name, port.Name))
		} else if earlier := taken[b.Text]; earlier != "" {
			c.Unreachable(i, fmt.Sprintf("%s of %s is the same as %s", port.Name, c.Name, earlier))
		} else {
			taken[b.Text] = port.Name
		}
	}
}

type switcher struct {
	ports   []*bt.Reader[string] // the variable, then the cases
	numeric bool
	chosen  int
}

func newSwitch(c *bt.Config) (bt.Behavior, error) {
	s := &switcher{numeric: c.Format == bt.Format4}
	for _, port := range c.Spec.Ports {
		s.ports = append(s.ports, bt.Input[string](c, port.Name))
	}
	return s, nil
}

func (s *switcher) Tick(n *bt.Node) bt.Status {
	children := n.Children()
	if was := s.chosen; s.changed() {
		if s.chosen = s.choose(); s.chosen != was && children[was].Status() == bt.Running {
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
			if value, err := port.Get(); err == nil && (value == variable || s.numeric && sameNumber(value, variable)) {
				return i
			}
		}
	}
	return len(cases)
}

func sameNumber(a, b string) bool {
	x, errX := script.StringValue(a).AsDouble()
	y, errY := script.StringValue(b).AsDouble()
	return errX == nil && errY == nil && nearlyEqual(x, y)
}

// nearlyEqual allows the epsilon of a 32-bit float, as BehaviorTree.CPP does.
func nearlyEqual(x, y float64) bool { return math.Abs(x-y) <= 0x1p-23 }
