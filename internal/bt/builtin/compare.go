package builtin

import (
	"fmt"
	"math"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var compareSpecs = []bt.Spec{
	compareSpec("BlackboardCheckInt", longType, equal[int64]),
	compareSpec("BlackboardCheckDouble", doubleType, nearlyEqual),
	compareSpec("BlackboardCheckString", bt.String, equal[string]),
	compareSpec("BlackboardCheckBool", bt.Bool, equal[bool]),
}

// nearlyEqual allows the epsilon of a 32-bit float, as BehaviorTree.CPP does.
func nearlyEqual(x, y float64) bool { return math.Abs(x-y) <= 0x1p-23 }

// sameNumber reports whether one port holds a number, and the other holds or spells it. A number has no one text to compare.
func sameNumber[T any](a, b *bt.Reader[T]) bool {
	x, y := a.Value(), b.Value()
	return (x.Kind().IsNumber() || y.Kind().IsNumber()) && script.Equal(x, y)
}

func equal[T comparable](a, b T) bool { return a == b }

// literalsOf returns the Guesses of a port that is only compared with some others.
func literalsOf(ports ...string) func(*bt.Element) []string {
	return func(e *bt.Element) (texts []string) {
		for _, port := range ports {
			if b, given := e.Binding(port); given {
				texts = append(texts, b.Text)
			}
		}
		return append(texts, "")
	}
}

func compareSpec[T any](name string, t *bt.Type, same func(a, b T) bool) bt.Spec {
	return bt.Spec{
		Name: name, Kind: bt.KindDecorator, Only: bt.Format3, Counterpart: "Precondition",
		Doc: "Runs its child while two values of type " + t.Name() + " are equal. It halts the child when they differ, or one is missing.",
		Ports: []bt.Port{
			{Name: "value_A", Type: t, Tolerant: true, Guesses: literalsOf("value_B"), Doc: "One value."},
			{Name: "value_B", Type: t, Tolerant: true, Guesses: literalsOf("value_A"), Doc: "The other."},
			guessed(input("return_on_mismatch", statusType, "FAILURE", "What to return when they differ."), anyResult...),
		},
		Pure: func(e *bt.Element) bool { return !isKey(e, "value_A") || !isKey(e, "value_B") },
		New: func(c *bt.Config) (bt.Behavior, error) {
			a, b := bt.Input[T](c, "value_A"), bt.Input[T](c, "value_B")
			onMismatch := bt.Input[bt.Status](c, "return_on_mismatch")
			textA, _ := c.Attr("value_A")
			textB, _ := c.Attr("value_B")
			mismatch := fmt.Sprintf("%s found that %s is not %s", c.Name, textA, textB)
			return bt.Func(func(n *bt.Node) bt.Status {
				x, errX := a.Get()
				y, errY := b.Get()
				if errX == nil && errY == nil && (same(x, y) || sameNumber(a, b)) {
					return n.RunChild()
				}
				n.Say(mismatch)
				n.Child().Reset()
				if result, err := onMismatch.Get(); err == nil {
					return result
				}
				return bt.Failure
			}), nil
		},
	}
}
