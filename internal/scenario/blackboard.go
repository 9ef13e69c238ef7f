package scenario

import (
	"fmt"
	"math"

	"bt_executor/internal/bt"
	btscript "bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/yamlfile"
)

const boardFamily = "blackboard"

func boardParameter(key string) string { return boardFamily + "." + key }

// checkKey refuses a root key that no node uses.
func (r *run) checkKey(e entry) {
	if !r.keys[e.Name] && !r.understudies().keys[e.Name] {
		r.Errorf(e.Line, "the tree uses no blackboard key %.80q%s", e.Name, hintAmong(e.Name, r.keys))
	}
}

func (r *run) readKey(e entry) (apply func()) {
	r.checkKey(e)
	override := r.keyOverride(e)
	return func() {
		r.notef("{%s} is set to %s", e.Name, yamlfile.Flow(e.Value))
		_, err := r.params.Apply([]params.Override{override})
		r.must(err)
	}
}

// keyOverride returns the parameter that sets a root key.
func (r *reader) keyOverride(e entry) params.Override {
	o := params.Override{Name: boardParameter(e.Name), Value: r.value(e), Origin: fmt.Sprintf("%s:%d", r.Path, e.Line)}
	if number, ok := r.keyValue(e).(literal.Bare); ok {
		o.Spelling = number
	}
	return o
}

// keyValue is value, except that a number is read as a tree reads it and keeps its spelling: 0042 is not octal.
func (r *reader) keyValue(e entry) any {
	if e.Value.Style == 0 && btscript.LiteralValue(e.Value.Value).Kind().IsNumber() {
		return literal.Bare(e.Value.Value)
	}
	return r.value(e)
}

// isValue reports whether a key's value is the wanted number, bool or text, whichever of those it is stored as.
func isValue(got bt.Value, want any, tolerance float64) bool {
	switch want := want.(type) {
	case string:
		return !got.IsNone() && got.String() == want
	case bool:
		b, err := got.AsBool()
		return err == nil && b == want
	}
	x, err := got.AsDouble()
	number := btscript.ValueOf(want)
	y, _ := number.AsDouble()
	if x == y { // as doubles, which two large ids may be
		return err == nil && btscript.Equal(got, number)
	}
	return err == nil && math.Abs(x-y) <= tolerance
}
