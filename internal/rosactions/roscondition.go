package rosactions

import (
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

var topicPort = bt.Port{Name: "topic", Type: rosName, Required: true, Doc: "The topic's name."}

func (e *Env) messageParts(typeName string) (map[string]*rosmsg.Type, error) {
	typ, err := e.Types.Message(typeName)
	return map[string]*rosmsg.Type{"message": typ}, err
}

func (e *Env) rosCondition() bt.Spec {
	return bt.Spec{
		Name: "RosCondition", Kind: bt.KindCondition,
		Doc: "Succeeds while an expression over the fields of a topic's last message is true. " +
			"Every message is judged, so one that makes it true between two ticks is not lost. Comparing NaN counts as no data.",
		Ports: slices.Concat([]bt.Port{
			topicPort, typePort,
			{Name: "expression", Type: expressionType, Required: true, Doc: "A script over the message's fields and constants, the var.* ports and @keys, such as `wrench.force.z > 20`."},
			{Name: "valid_if", Type: expressionType, Doc: "An expression that a message must satisfy to count as data."},
			varPort,
		}, dataPorts("0", noDataFailure)),
		Check: func(c *bt.Check) {
			typ := checkFields(c, e.messageParts)["message"]
			checkExpression(c, "expression", typ)
			checkExpression(c, "valid_if", typ)
		},
		New: e.online(func(c *bt.Config) (bt.Behavior, error) {
			l := &loader{Config: c}
			typ, err := e.Types.Message(load[string](l, "type"))
			if err != nil {
				return nil, err
			}
			s := &expressionSensor{condition: loadExpression(l, "expression", typ), validIf: loadExpression(l, "valid_if", typ)}
			if l.err != nil {
				return nil, l.err
			}
			return e.newCondition(c, typ.Name, s)
		}),
	}
}

type expressionSensor struct {
	condition *expression
	validIf   *expression // may be nil
}

func (s *expressionSensor) configure() (bool, error) {
	changed, err := s.condition.configure()
	if err != nil || s.validIf == nil {
		return changed, err
	}
	alsoChanged, err := s.validIf.configure()
	return changed || alsoChanged, err
}

func (s *expressionSensor) judge(in *input, _ bool) reading {
	m, err := in.message()
	if err != nil {
		return reading{undecodable: err}
	}
	if s.validIf != nil {
		if valid, _ := s.validIf.test(m); !valid {
			return reading{unusable: true, message: m}
		}
	}
	holds, err := s.condition.test(m)
	return reading{holds: holds, unusable: err != nil, message: m}
}

func (s *expressionSensor) explain(r reading) string {
	if !r.unusable {
		return s.condition.explain(r.message, r.holds)
	}
	if why := s.validIf.refuses(r.message); why != "" {
		return "the message is not valid: " + why
	}
	return s.condition.refuses(r.message)
}

func (s *expressionSensor) summary(r reading) string { return s.condition.show(r.message) }
