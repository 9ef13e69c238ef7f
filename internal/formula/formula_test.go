package formula_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/formula"
)

func TestAFormulaMeansWhatItSaysAndIsSpelledSo(t *testing.T) {
	for text, c := range map[string]struct {
		spelled string
		truth   func(a, b, c bool) bool
	}{
		`a||b&&c`:                    {`a || b && c`, func(a, b, c bool) bool { return a || b && c }},
		`(a || b) && running(c)`:     {`(a || b) && running(c)`, func(a, b, c bool) bool { return (a || b) && c }},
		`!a && b`:                    {`!a && b`, func(a, b, _ bool) bool { return !a && b }},
		`!(a && (b)) || !!"c"`:       {`!(a && b) || !!c`, func(a, b, c bool) bool { return !a || !b || c }},
		`running("a b") && "b\"#2" `: {`running("a b") && "b\"#2"`, func(a, b, _ bool) bool { return a && b }},
	} {
		f, err := formula.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, c.spelled, f.String())
		again, err := formula.Parse(f.String())
		require.NoError(t, err, text)
		assert.Equal(t, f, again)
		for bits := range 8 {
			got := f.Eval(func(term *formula.Formula) bool { return bits>>(term.Name[0]-'a')&1 == 1 })
			assert.Equal(t, c.truth(bits&1 != 0, bits&2 != 0, bits&4 != 0), got, "%s at %03b", text, bits)
		}
	}
}

func TestTermsComeInOrder(t *testing.T) {
	f, err := formula.Parse("!a && (running(b) || c)")
	require.NoError(t, err)
	var terms []string
	for term := range f.Terms {
		if terms = append(terms, term.String()); term.Op == formula.Running {
			break
		}
	}
	assert.Equal(t, []string{"a", "running(b)"}, terms)
}

func TestWhatIsNoFormulaIsRefusedWithItsColumn(t *testing.T) {
	for text, want := range map[string]string{
		"": "column 1", "a &&": "column 5", "a & b": "column 1", "a and b": "column 3", "a && 5": "column 6", "a || x > 1": "column 6",
		"running()": "column 1", "running(a, b)": "column 1", "running(!a)": "column 1", "runs(a)": "column 1", `""`: "column 1", "-a": "column 1",
		"Door Open": `in "quotes"`, strings.Repeat("!", 5000) + "a": "longer than 4096 bytes",
	} {
		_, err := formula.Parse(text)
		assert.ErrorContains(t, err, want, "%.20s", text)
	}
}
