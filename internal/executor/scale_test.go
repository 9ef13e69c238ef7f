package executor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros/rosmsg"
)

// crowds are leaves that share one thing. # stands for a leaf's number.
var crowds = []struct{ name, leaf string }{
	{"conditions", `<RosCondition topic="level" type="std_msgs/Int32" expression="data == #"/>`},
	{"twins", `<RosCondition topic="level" type="std_msgs/Int32" expression="data == 0"/>`},
	{"unready", `<RosCondition topic="level" type="std_msgs/Int32" expression="data == limit" var.limit="{later}"/>`},
	{"subscribers", `<RosSubscribe topic="level" type="std_msgs/Int32" message.data="{level}" only_new="true"/>`},
	{"batteries", `<Sequence><CheckBattery threshold="0.1#"/><CheckCharging/></Sequence>`},
	{"stops", `<Sequence><CheckEmergency/><ExecuteEmergencyProtocol/><CheckOperator/></Sequence>`},
	{"goals", `<NavigateToGoal goal="{goal}" resend="if_new"/>`},
	{"services", `<RosService service="door" type="std_srvs/Trigger"/>`},
	{"publishers", `<RosPublish topic="said" type="std_msgs/Int32" message.data="#"/>`},
	{"scripts", `<Script code="sum := #"/>`},
}

// crowd is a tree that has so many of a leaf, and comes to none of them.
func crowd(leaf string, count int) string {
	var xml strings.Builder
	for i := range count {
		xml.WriteString(strings.ReplaceAll(leaf, "#", fmt.Sprint(i)))
	}
	return `<Sequence><Sleep msec="1000000"/><Script code="later := 1"/>` + xml.String() + `</Sequence>`
}

// live loads a tree, gives it a message on each topic, reloads it and closes it.
func live(t testing.TB, xml string) {
	r := leaftest.New(t)
	r.Load(xml)
	r.Publish("level", "std_msgs/Int32", rosmsg.Message{"data": -1})
	r.Publish("battery_state", "sensor_msgs/BatteryState", rosmsg.Message{"percentage": 0.8, "present": true})
	r.Load(xml)
	r.Publish("level", "std_msgs/Int32", rosmsg.Message{"data": -2})
	r.Load(`<AlwaysSuccess/>`)
}

// What a leaf allocates stands for what it costs, since a count is the same on a busy machine.
func TestALeafCostsNoMoreInACrowd(t *testing.T) {
	allocated := func(leaf string, count int) float64 {
		return float64(alloctest.Bytes(func() { live(t, crowd(leaf, count)) }))
	}
	if testing.Short() {
		t.Skip("it loads thousands of leaves")
	}
	for _, c := range crowds {
		allocated(c.leaf, 1) // reads the definitions
		// The rig's own share varies, since the race detector empties pools at random. So the leaves must outweigh it.
		one, count := allocated(c.leaf, 1), 50
		few := allocated(c.leaf, 1+count) - one
		for ; few < 2*one; few = allocated(c.leaf, 1+count) - one {
			count *= 2
		}
		assert.Less(t, (allocated(c.leaf, 1+6*count)-one)/6, 1.3*few, c.name)
	}
}

func BenchmarkCrowd(b *testing.B) {
	for _, c := range crowds {
		for _, count := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				for xml := crowd(c.leaf, count); b.Loop(); {
					live(b, xml)
				}
			})
		}
	}
}
