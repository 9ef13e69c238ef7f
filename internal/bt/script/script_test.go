package script_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/script"
)

type pose struct{ X, Y float64 }

// hostBoard returns entries as the host sets them.
func hostBoard(t testing.TB) board {
	cells := board{}
	for name, x := range map[string]any{
		"i": 3, "y": -0.25, "on": true, "off": false, "s": "dock", "t": "12",
		"bad": math.NaN(), "home": pose{1, 2}, "away": pose{3, 4},
	} {
		require.NoError(t, cells.cell(name).SetTyped(script.ValueOf(x)))
	}
	for name, x := range structured() {
		cells.cell(name).Store(script.ValueOf(x))
	}
	return cells
}

func bind(t testing.TB, src string, cells board) *script.Bound {
	program, err := script.Compile(src)
	require.NoError(t, err)
	return program.Bind(cells.cell, map[string]script.Value{"HIGH": script.IntValue(5)})
}

func expectResults(t *testing.T, cases map[string]string) {
	for src, want := range cases {
		got, err := bind(t, src, hostBoard(t)).Eval()
		if assert.NoError(t, err, src) {
			assert.Equal(t, want, show(got), src)
		}
	}
}

// Where BehaviorTree.CPP has a defect, as listed in docs/scripts.md.
func TestDifferences(t *testing.T) {
	expectResults(t, map[string]string{
		"off && nope":          "double 0",
		"on || nope > 1":       "double 1",
		"on || (i := 1); i":    "int 3",
		"off || (i := 1); i":   "int 1",
		"i && on":              "double 1",
		"y || off":             "double 1",
		"'true' && !'false'":   "double 1",
		"s ? 1 : 2":            "int 1",
		"t ? 1 : 2":            "int 1",
		"'' ? 1 : 2":           "int 2",
		"'0.0' ? 1 : 2":        "int 2",
		"'false' ? 1 : 2":      "int 2",
		"1..2":                 "string 12",
		"u := 1; u := 1.5":     "double 1.5",
		"u := 1; u /= 2":       "double 0.5",
		"u := on; u := 5":      "int 5",
		"99999999999999999999": "double 100000000000000000000",
		"0x10000000000000000":  "double 18446744073709552000",
		"i = 3000000000":       "int 3000000000",
		"1/0 == 1/0":           "double 1",
		"größe := 2; größe":    "int 2",
	})
}

func TestNaNPassesNoGuard(t *testing.T) {
	expectResults(t, map[string]string{
		"bad < 1": "double 0", "bad > 1": "double 0", "1 <= bad * 2": "double 0", "0 < 1 < bad": "double 0",
		"bad == bad": "double 0", "bad != bad": "double 1", "u := 'NaN'; u > 1": "double 0",
		"off && bad": "double 0",
		"0/0 < 1":    "double 0", "0/0 >= 1": "double 0", "1/0 - 1/0 > 1": "double 0", "off && 0/0": "double 0",
	})
}

func TestObjectsAndStatements(t *testing.T) {
	expectResults(t, map[string]string{
		"u := home":            "object {1 2}",
		"home = away":          "object {3 4}",
		"home = '5;6;0'":       "string 5;6;0",
		"s = home":             "object {1 2}",
		"u := 1\n w := u + 1":  "double 2",
		"HIGH := 1; HIGH":      "double 5",
		"'' .. 1/0 .. -1/0":    "string inf-inf",
		"1 < (i += 1) < 9; i;": "int 4",
	})
}

func TestCompileErrors(t *testing.T) {
	for src, want := range map[string]string{
		" ":                 "the script is empty (column 2",
		"a +":               `expected a value, found the end of the script (column 4 of "a +")`,
		"(a":                `expected ")"`,
		"1 2":               `expected an operator or ";", found "2" (column 3`,
		"a > 1 and b":       `found "and" (column 7`,
		"a := 1;\né := 3kg": `"3kg" is not a number; numbers look like 12, 0.5, 1e3 or 0x1F (line 2, column 6`,
		"s == “a”":          "straight single quotes",
		"{a} > 1":           "without braces",
		"a > 0,5":           "like 0.5",
		"pose. > 1":         "unexpected character '.'",
		"'open":             "no closing '",
		"1e999":             "too large",
	} {
		_, err := script.Compile(src)
		assert.ErrorContains(t, err, want, src)
	}
}

