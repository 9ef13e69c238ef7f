package conditions

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/inputs"
)

func (s *Set) rosCondition(types *rosmsg.Registry) bt.Spec {
	return bt.Spec{
		Name: "RosCondition", Kind: bt.KindCondition, Steady: true,
		Senses: func(e *bt.Element) bt.Sense { return senseExpression(e, types) },
		Doc: "Succeeds while an expression over the fields of a topic's last message is true. " +
			"Every message is evaluated, so a match between two ticks is not lost. Comparing NaN counts as no data.",
		Ports: slices.Concat([]bt.Port{
			bind.TopicPort, bind.TypePort,
			{Name: "expression", Type: bind.ExpressionType, Required: true, Doc: "A script over the message's fields and constants, the var.* ports and @keys, such as wrench.force.z>20."},
			{Name: "valid_if", Type: bind.ExpressionType, Doc: "An expression that a message must satisfy to count as data."},
			bind.VarPort,
		}, dataPorts("0", noDataFailure)),
		Check: func(c *bt.Check) {
			typ := bind.CheckFields(c, types)["message"]
			bind.CheckExpression(c, "expression", typ)
			bind.CheckExpression(c, "valid_if", typ)
		},
		New: s.constructor(func(c *condition, l *bind.Loader) {
			typ, err := types.Message(bind.Load[string](l, "type"))
			if l.Failed(err) {
				return
			}
			x := &expressionSensor{condition: l.Expression("expression", typ), validIf: l.Expression("valid_if", typ)}
			c.listen(l, "topic", typ.Name)
			c.sensor, c.settings = x, []setting{x.condition.Refresh}
			if x.validIf != nil {
				c.settings = append(c.settings, x.validIf.Refresh)
			}
		}),
	}
}

type expressionSensor struct {
	condition *bind.Expression
	validIf   *bind.Expression // may be nil
}

func (s *expressionSensor) judge(in *inputs.Input, _ bool) reading {
	m, err := in.Message()
	if err != nil {
		return reading{undecodable: err}
	}
	if why := s.validIf.Refuses(m); why != "" {
		return reading{unusable: "the message is not valid: " + why}
	}
	holds, err := s.condition.Test(m)
	if err != nil {
		return reading{unusable: err.Error()}
	}
	return reading{holds: holds, message: m.Read}
}

func (s *expressionSensor) Paths() []string {
	return s.validIf.AppendPaths(s.condition.AppendPaths([]string{}))
}

func (s *expressionSensor) Foresee(add func(work func(*rosmsg.View), done func())) {
	s.condition.Foresee(add)
	s.validIf.Foresee(add)
}

func (s *expressionSensor) criteria() criteria {
	return limitless([...]string{s.condition.String(), s.validIf.String()})
}

func (s *expressionSensor) explain(r reading) string { return s.condition.Explain(r.message, r.holds) }

func (s *expressionSensor) summary(r reading) string { return s.condition.Show(r.message) }
