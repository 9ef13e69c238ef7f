package script

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"bt_executor/internal/literal"
)

// function is one that a script can call.
type function struct {
	usage       string
	least, most int // arguments
	takes       argument
	run         func(s *Bound, call *node) (Value, *fault)
}

// argument is what a function takes first.
type argument uint8

const (
	takesNumber argument = iota
	takesPose
	takesList
	takesItems // a list, or x in list: expression
)

var functions = map[string]*function{
	"abs":      {"abs(x)", 1, 1, takesNumber, ofNumber(abs)},
	"floor":    {"floor(x)", 1, 1, takesNumber, ofNumber(rounding(math.Floor))},
	"ceil":     {"ceil(x)", 1, 1, takesNumber, ofNumber(rounding(math.Ceil))},
	"round":    {"round(x) or round(x, decimals)", 1, 2, takesNumber, (*Bound).round},
	"sqrt":     {"sqrt(x)", 1, 1, takesNumber, ofDouble(math.Sqrt)},
	"sin":      {"sin(x)", 1, 1, takesNumber, ofDouble(math.Sin)},
	"cos":      {"cos(x)", 1, 1, takesNumber, ofDouble(math.Cos)},
	"isfinite": {"isfinite(x)", 1, 1, takesNumber, ofNumber(isFinite)},
	"atan2":    {"atan2(y, x)", 2, 2, takesNumber, ofDoubles(math.Atan2)},
	"hypot":    {"hypot(x, y) or hypot(x, y, z)", 2, 3, takesNumber, ofDoubles(math.Hypot)},
	"yaw":      {"yaw(pose)", 1, 1, takesPose, (*Bound).yaw},
	"len":      {"len(list)", 1, 1, takesList, (*Bound).length},
	"append":   {"append(list, item)", 2, 2, takesList, (*Bound).appendArgument},
	"any":      {"any(x in list: x > 0) or any(list)", 1, 1, takesItems, seeking(true)},
	"all":      {"all(x in list: x > 0) or all(list)", 1, 1, takesItems, seeking(false)},
	"join":     {"join(list) or join(list, ', ')", 1, 2, takesItems, (*Bound).joinItems},
	"min":      {"min(a, b) or min(list)", 1, MaxLength, takesItems, extreme(-1)},
	"max":      {"max(a, b) or max(list)", 1, MaxLength, takesItems, extreme(1)},
}

func functionNames() []string { return slices.Sorted(maps.Keys(functions)) }

// function returns the function of a call.
func (n *node) function() *function { return n.value.ref.(*function) }

// first returns what a call takes first. Several arguments of min and max are numbers.
func (n *node) first() argument {
	if f := n.function(); f.most < MaxLength || n.a.c == nil {
		return f.takes
	}
	return takesNumber
}

// number evaluates an argument, which must give a number or the text of one.
func (s *Bound) number(argument *node) (Value, *fault) {
	v, f := s.eval(argument.a)
	if f != nil {
		return Value{}, f
	}
	return argument.a.numberIn(v)
}

func (n *node) numberIn(v Value) (Value, *fault) {
	number, ok := v.asNumber()
	if !ok {
		return Value{}, n.faultf("%s is not a number", v.describe())
	}
	return number.asResult(), nil
}

func ofNumber(apply func(Value) Value) func(*Bound, *node) (Value, *fault) {
	return func(s *Bound, call *node) (Value, *fault) {
		x, f := s.number(call.a)
		return apply(x), f
	}
}

func ofDouble(apply func(float64) float64) func(*Bound, *node) (Value, *fault) {
	return ofNumber(func(x Value) Value { return DoubleValue(apply(x.number())) })
}

// ofDoubles applies a function to the first two arguments, then to that result and the third.
func ofDoubles(apply func(x, y float64) float64) func(*Bound, *node) (Value, *fault) {
	return func(s *Bound, call *node) (Value, *fault) {
		x, f := s.number(call.a)
		for argument := call.a.c; argument != nil && f == nil; argument = argument.c {
			var y Value
			y, f = s.number(argument)
			x = DoubleValue(apply(x.number(), y.number()))
		}
		return x, f
	}
}

func abs(x Value) Value {
	if math.Signbit(x.number()) {
		return negate(x)
	}
	return x
}

func isFinite(x Value) Value { return truthValue(math.Abs(x.number()) <= math.MaxFloat64) }

// rounding leaves an Int as it is, with all its digits.
func rounding(round func(float64) float64) func(Value) Value {
	return func(x Value) Value {
		if x.kind == Int {
			return x
		}
		return DoubleValue(round(x.number()))
	}
}

func (s *Bound) round(call *node) (Value, *fault) {
	const mostDecimals = 15
	x, f := s.number(call.a)
	scale := 1.0
	if second := call.a.c; second != nil && f == nil {
		var v Value
		if v, f = s.number(second); f != nil {
			return Value{}, f
		}
		decimals, err := v.AsInt()
		if err != nil || decimals < 0 || decimals > mostDecimals {
			return Value{}, second.a.faultf("round keeps 0 to %d decimals, not %s", mostDecimals, v)
		}
		scale = math.Pow10(int(decimals))
	}
	if scaled := x.number() * scale; math.Abs(scaled) < exactUpTo {
		x = DoubleValue(math.Round(scaled) / scale)
	}
	return x, f
}

// yaw looks for a quaternion in its argument: a pose, a transform, or a message around one.
func (s *Bound) yaw(call *node) (Value, *fault) {
	v, f := s.eval(call.a.a)
	if f != nil {
		return Value{}, f
	}
	for _, name := range [...]string{"pose", "pose", "transform", "orientation", "rotation", "quaternion"} {
		var err error
		if v, err = s.texts.open(v, asRecord); err != nil {
			return Value{}, call.faultFrom(err)
		}
		if inner, found := v.Field(name); found {
			v = inner
		}
	}
	var q [4]float64
	for i, name := range [...]string{"x", "y", "z", "w"} {
		part, found := v.Field(name)
		number, isNumber := part.asNumber()
		if !found || !isNumber {
			return Value{}, call.faultf("yaw needs a pose, or a quaternion with x, y, z and w")
		}
		q[i] = number.number()
	}
	x, y, z, w := q[0], q[1], q[2], q[3]
	return DoubleValue(math.Atan2(2*(w*z+x*y), w*w+x*x-y*y-z*z)), nil // whatever its length
}

func (s *Bound) length(call *node) (Value, *fault) {
	v, f := s.eval(call.a.a)
	if f != nil {
		return Value{}, f
	}
	if v.kind == String && !literal.IsList(v.text()) && !strings.ContainsAny(v.text(), ";|") {
		return DoubleValue(float64(utf8.RuneCountInString(v.text()))), nil
	}
	_, length, f := s.asList(call.a.a, v)
	return DoubleValue(float64(length)), f
}

func (s *Bound) appendArgument(call *node) (Value, *fault) {
	list, _, f := s.list(call.a.a)
	if f != nil {
		return Value{}, f
	}
	item, f := s.eval(call.a.c.a)
	if f != nil {
		return Value{}, f
	}
	return s.append(call, list, item)
}
