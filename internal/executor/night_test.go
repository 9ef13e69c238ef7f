package executor_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// night is the inspection example in the office. It notes where each photo, loading and unloading was finished.
type night struct {
	*rig
	busy string // the service that was called last, until it answers
	done []string
}

var landmarks = map[string]simrobot.Pose{
	"Printer": {X: 1.5, Y: 1.5}, "Boiler": {X: 6.5, Y: 1.5}, "Rack": {X: 4.5, Y: 1}, "Desk": {X: 2, Y: -0.5},
	"Store": {X: 1.5}, "Aisle": {X: 6, Y: -0.5}, "Lab": {X: 5.5, Y: 1.5},
}

func newNight(t *testing.T, tree string) *night {
	n := &night{rig: inOffice(t, settings{"tree": tree, "state_file": "x"}, simrobot.Options{Drain: 0.005})}
	for _, service := range []string{"take_photo", "load", "unload"} {
		var work *loop.Timer
		_, err := n.operator.Serve(service, "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) {
			work.Stop() // a second call begins the work again
			at := n.robot.Pose()
			n.busy, work = service, n.loop.After(5*time.Second, func() {
				if n.busy = ""; at.DistanceTo(n.robot.Pose()) < 0.01 {
					n.done = append(n.done, service+"@"+n.landmark())
					reply(rosmsg.Message{"success": true, "message": "parcel"})
				}
			})
		})
		require.NoError(t, err)
	}
	thermometer := n.advertise("temperature", "sensor_msgs/msg/Temperature")
	loop.Every(n.loop, time.Second, func() { thermometer(rosmsg.Message{"temperature": 21.0}) })
	return n
}

func (n *night) landmark() string {
	for name, pose := range landmarks {
		if pose.DistanceTo(n.robot.Pose()) < 0.05 {
			return name
		}
	}
	return n.robot.Pose().String()
}

func (n *night) begins(service, where string) {
	n.t.Helper()
	n.drivesUntil(service+" at "+where, 5*time.Minute, func(simrobot.Snapshot) bool { return n.busy == service && n.landmark() == where })
	n.run(time.Second)
}

func (n *night) deliver(from, to string, priority int) *caller {
	entry := func(key, place string) rosmsg.Message {
		return rosmsg.Message{"key": key, "value": fmt.Sprintf("%v;%v;0", landmarks[place].X, landmarks[place].Y)}
	}
	c := n.client("/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
	c.send(rosmsg.Message{"tree": "Deliver", "queue": true, "priority": int32(priority), "blackboard": []rosmsg.Message{entry("from", from), entry("to", to)}})
	n.run(100 * time.Millisecond)
	return c
}

func (n *night) rests() {
	n.t.Helper()
	n.arrives(simrobot.Office().Base, 5*time.Minute)
}

const aRound = "take_photo@Printer take_photo@Boiler take_photo@Rack take_photo@Desk"

func TestANightInTheOffice(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it is a long night")
	}
	n := newNight(t, "../../config/examples/inspection.xml")
	began := n.loop.Now()
	n.begins("take_photo", "Printer")
	n.passes(2.5)
	first, second := n.deliver("Store", "Aisle", 0), n.deliver("Lab", "Store", 0)
	n.begins("unload", "Aisle")
	urgent := n.deliver("Lab", "Desk", 1)
	n.begins("load", "Lab")
	n.run(6 * time.Second)
	n.crash()
	for _, c := range []*caller{urgent, first, second} {
		c.askForResult()
	}

	n.begins("take_photo", "Boiler")
	n.do("battery 0.15")
	n.rests()
	n.begins("take_photo", "Boiler")
	n.mustTrigger("pause")
	n.stays(time.Second)
	n.mustTrigger("reload")
	n.mustTrigger("resume")
	n.begins("take_photo", "Rack")
	n.crash()
	n.begins("take_photo", "Desk")
	n.rests()
	for _, c := range []*caller{urgent, first, second} {
		assert.Equal(t, "done", c.outcome())
		assert.Equal(t, []rosmsg.Message{{"key": "parcel", "value": "parcel"}}, c.result.List("outputs"))
	}
	assert.Equal(t, "take_photo@Printer load@Store load@Lab unload@Desk unload@Aisle load@Lab unload@Store take_photo@Boiler take_photo@Rack take_photo@Desk", strings.Join(n.done, " "))

	n.done = nil
	n.stays(time.Minute)
	n.kill() // which spares the test an hour of scans
	n.run(began.Add(115 * time.Minute).Sub(n.loop.Now()))
	n.start()
	n.stays(began.Add(2*time.Hour - 5*time.Second).Sub(n.loop.Now()))
	n.run(10 * time.Second)
	n.drives(1.5)
	n.begins("take_photo", "Desk")
	n.rests()
	assert.Equal(t, aRound, strings.Join(n.done, " "))
}

// The sample was written at the Boiler, with one delivery interrupted at the Aisle, an urgent one loaded, and one more waiting.
func TestAStateFileOfVersion1IsGoneOnWith(t *testing.T) {
	n := newNight(t, "testdata/state_v1/inspection.xml")
	n.kill()
	var err error
	n.disk.Data, err = os.ReadFile("testdata/state_v1/state.json")
	require.NoError(t, err)
	n.start()
	n.begins("take_photo", "Desk")
	assert.Equal(t, "unload@Desk unload@Aisle load@Lab unload@Store take_photo@Boiler take_photo@Rack", strings.Join(n.done, " "))
	assert.NotContains(t, n.log.String(), "afresh")
}
