package script_test

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt/script"
)

func requirePlaced(t *testing.T, src string, err error) {
	fault, ok := errors.AsType[*script.Error](err)
	require.True(t, ok, "%v", err)
	require.Equal(t, src, fault.Source)
	require.True(t, fault.Offset >= 0 && fault.Offset <= len(src), "offset %d", fault.Offset)
	require.Contains(t, err.Error(), "column")
}

// Every error has a place in the script. A script costs memory in proportion to its length, changes only
// the entries that it says it writes, and gives Test the result that it gives Eval.
func FuzzScript(f *testing.F) {
	for i, c := range recordedCases(f) {
		if i%8 == 0 {
			f.Add(c.Expression, i%16 == 0)
		}
	}
	for _, src := range []string{
		"a.b[0].c > bad || home", "any(d in seen: all(x in d.scores: x > y) && d.name != names[-1])", "min(r in ranges: abs(r)) < hypot(i, y)",
		"u := append([i, [s]], row['pose']) + names; join(names, s)", "yaw(route[i - 2]) > round(goal.position.x, 1)", "none[0] ? ids[0] - 1 : ~ids[0] / i",
	} {
		f.Add(src, true)
		f.Add(src, false)
	}
	f.Fuzz(func(t *testing.T, src string, fields bool) {
		compile := script.Compile
		if fields {
			compile = script.CompileFields
		}
		var p *script.Program
		var err error
		require.Less(t, alloctest.Bytes(func() { p, err = compile(src) }), 2<<20+500*len(src))
		if err != nil {
			requirePlaced(t, src, err)
			return
		}
		cells, untouched := hostBoard(t), hostBoard(t)
		v, err := p.Bind(func(name string) *script.Cell {
			require.Contains(t, slices.Concat(p.Reads(), p.Writes()), name)
			return cells.cell(name)
		}, nil).Eval()
		for name, cell := range cells {
			if !slices.Contains(p.Writes(), name) && !slices.Contains(p.Writes(), "@"+name) {
				require.Equal(t, show(untouched.cell(name).Get()), show(cell.Get()), name)
			}
		}
		want := false
		if err == nil {
			want, err = v.AsBool()
		} else {
			requirePlaced(t, src, err)
		}
		got, errTest := p.Bind(hostBoard(t).cell, nil).Test()
		if err != nil && regexp.MustCompile(`^(there is no item|the list is empty)`).MatchString(err.Error()) && errTest == nil {
			err = nil // to Test that is no match
		}
		require.Equal(t, err == nil, errTest == nil, "Eval: %v; Test: %v", err, errTest)
		require.Equal(t, want, got)
	})
}
