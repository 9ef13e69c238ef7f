package script_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt/script"
)

type message map[string]any

// structured is the part of hostBoard that has fields and items.
func structured() map[string]any {
	detection := func(name string, scores ...float32) message { return message{"name": name, "scores": scores} }
	return map[string]any{
		"spot": message{
			"header": message{"frame_id": "map", "stamp": message{"sec": int32(2), "nanosec": uint32(5e8)}},
			"pose":   message{"position": message{"x": 3.0, "y": 4.0}, "orientation": message{"x": 0.0, "y": 0.0, "z": 1.0, "w": 1.0}},
		},
		"seen":   []message{detection("box"), detection("person", 0.2, 0.9)},
		"ranges": []float32{float32(math.NaN()), 0.2, float32(math.Inf(1))},
		"names":  []string{"a", "b"}, "none": []int32{}, "ids": []uint64{math.MaxUint64},
		"goal": "1;2;0.5", "route": "1;0;0|2;3;0", "bays": "0042;7", "row": map[string]any{"max speed": 0.5, "pose": "5;6;0"},
	}
}

func TestFieldsAndItems(t *testing.T) {
	expectResults(t, map[string]string{
		"spot.pose.position.x + 0.5": "double 3.5", "@spot.header.frame_id..'!'": "string map!", "(spot).pose .position.y": "double 4",
		"spot.header.stamp": "double 2.5", "u := 1; u := spot.header.stamp; u.nanosec": "int 500000000",
		"seen[i - 2].scores[0]": "double 0.2", "names[-1]": "string b", "names['0']": "string a", "row['max speed']": "double 0.5",
		"ids[0]": "int 18446744073709551615", "[1, [i, 'x'],][1][0]": "int 3", "len([])": "double 0",
	})
}

func TestTextIsWhatItSpells(t *testing.T) {
	expectResults(t, map[string]string{
		"goal.position.y": "double 2", "goal.pose.position.x": "double 1", "round(yaw(goal), 9)": "double 0.5", "row.pose.position.x": "double 5",
		"'0;odom;1;2;0;0;0;0;1'.header.frame_id": "string odom", "'{limit: 3}'.limit * 2": "double 6",
		"len(route)": "double 2", "route[1].position.y": "double 3", "len(s)": "double 4", "len('dock;')": "double 1", "len('')": "double 0",
		"bays[0] + bays[1]": "double 49", "join(append(bays, 'x'))": "string 0042, 7, x",
	})
}

func TestAMissingItemIsNoMatch(t *testing.T) {
	expectResults(t, map[string]string{
		"none[0] == 7": "double 0", "none[0] != 7": "double 0", "!(none[0] == 7)": "double 1", "names[-3] == 'a'": "double 0",
		"seen[5].scores[0] + 1 > 0": "double 0", "none[0] == 7 || on": "double 1", "none[0] ? 1 : 2": "int 2", "min(none) < 1": "double 0",
		"any(d in seen: d.scores[1] > 0.5)": "double 1", "len(none) > 0 && none[0].x": "double 0",
	})
	holds, err := bind(t, "none[0]", hostBoard(t)).Decide()
	require.NoError(t, err)
	assert.False(t, holds)
	for _, src := range []string{"u := none[0]", "(u := none[0]) > 1", "none[0]; true"} {
		_, err := bind(t, src, hostBoard(t)).Test()
		assert.ErrorContains(t, err, "the list is empty", src)
	}
}

func TestFunctions(t *testing.T) {
	expectResults(t, map[string]string{
		"max := 9; d := max (i - 1, 0); d + max": "double 11", "len := len(names); len": "double 2", "in := 1; any(in in [in]: in)": "double 1",
		"abs(y)": "double 0.25", "abs(-9223372036854775808)": "int 9223372036854775808", "sqrt(i + 1)": "double 2", "sqrt(-1) < 1": "double 0",
		"hypot(3, 4)": "double 5", "hypot(3, 4, t)": "double 13", "atan2(1, 0)": "double 1.5707963267948966", "sin(0) + cos(0)": "double 1",
		"round(-2.5)": "double -3", "round(0.1 + 0.2, 2)": "double 0.3", "floor(y)": "double -1", "ceil(1.2)": "double 2",
		"round(9007199254740993, 2) - floor(9007199254740993)": "double 0", "max(9007199254740993, 9007199254740992)": "int 9007199254740993",
		"min(3, 1, 2)": "double 1", "min(1, bad, 0)": "double NaN", "min(ranges)": "double 0.2", "max(d in seen: len(d.scores))": "double 2",
		"yaw(spot)": "double 1.5707963267948966", "yaw(spot.pose.orientation) == yaw(spot.pose)": "double 1",
		"any(r in ranges: r < 0.5)": "double 1", "any(r in ranges: r < 0.2)": "double 0", "all(r in ranges: r > 0.1)": "double 0",
		"all(r in ranges: !isfinite(r) || r > 0.1)": "double 1", "any(x in none: true)": "double 0", "all(x in none: false)": "double 1",
		"any([0, on])": "double 1", "all([0, on])": "double 0", "any(i in [1]: i == 3) || i != 3": "double 0",
		"any(d in seen: d.name == 'person' && any(s in d.scores: s > 0.5))": "double 1",
		"any(d in seen: any(d in d.scores: d > 0.5) && d.name == 'person')": "double 1",
		"join(names, ' & ')": "string a & b", "join(d in seen: d.name)": "string box, person", "join(none)": "string ", "join([0.5, i + 1])": "string 0.5, 4",
	})
}

