package literal

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The errors of ParseNumber. They continue a sentence about the text.
var (
	ErrNotNumber = errors.New("is not a number")
	ErrRange     = errors.New("is out of range")
)

// Number is a number as it was written.
type Number struct {
	float     float64
	magnitude uint64 // if it is whole
	whole     bool   // and its magnitude has at most 64 bits
	integer   bool
}

// ParseNumber reads a number. A leading zero does not mean octal.
// It allocates nothing for a word or an ordinary number, so a tick may call it.
func ParseNumber(text string) (Number, error) {
	text = trim(text)
	digits, sign := cutSign(text)
	base, allowed := 10, "0123456789"
	if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		digits, base, allowed = digits[2:], 16, "0123456789abcdefABCDEF"
	}
	switch word := strings.TrimPrefix(digits, "."); { // YAML writes .inf and .nan
	case digits != "" && strings.Trim(digits, allowed) == "":
		if u, err := strconv.ParseUint(digits, base, 64); err == nil {
			return Number{math.Copysign(float64(u), sign), u, true, true}, nil
		} else if base == 16 {
			text += "p0"
		}
	case base == 16:
		return Number{}, ErrNotNumber
	case strings.EqualFold(word, "inf"), strings.EqualFold(word, "infinity"):
		return Number{float: math.Inf(int(sign))}, nil
	case strings.EqualFold(word, "nan"):
		return Number{float: math.NaN()}, nil
	case !isDecimal(digits):
		return Number{}, ErrNotNumber
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Number{}, ErrRange
	}
	n := Number{float: f}
	n.magnitude, n.whole = wholePart(text, math.Abs(f))
	return n, nil
}

func cutSign(text string) (rest string, sign float64) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

// isDecimal stands before ParseFloat, which takes Go's own forms too, and allocates when it fails.
func isDecimal(text string) bool {
	const digits = "0123456789"
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, digits), "."), digits)
	if mantissa := text[:len(text)-len(rest)]; mantissa == "" || mantissa == "." {
		return false
	}
	if rest == "" {
		return true
	}
	exponent, _ := cutSign(rest[1:])
	return (rest[0] == 'e' || rest[0] == 'E') && exponent != "" && strings.Trim(exponent, digits) == ""
}

// wholePart returns the magnitude of a whole number such as 1e3 or 12.0. Above 2^53, size has been rounded, so the text decides.
func wholePart(text string, size float64) (magnitude uint64, whole bool) {
	const longest = 100 // bytes worth exact arithmetic
	if size < 1<<53 {
		return uint64(size), size == math.Trunc(size)
	}
	if size > 1<<64 || len(text) > longest {
		return 0, false
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.Abs(exact).IsInt() {
		return 0, false
	}
	return exact.Num().Uint64(), exact.Num().IsUint64()
}

// Float returns the nearest float64.
func (n Number) Float() float64 { return n.float }

// Finite reports whether n is neither NaN nor infinite.
func (n Number) Finite() bool { return !math.IsNaN(n.float) && !math.IsInf(n.float, 0) }

// Int returns n exactly, if it is whole and an int64 holds it.
func (n Number) Int() (int64, bool) {
	if n.float < 0 {
		return -int64(n.magnitude), n.whole && n.magnitude <= 1<<63
	}
	return int64(n.magnitude), n.whole && n.magnitude < 1<<63
}

// Uint returns n exactly, if it is whole and a uint64 holds it.
func (n Number) Uint() (uint64, bool) { return n.magnitude, n.whole && n.float >= 0 }

// IsInteger reports whether n was written with no point or exponent, and Int or Uint holds it.
func (n Number) IsInteger() bool {
	_, signed := n.Int()
	return n.integer && (signed || n.float > 0)
}

// ParseBool reads true or false in any case, or a number that is 1 or 0.
func ParseBool(text string) (value, ok bool) {
	if word := trim(text); strings.EqualFold(word, "true") || strings.EqualFold(word, "false") {
		return len(word) == len("true"), true
	}
	n, err := ParseNumber(text)
	return n.float == 1, err == nil && (n.float == 0 || n.float == 1)
}
