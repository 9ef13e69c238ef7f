package builtin

import (
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var scriptSpecs = []bt.Spec{
	{
		Name: "Script", Kind: bt.KindAction, Only: bt.Format4, Instant: true, Returns: always(bt.Success), Check: checkScript("code"),
		Doc:   "Runs a script, and succeeds.",
		Ports: []bt.Port{{Name: "code", Type: scriptType, Required: true, Doc: "The script."}},
		New:   func(c *bt.Config) (bt.Behavior, error) { return &scriptAction{newCode(c, "code")}, nil },
	},
	{
		Name: "ScriptCondition", Kind: bt.KindCondition, Steady: true, Only: bt.Format4, Returns: constantResult, Check: checkScript("code"),
		Doc:   "Succeeds if a script is true.",
		Ports: []bt.Port{{Name: "code", Type: scriptType, Required: true, Doc: "The script."}},
		New:   func(c *bt.Config) (bt.Behavior, error) { return &scriptCondition{newCode(c, "code")}, nil },
	},
	{
		Name: "Precondition", Kind: bt.KindDecorator, Steady: true, Only: bt.Format4, Check: checkScript("if"),
		Doc: "Starts its child only if a script is true. It does not evaluate the script again while the child runs.",
		Ports: []bt.Port{
			{Name: "if", Type: scriptType, Required: true, Doc: "The script."},
			guessed(input("else", statusType, "FAILURE", "What to return if it is false."), anyResult...),
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return remembering(c, &precondition{code: newCode(c, "if"), otherwise: bt.Input[bt.Status](c, "else")})
		},
	},
}

var scriptType = bt.TextType("script", script.Compile)

func checkScript(port string) func(*bt.Check) {
	return func(c *bt.Check) {
		c.WritesAny = isKey(c.Element, port)
		if program, ok := bt.Literal[*script.Program](c.Element, port); ok {
			c.UsesScript(program)
			if flaw := program.Flaw(); flaw != nil {
				c.Warnf("port %q of %s: %v", port, c.Spec.Name, flaw)
			}
		}
	}
}

// constantResult knows the answer of a condition that uses no key.
func constantResult(e *bt.Element, usual bt.Results) bt.Results {
	if len(e.Reads)+len(e.Writes) > 0 {
		return usual
	}
	if program, ok := bt.Literal[*script.Program](e, "code"); ok && program.IsConstant() {
		if holds, err := program.Bind(nil, nil).Decide(); err == nil {
			return bt.Only(bt.SuccessIf(holds))
		}
	}
	return usual
}

// code is a script in a port. One that comes from a key is bound again when the key is written.
type code struct {
	port    *bt.Reader[*script.Program]
	program *script.Program
	bound   bt.Script
}

func newCode(c *bt.Config, port string) code {
	s := code{port: bt.Input[*script.Program](c, port)}
	if program, err := s.port.Get(); err == nil {
		s.bind(c.Node, program)
	}
	return s
}

func (c *code) bind(n *bt.Node, program *script.Program) {
	c.program, c.bound = program, n.Bind(program)
}

func (c *code) script(n *bt.Node) bt.Script {
	if program := c.port.Must(n); program != c.program {
		c.bind(n, program)
	}
	return c.bound
}

func (c *code) test(n *bt.Node) bool {
	holds, err := c.script(n).Decide()
	if err != nil {
		n.Abort(err)
	}
	return holds
}

func (c *code) source() string {
	if c.program == nil {
		return ""
	}
	return c.program.String()
}

func (*code) Halt(*bt.Node, string) {}

type scriptAction struct{ code }

func (s *scriptAction) Tick(n *bt.Node) bt.Status {
	if _, err := s.script(n).Eval(); err != nil {
		n.Abort(err)
	}
	return bt.Success
}

type scriptCondition struct{ code }

func (s *scriptCondition) Tick(n *bt.Node) bt.Status { return bt.SuccessIf(s.test(n)) }

func (s *scriptCondition) Explain(*bt.Node) string { return s.source() }

type precondition struct {
	code
	otherwise *bt.Reader[bt.Status]
	open      bool // the script was true, and the child has not finished since
	refusal   string
	refusalOf *script.Program
}

func (p *precondition) Tick(n *bt.Node) bt.Status {
	otherwise := p.otherwise.Must(n)
	if p.open = p.open || p.test(n); !p.open {
		if p.refusalOf != p.program {
			p.refusalOf, p.refusal = p.program, fmt.Sprintf("%s found that %q is false", n.Name(), p.source())
		}
		n.Say(p.refusal)
		return otherwise
	}
	result := n.RunChild()
	p.open = result == bt.Running
	return result
}

func (p *precondition) Halt(*bt.Node, string) { p.open = false }

func (p *precondition) progress(m *bt.Memory) { m.Flag("open", &p.open) }
