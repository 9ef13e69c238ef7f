package script_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/script"
)

func mayHoldAnything(string) (script.Value, script.Kind) { return script.Value{}, script.None }

func TestSamplesDoAllThatAnyValueDoes(t *testing.T) {
	tests := []string{"x", "!x", "x > 5", "x >= 5", "x == 5", "x != 5", "-2 < x < 5", "x <= 0", "x == 0", "x == true", "x == 'a'", "x != 'a'", "'b' == x"}
	values := []any{nil, true, false, 0, 5, -2, 1e-7, -1e-7, 2e-7, 5 + 1e-7, 5 - 1e-7, 5 + 2e-7, 1 + 1e-7, int64(math.MaxInt64), math.NaN(), math.Inf(-1), "", "a", "b", "c", "5", "5.0", "0.0", "TRUE", "nan", []any{1}}
	random := rand.New(rand.NewPCG(1, 0))
	one := func() string { return tests[random.IntN(len(tests))] }
	for range 30 {
		var x script.Cell
		var bound []*script.Bound
		var samples []script.Value
		sources := []string{one(), one(), one() + " && " + one(), one() + " || " + one()}
		for _, source := range sources {
			p, err := script.Compile(source)
			require.NoError(t, err)
			found, ok := p.Samples(mayHoldAnything)
			require.True(t, ok, source)
			samples, bound = append(samples, found["x"]...), append(bound, p.Bind(func(string) *script.Cell { return &x }, nil))
		}
		for _, value := range values {
			alike := slices.Clone(samples)
			for _, b := range bound {
				x.Store(script.ValueOf(value))
				if want, err := b.Decide(); err == nil {
					alike = slices.DeleteFunc(alike, func(v script.Value) bool {
						x.Store(v)
						got, err := b.Test()
						return err != nil || got != want
					})
				}
			}
			require.NotEmpty(t, alike, "%#v in %q", value, sources)
		}
	}
}

func TestScriptsThatHaveNoSamples(t *testing.T) {
	for _, source := range []string{"x > y", "x + 1 > 2", "-x > 1", "x < 'b'", "x == '5'", "x == 'true'", "x == 'something else'", "x > 1e300", "x.y > 1", "x[0] > 1", "x := 1", "x > 1; y", "x ? y : z"} {
		p, err := script.Compile(source)
		require.NoError(t, err)
		_, ok := p.Samples(mayHoldAnything)
		assert.False(t, ok, source)
	}
}
