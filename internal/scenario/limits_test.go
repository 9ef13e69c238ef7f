package scenario

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatAScenarioExpandsToIsBounded(t *testing.T) {
	const tree = `<RosSubscribe topic="a" type="nav_msgs/Path" message="{m}"/>`
	const limit = "the scenario's messages take more than 256 MiB of memory, which is the limit"
	const body = "version: 1\ntree: tree.xml\nscenarios:\n- {name: a, duration: 1s, expect: [ticked: RosSubscribe],\n  publish: {a: %s}}"
	assertRefused(t, fmt.Sprintf(body, "{'poses[999999].pose.position.x': 1}"), tree, "s.yaml:5", limit)
	assertRefused(t, fmt.Sprintf(body, "{poses: ["+strings.Repeat("{},", 110_000)+"]}"), tree, "s.yaml:5", limit)

	var keys strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&keys, "k%d: 1,", i)
	}
	assertRefused(t, "version: 1\nblackboard: {"+keys.String()+"}\nscenarios: ["+strings.Repeat("{},", 1001)+"]", "", "s.yaml:3",
		"1001 scenarios that share 1000 keys make more than 1000000, which is the limit")
}
