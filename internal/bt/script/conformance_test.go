package script_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/script"
)

// board is a blackboard that makes its cells on demand.
type board map[string]*script.Cell

func (b board) cell(name string) *script.Cell {
	name = strings.TrimPrefix(name, "@")
	if b[name] == nil {
		b[name] = new(script.Cell)
	}
	return b[name]
}

// typed is a recorded value, such as {"int": 3}.
type typed map[string]json.RawMessage

func (r typed) value(t testing.TB) script.Value {
	for kind, raw := range r {
		text := strings.Trim(string(raw), `"`)
		switch kind {
		case "int":
			i, err := strconv.ParseInt(text, 10, 64)
			require.NoError(t, err)
			return script.IntValue(i)
		case "double":
			f, err := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
			require.NoError(t, err)
			return script.DoubleValue(f)
		}
		var x any
		require.NoError(t, json.Unmarshal(raw, &x))
		return script.ValueOf(x)
	}
	return script.Value{}
}

// show spells a value with its type, exactly enough to compare by.
func show(v script.Value) string { return v.Kind().String() + " " + v.String() }

type recordedCase struct {
	ID, Expression, Error string
	Tags                  []string
	Enums                 map[string]int64
	Value                 typed
	Blackboard            map[string]typed
	Final                 map[string]typed `json:"final_blackboard"`
}

func recordedCases(t testing.TB) []recordedCase {
	data, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("BT_CONFORMANCE_DIR"), "testdata"), "script.jsonl"))
	require.NoError(t, err)
	var cases []recordedCase
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var c recordedCase
		require.NoError(t, decoder.Decode(&c))
		cases = append(cases, c)
	}
	require.NotEmpty(t, cases)
	return cases
}

// The cases that record a difference which docs/scripts.md lists, though they are not tagged as quirks.
var (
	// A double that is joined to a string gets six decimals. These cases must agree in all but zeros and points.
	sixDecimals = strings.Fields(`script-text-04 script-text-06 script-text-08 script-0041 script-0114 script-0120 script-0130
		script-0137 script-0145 script-0160 script-0178 script-0187 script-0204 script-0219 script-0234`)
	// 0 > 0/0 is true.
	orderedNaN = "script-0076"
)

// show is the package's show, less what the case is exempt from.
func (c recordedCase) show(v script.Value) string {
	if v.Kind() == script.String && slices.Contains(sixDecimals, c.ID) {
		return strings.NewReplacer("0", "", ".", "").Replace(show(v))
	}
	return show(v)
}

// The cases tagged as quirks record defects. TestDifferences has the right results for those.
func TestConformance(t *testing.T) {
	cases := recordedCases(t)
	total := len(cases)
	cases = slices.DeleteFunc(cases, func(c recordedCase) bool {
		return c.ID == orderedNaN || slices.ContainsFunc(c.Tags, func(tag string) bool { return strings.HasPrefix(tag, "quirk-") })
	})
	t.Logf("running %d cases; %d more record defects", len(cases), total-len(cases))
	for _, c := range cases {
		t.Run(c.ID, c.run)
	}
}

func (c recordedCase) run(t *testing.T) {
	program, err := script.Compile(c.Expression)
	if c.Error == "parse" {
		require.Error(t, err, c.Expression)
		return
	}
	require.NoError(t, err)

	cells, constants := board{}, map[string]script.Value{}
	for name, v := range c.Blackboard {
		require.NoError(t, cells.cell(name).SetTyped(v.value(t)))
	}
	for name, i := range c.Enums {
		constants[name] = script.IntValue(i)
	}
	result, err := program.Bind(cells.cell, constants).Eval()
	if c.Error == "eval" {
		require.Error(t, err, c.Expression)
		return
	}
	require.NoError(t, err)
	assert.Equal(t, c.show(c.Value.value(t)), c.show(result), c.Expression)

	want, got := map[string]string{}, map[string]string{}
	for name, v := range c.Final {
		want[name] = c.show(v.value(t))
	}
	for name, cell := range cells {
		if !cell.Get().IsNone() {
			got[name] = c.show(cell.Get())
		}
	}
	assert.Equal(t, want, got, c.Expression)
}