func TestAppendingChangesOnlyItsKey(t *testing.T) {
	expectResults(t, map[string]string{
		"a := append([], 1); b := append(a, 2); c := append(a, 3); join(a + b + c)": "string 1, 1, 2, 1, 3",
		"u := names; u += ['c']; join(u) .. len(names)":                             "string a, b, c2",
	})
}

func TestBuildingAListTakesLinearMemory(t *testing.T) {
	cells := board{}
	cells.cell("u").Store(script.ListValue())
	grow := bind(t, "u := append(u, 'x')", cells)
	var err error
	assert.Less(t, alloctest.Bytes(func() {
		for n := 0; err == nil && n <= script.MaxListLength; n++ {
			_, err = grow.Eval()
		}
	}), 200*script.MaxListLength)
	require.ErrorContains(t, err, "more than 100000 items")
	length, _ := cells["u"].Get().Len()
	assert.Equal(t, script.MaxListLength, length)
}

func TestCallsAndStepsAreCheckedAtLoad(t *testing.T) {
	for src, want := range map[string]string{
		"r := sqr(4)": `there is no function "sqr"; did you mean "sqrt"? (column 6`, "frobnicate()": "choose from abs, all",
		"d := max(x - 1)": "write max(a, b) or max(list)", "sqrt()": "write sqrt(x)", "atan2(1)": "write atan2(y, x)", "len(3)": "write len(list)",
		"abs([1])": "write abs(x)", "any(data == 7)": "write any(x in list: x > 0)", "min(x in a: x, 1)": "write min(",
		"any(x == 7 for x in data)": "like any(x in list: x == 7)", "7 in data": "like any(", "any(x in 3: x)": `a list after "in"`,
		"any(x in a: x = 7)": `write "=="`, "any(@x in a: 1)": "has no @", "max(1 2)": `expected "," or ")"`, "[1, 2": `"]"`, "a[]": "expected a value",
		"a.x := 1": "cannot be assigned to", "a[0] += 1": "cannot be assigned to", "a.0": "list[0]",
		"d := 2 (x + 1)": `before "("`, "d := 0,5": "like 0.5",
	} {
		_, err := script.Compile(src)
		assert.ErrorContains(t, err, want, src)
	}
}

func TestListErrors(t *testing.T) {
	for src, want := range map[string]string{
		"spot.pos": `did you mean "pose"?`, "i.x": "the int 3 has no fields", "s.x": `the string "dock" is not a pose`, "names.x": "a list has no fields",
		"names[2]": "the list has [0] to [1]", "names[0.5]": "not a whole number", "i[0]": "is not a list", "len(spot)": "is not a list",
		"sqrt(s)": "is not a number", "yaw(spot.pose.position)": "needs a pose", "round(1, -1)": "0 to 15 decimals", "max(names)": "is not a number",
		"names += 'c'": "append(list, item)", "'at ' .. names": "join(list)", "names == 'a'": "any(x in list", "join(seen)": "s.name",
		"u := [1]" + strings.Repeat("; u := [u, u]", 40):                                            "more than 100000 items",
		"u := [1]" + strings.Repeat("; u += u", 9) + "; any(a in u: any(b in u: any(c in u: 0)))":   "more than 1000000 items",
		"u := ['" + strings.Repeat("x", 2000) + "']" + strings.Repeat("; u += u", 10) + "; join(u)": "longer than",
	} {
		_, err := bind(t, src, hostBoard(t)).Eval()
		assert.ErrorContains(t, err, want, src)
	}
}

