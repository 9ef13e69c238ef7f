package conditions

import (
	"cmp"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
)

// Operator knows whether a person has taken the robot over.
type Operator interface {
	// Defer notes that a leaf's tree leaves the robot to them by itself.
	Defer(*bind.Loader)
	// LeftTo says why the robot is left to them, or is "".
	LeftTo() string
}

// CheckOperator declares the guard that holds during an operator's turn.
func CheckOperator(o Operator) bt.Spec {
	return bt.Spec{
		Name: "CheckOperator", Kind: bt.KindCondition, Guard: true,
		Doc: "Succeeds once someone else has cancelled a goal that moves the robot, or has sent one of their own to Nav2. " +
			"It holds until `{goal}` is given again or `~/resume` is called.",
		New: bind.Leaf(func(l *bind.Loader) bt.Behavior {
			o.Defer(l)
			return &bt.Condition{
				Holds: func(*bt.Node) bool { return o.LeftTo() != "" },
				Why:   func(*bt.Node) string { return cmp.Or(o.LeftTo(), "nobody has taken over") },
			}
		}),
	}
}
