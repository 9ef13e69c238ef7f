package script_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/script"
)

func TestLargeIntegersAreExact(t *testing.T) {
	expectResults(t, map[string]string{
		"1800000000000000002 == 1800000000000000001":  "double 0",
		"1800000000000000002 > '1800000000000000001'": "double 1",
		"9007199254740993 == 9007199254740992.0":      "double 0",
		"9007199254740993 > 9007199254740992.0":       "double 1",
		"18446744073709551615 < 18446744073709551616": "double 1",
		"18446744073709551615 > -1":                   "double 1",
		"0xFFFFFFFFFFFFFFFF":                          "int 18446744073709551615",
		"-9223372036854775808":                        "int -9223372036854775808",
		"1700000000 * 1e9 + 1":                        "int 1700000000000000001",
		"1800000000000000002 - 1800000000000000001":   "double 1",
		"1800000000000000002 / 2":                     "int 900000000000000001",
		"1800000000500000000 / -1e9":                  "double -1800000000.5",
		"18446744073709551615 + 1":                    "double 18446744073709552000",
		"0xFFFFFFFFFFFFFFFF & ~0x8000000000000000":    "int 9223372036854775807",
		"0x8000000000000001 & ~1":                     "int 9223372036854775808",
		"~9007199254740993":                           "int -9007199254740994",
		"u := 9223372036854775807; u += 1":            "int 9223372036854775808",
		"u := 0.5; u := 1800000000000000001":          "int 1800000000000000001",
		"u := 1; u := '1800000000000000001'":          "int 1800000000000000001",
		"'id ' .. (18446744073709551615 - 1)":         "string id 18446744073709551614",
	})
}

func TestWholeNumbersAgreeWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() *big.Int {
		size := new(big.Int).SetUint64(uint64(1)<<random.IntN(65) + random.Uint64N(5) - 2)
		if size.IsInt64() && random.IntN(2) == 0 {
			size.Neg(size)
		}
		return size
	}
	for range 2000 {
		x, y := pick(), pick()
		for sign, want := range map[string]*big.Int{
			"+": new(big.Int).Add(x, y), "-": new(big.Int).Sub(x, y), "*": new(big.Int).Mul(x, y), "&": new(big.Int).And(x, y),
			">": big.NewInt(int64(max(0, x.Cmp(y)))), "==": big.NewInt(int64(1 - x.Cmp(y)*x.Cmp(y))),
		} {
			if src := fmt.Sprint(x, " ", sign, " ", y); want.IsInt64() || want.IsUint64() {
				got, err := bind(t, src, board{}).Eval()
				require.NoError(t, err)
				require.Equal(t, want.String(), got.String(), src)
			}
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b any
		want bool
	}{
		{"dock", "dock", true}, {"1.0", "1", true}, {0.1 + 1e-9, "0.1", true}, {"dock", 0, false}, {math.NaN(), math.NaN(), false},
		{uint64(math.MaxUint64), "18446744073709551615", true}, {uint64(math.MaxUint64), "18446744073709551614", false},
	} {
		assert.Equal(t, c.want, script.Equal(script.ValueOf(c.a), script.ValueOf(c.b)), "%v and %v", c.a, c.b)
	}
}

func TestANumberBecomesItsShortestText(t *testing.T) {
	expectResults(t, map[string]string{
		"'bay_' .. (i + 1)": "string bay_4", "'' .. 0.5": "string 0.5", "'' .. 1e6": "string 1000000", "'' .. y * 0": "string 0",
		"'' .. 0.0000001234": "string 0.0000001234", "'' .. 1e-9": "string 1e-09", "s .. true": "string dock1", "'' .. bad": "string nan",
	})
}

func TestNoAssignmentChangesAValue(t *testing.T) {
	expectResults(t, map[string]string{
		"on := 11": "int 11", "on := -1": "int -1", "on += 1": "int 2", "on := 11; on := 1": "bool true",
		"u := on; u := 0.5": "double 0.5", "y := 1800000000000000000": "double 1800000000000000000",
	})
	for src, want := range map[string]string{
		"on := 0.5": "not a whole number", "on := '11'": "neither true nor false",
		"y := 1800000000000000001": "too many digits", "y := '1800000000000000001'": "too many digits",
	} {
		_, err := bind(t, src, hostBoard(t)).Eval()
		assert.ErrorContains(t, err, want, src)
	}
}