func TestRunErrors(t *testing.T) {
	for src, want := range map[string]string{
		"1 + nope":     `"nope" has no value (column 5 of "1 + nope")`,
		"u = 1":        `":=" creates an entry`,
		"i = 1.5":      `cannot assign to "i": its type is int, and the double 1.5 is not a whole number`,
		"i = '7kg'":    `the string "7kg" is not a number`,
		"s = 1":        `it holds the string "dock"`,
		"home = 1":     "which the int 1 cannot replace",
		"s + 1":        `".." joins strings and numbers`,
		"'12kg' == 12": `"==" cannot take the string "12kg" and the int 12`,
		"home == away": "cannot take a script_test.pose",
		"off && s > 1": `">" cannot take`,
		"on && bad":    "neither true nor false",
		"~1e30":        "too large for an int",
		"i + 1 = 4":    `write "=="`,
		"home ? 1 : 2": "neither true nor false",
		"'a' .. home":  `".." cannot take`,
		"u := 'x'" + strings.Repeat("; u += u", 30): "longer than 1048576 bytes",
	} {
		_, err := bind(t, src, hostBoard(t)).Eval()
		assert.ErrorContains(t, err, want, src)
	}
}

func TestFailedAssignmentChangesNothing(t *testing.T) {
	cells := hostBoard(t)
	before := *cells["i"]
	_, err := bind(t, "i /= 2", cells).Eval()
	require.Error(t, err)
	assert.Equal(t, before, *cells["i"])
}

func TestDeclaredEntryNeedsNoCreation(t *testing.T) {
	cells := board{}
	require.NoError(t, cells.cell("n").Declare(script.Int))
	_, err := bind(t, "n += 1", cells).Eval()
	require.ErrorContains(t, err, `"n" has no value`)

	got, err := bind(t, "n = '4'", cells).Eval()
	require.NoError(t, err)
	assert.Equal(t, script.IntValue(4), got)
	assert.EqualValues(t, 1, cells["n"].Version())
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth) }
	longest := "1" + strings.Repeat("+1", script.MaxLength/2-1) + " "
	expectResults(t, map[string]string{nested(script.MaxNesting): "int 1", longest: "double 32768"})

	for src, want := range map[string]string{
		nested(script.MaxNesting + 1):         "more than 200 levels",
		strings.Repeat("-", script.MaxLength): "more than 200 levels",
		longest + " ":                         "the limit is 65536",
	} {
		_, err := script.Compile(src)
		require.ErrorContains(t, err, want)
		assert.Less(t, len(err.Error()), 200, "the message quotes only a part")
	}
}

func TestProgramDescribesItself(t *testing.T) {
	p, err := script.Compile("a := b + @c; d += b < e < HIGH; a = 0")
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "@c", "d", "e", "HIGH"}, p.Reads())
	assert.Equal(t, []string{"a", "d"}, p.Writes())
	assert.False(t, p.IsConstant())
	assert.NoError(t, p.Flaw())

	p, err = script.Compile("3 = 4")
	require.NoError(t, err)
	assert.True(t, p.IsConstant())
	assert.ErrorContains(t, p.Flaw(), "only a name can be assigned to")
}

func TestBindingsAreIndependent(t *testing.T) {
	p, err := script.Compile("i += 1")
	require.NoError(t, err)
	first, second := hostBoard(t), hostBoard(t)
	bound := p.Bind(first.cell, nil)
	p.Bind(second.cell, nil)
	_, err = bound.Eval()
	require.NoError(t, err)
	assert.Equal(t, script.IntValue(4), first["i"].Get())
	assert.Equal(t, script.IntValue(3), second["i"].Get())
}

func TestRunningAllocatesNothing(t *testing.T) {
	for _, src := range []string{
		"i > 1 && y < 2", "off && nope", "s == 'dock' && t > 5", "i += 1; y = -y * 2; on = 0 < i < HIGH",
		"s := off ? 'a' : 'b'; u := home; i & 1", "(s ? 1 : 0) + ('' ? 1 : 0)",
	} {
		bound := bind(t, src, hostBoard(t))
		var errEval, errTest error
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			_, errEval = bound.Eval()
			_, errTest = bound.Test()
		}), src)
		assert.NoError(t, errEval, src)
		assert.NoError(t, errTest, src)
	}
}

func BenchmarkCondition(b *testing.B) {
	cells := board{}
	cells.cell("a").Store(script.DoubleValue(1.5))
	cells.cell("b").Store(script.DoubleValue(0.5))
	bound := bind(b, "a > 1 && b < 2", cells)
	b.ReportAllocs()
	for b.Loop() {
		if holds, err := bound.Test(); !holds {
			b.Fatal(holds, err)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := script.Compile("a > 1 && b < 2"); err != nil {
			b.Fatal(err)
		}
	}
}

func Example() {
	var battery script.Cell
	program, _ := script.Compile("battery < 0.2")
	low := program.Bind(func(string) *script.Cell { return &battery }, nil)

	fmt.Println(low.Test())
	battery.Store(script.DoubleValue(0.1))
	fmt.Println(low.Test())
	// Output:
	// false "battery" has no value (column 1 of "battery < 0.2")
	// true <nil>
}
