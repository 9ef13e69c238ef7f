package nav2

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bt_executor/internal/bt"
)

// codes is a list of error codes.
type codes []int

var codesType = bt.NewType("codes", func(v bt.Value) (list codes, _ error) {
	if code, err := v.AsInt(); err == nil {
		return codes{int(code)}, nil
	}
	items, err := bt.ListOf(v)
	for i := 0; err == nil && i < items.Len(); i++ {
		var code int64
		code, err = items.Item(i).AsInt()
		list = append(list, int(code))
	}
	return list, err
})

func (list codes) String() string {
	words := make([]string, len(list))
	for i, code := range list {
		words[i] = strconv.Itoa(code)
	}
	return strings.Join(words, ", ")
}

const codesPort = "error_codes_to_check"

var errorCodePort = bt.Port{Name: "error_code", Type: bt.Int, Tolerant: true, Doc: "What an action wrote to its error_code_id. A key with no value is 0."}

func errorCodeConditions() []bt.Spec {
	return []bt.Spec{
		{
			Name: "AreErrorCodesPresent", Kind: bt.KindCondition, Steady: true, Doc: "Succeeds if an error code is one of a list, as in Nav2.",
			Ports: []bt.Port{errorCodePort, {Name: codesPort, Type: codesType, Required: true, Doc: "The list, such as 104;105."}},
			New:   func(c *bt.Config) (bt.Behavior, error) { return isAmong(c, bt.Input[codes](c, codesPort).Must), nil },
		},
		wouldRecoveryHelp("Controller", codes{100, 104, 105, 106}, "the controller has lost patience, makes no progress or finds no valid control"),
		wouldRecoveryHelp("Planner", codes{200, 207, 208, 300, 307, 308}, "the planner has run out of time or finds no path"),
		wouldRecoveryHelp("Smoother", codes{500, 502, 503, 504}, "the smoother has run out of time, has failed, or its path collides"),
		wouldRecoveryHelp("Route", codes{400, 404, 405}, "the route server has run out of time or finds no route"),
	}
}

func wouldRecoveryHelp(server string, helped codes, meaning string) bt.Spec {
	return bt.Spec{
		Name: "WouldA" + server + "RecoveryHelp", Kind: bt.KindCondition, Steady: true,
		Doc:   fmt.Sprintf("Succeeds if an error code says that %s. An unknown error also counts, as in Nav2. The codes are %v.", meaning, helped),
		Ports: []bt.Port{errorCodePort, {Name: codesPort, Tolerant: true, Doc: "Ignored, as in Nav2."}},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return isAmong(c, func(*bt.Node) codes { return helped }), nil
		},
	}
}

func isAmong(c *bt.Config, wanted func(*bt.Node) codes) bt.Behavior {
	port := bt.Input[int](c, errorCodePort.Name)
	var code int
	var list codes
	return &bt.Condition{
		Holds: func(n *bt.Node) bool {
			code, list = orZero(n, port), wanted(n)
			return slices.Contains(list, code)
		},
		Why: func(*bt.Node) string {
			if slices.Contains(list, code) {
				return fmt.Sprintf("the error code is %d", code)
			}
			return fmt.Sprintf("the error code is %d, which is not one of %v", code, list)
		},
	}
}