func TestAPassIsMadeAgainOnlyAfterAWrite(t *testing.T) {
	cells, list := hostBoard(t), []int{1, 2}
	cells.cell("u").Store(script.ValueOf(list))
	bound := bind(t, "any(x in u: x == i)", cells)
	expect := func(want bool) {
		t.Helper()
		holds, err := bound.Test()
		require.NoError(t, err)
		assert.Equal(t, want, holds)
	}
	expect(false)
	list[0] = 3 // which shows whether the items are looked at
	expect(false)
	cells["u"].Store(script.ValueOf(list))
	expect(true)
	cells["i"].Store(script.IntValue(4))
	expect(false)
}

func TestListsAndFieldsAllocateNothing(t *testing.T) {
	for _, src := range []string{
		"u := spot.pose.position.x + spot.header.stamp + yaw(spot) + hypot(y, sqrt(abs(y))) + round(y, 1)", "names[i - 3] == 'a' && none[0] == 7",
		"any(d in seen: d.name == s || any(x in d.scores: x > y) || d.scores[3] > 1)", "min(ranges) < max(y, 1) && all(n in names: n != s)",
		"any(p in route: p.position.x > y) && goal.position.x > y && row.pose.position.y > y", "any(b in bays: b == y) || any(n in ['a', 'b']: n == s)",
		"off && seen[9].x", "min(none) < y", "u := join(names); 1", "any(n in 'a;b': y > 9 || n == s)", "any(n in '1000;2.5': n == y)",
	} {
		cells := hostBoard(t)
		bound := bind(t, src, cells)
		var err error
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			cells["y"].Store(script.DoubleValue(1.5)) // so that each pass is made again
			_, err = bound.Test()
		}), src)
		assert.NoError(t, err, src)
	}
}

func TestPaths(t *testing.T) {
	p, err := script.CompileFields("a.b[0].c > @k.x && any(d in list: any(r in d.rs: r.s > w[i]) && yaw(d.pose) > len(e)) && (i ? f : g).x")
	require.NoError(t, err)
	var got []string
	for _, path := range p.Paths() {
		got = append(got, path.Text+[]string{"", " list", " any", " length"}[path.Use])
	}
	assert.Equal(t, []string{"a.b[0].c", "@k.x", "list list", "list[].rs list", "list[].rs[].s", "w[]", "i", "list[].pose any", "e length", "f any", "g any"}, got)

	for src, want := range map[string]string{"data = 1": `write "=="`, "a" + strings.Repeat(".b", 300): "longer than 400 bytes"} {
		_, err := script.CompileFields(src)
		assert.ErrorContains(t, err, want, src)
	}
}

func TestNeeds(t *testing.T) {
	p, err := script.Compile("u := a.x + 1; 0 < b < c[0]; d == e; f == field; s.name == 'x' || g.y / abs(h) > 1; len(i.list) > j[k].z; 'n' .. l; !m; any(x in o: x.y > 1)")
	require.NoError(t, err)
	assert.Equal(t, []script.Need{
		{Path: "a.x", Number: true}, {Path: "b", Number: true}, {Path: "c[0]", Number: true}, {Path: "f", Number: true}, {Path: "field", Number: true},
		{Path: "s.name"}, {Path: "g.y", Number: true, Optional: true}, {Path: "h", Number: true, Optional: true}, {Path: "i.list"},
		{Path: "m", Truth: true}, {Path: "o[].y", Number: true},
	}, p.Needs(func(path string) bool { return path == "field" }))
}

func TestNaNInAMessage(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		src, err string
		list     []float64
	}{
		{"u[0] < 2", "cannot compare NaN with 2", []float64{nan}},
		{"any(x in u: x < 2)", "", []float64{nan, 1}},
		{"!any(x in u: x < 2)", "", []float64{nan, 3}},
		{"any(x in u: x < 2)", "every item", []float64{nan, nan}},
		{"any(x in u: any(z in u: z < 2))", "every item", []float64{nan, nan}},
		{"min(u) < 2", "cannot compare NaN", []float64{nan, nan}},
	} {
		p, err := script.CompileFields(c.src)
		require.NoError(t, err)
		cells := board{}
		cells.cell("u").Store(script.ValueOf(c.list))
		holds, err := p.Bind(cells.cell, nil).Test()
		if c.err != "" {
			assert.ErrorContains(t, err, c.err, c.src)
		} else if assert.NoError(t, err, c.src) {
			assert.True(t, holds, c.src)
		}
	}
}
