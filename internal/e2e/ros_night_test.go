//go:build cgo && integration

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

var landmarks = map[string]simrobot.Pose{
	"Printer": {X: 1.5, Y: 1.5}, "Boiler": {X: 6.5, Y: 1.5}, "Rack": {X: 4.5, Y: 1}, "Desk": {X: 2, Y: -0.5},
	"Store": {X: 1.2, Y: 0.3}, "Aisle": {X: 6, Y: -0.5}, "Lab": {X: 5.4, Y: 1.5}, "Base": {},
}

// chores are the robot's camera and its hatch. They belong to the base's loop.
type chores struct {
	*base
	busy string // the service that was called last, and where, until it answers
	done []string
	drop func() // that chore
}

func (c *chores) landmark() string {
	for name, pose := range landmarks {
		if pose.DistanceTo(c.state.Pose) < 0.45 {
			return name
		}
	}
	return c.state.String()
}

func serveChores(t *testing.T, b *base) *chores {
	c := &chores{base: b}
	thermometer := b.advertise("temperature", "sensor_msgs/msg/Temperature", ros.Reliable)
	b.loop.Do(func() {
		loop.Every(b.loop, 500*time.Millisecond, func() { b.write(thermometer, rosmsg.Message{"temperature": 21.0}) })
		for _, service := range []string{"take_photo", "load", "unload"} {
			var work *loop.Timer
			_, err := b.node.Serve(service, "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) {
				work.Stop()
				c.busy = service + "@" + c.landmark()
				work = b.loop.After(2*time.Second, func() {
					c.done, c.busy = append(c.done, c.busy), ""
					reply(rosmsg.Message{"success": true, "message": "parcel"})
				})
				c.drop = func() { work.Stop(); c.busy = "" }
			})
			assert.NoError(t, err)
		}
	})
	return c
}

// begins waits for a chore, which is then never finished: the test is about to interrupt it.
func (c *chores) begins(t *testing.T, chore string) {
	t.Helper()
	c.await(t, chore, func() bool {
		begun := c.busy == chore
		if begun {
			c.drop()
		}
		return begun
	})
}

// The example's interval is cut to ten minutes, and it is otherwise as shipped.
func TestROSANightOfOrders(t *testing.T) {
	const interval = 10 * time.Minute
	if !long {
		t.Skip("SKIPPED without BT_STRESS=1: it takes 12 minutes for each build and RMW")
	}
	// The executor that is launched with Nav2 cannot be killed by itself, so it only looks on.
	idle := filepath.Join(t.TempDir(), "idle.xml")
	require.NoError(t, os.WriteFile(idle, []byte("<AlwaysSuccess/>"), 0o644))
	inOffice(t, simrobot.Office(), stockTolerance, []string{"tree:=" + idle}, func(t *testing.T, o *office) {
		if strings.HasSuffix(t.Name(), "DWB") {
			t.Skip("SKIPPED: DWB can get stuck between the desk and the aisle, which fails a delivery")
		}
		h, c := o.base.h, serveChores(t, o.base)
		for _, name := range []string{"inspection.xml", "stations.csv"} {
			text, err := os.ReadFile(filepath.Join("../../config/examples", name))
			require.NoError(t, err)
			h.write(name, strings.Replace(string(text), `every="2h"`, `every="10min"`, 1))
		}
		const node = "/night"
		launch := func() *process {
			return h.executor("-r", "__node:=night", "-p", "tree:=inspection.xml", "-p", "state_file:=state.json")
		}
		command := func(args ...string) *process { return start(t, h.command(h.program, args...)) }
		deliver := func(from, to string, flags ...string) *process {
			key := func(name, place string) string {
				return fmt.Sprintf("%s=%v;%v;0", name, landmarks[place].X, landmarks[place].Y)
			}
			return command(append([]string{"run", "Deliver", key("from", from), key("to", to), "--queue", "--node", node}, flags...)...)
		}
		executor, began := launch(), time.Now()
		kill := func() {
			executor.signal(syscall.SIGKILL)
			o.awaitStill(time.Second)
			executor = launch()
		}

		c.await(t, "the way to the second station", func() bool { return len(c.done) == 1 && c.state.X > 2.2 })
		first := deliver("Store", "Aisle")
		first.awaitOutput("ToSender")
		second := deliver("Lab", "Store")
		c.begins(t, "unload@Aisle")
		urgent := deliver("Lab", "Desk", "--priority", "1")
		c.await(t, "the urgent parcel's way", func() bool { return len(c.done) == 3 && c.state.X < 4.6 })
		kill()

		c.begins(t, "take_photo@Boiler")
		c.setCharge(0.15)
		c.await(t, "the charger", func() bool { return c.landmark() == "Base" })
		o.awaitStill(time.Second)
		c.setCharge(0.95)
		c.await(t, "the way back", func() bool { return c.state.X > 2 })
		assert.Zero(t, command("pause", node).exitCode())
		o.awaitStill(time.Second)
		assert.Zero(t, command("reload", node).exitCode())
		assert.Zero(t, command("resume", node).exitCode())
		c.begins(t, "take_photo@Rack")
		kill()
		for _, order := range []*process{first, second, urgent} {
			assert.Zero(t, order.exitCode(), order.output())
		}
		rests := func(chores int) string {
			c.await(t, "the end of a round", func() bool { return len(c.done) >= chores && c.landmark() == "Base" })
			o.awaitStill(time.Second)
			var done string
			c.loop.Do(func() { done, c.done = strings.Join(c.done, " "), nil })
			return done
		}
		assert.Equal(t, "take_photo@Printer load@Store load@Lab unload@Desk unload@Aisle load@Lab unload@Store take_photo@Boiler take_photo@Rack take_photo@Desk", rests(10))
		t.Logf("the first round and the deliveries took %v", time.Since(began).Round(time.Second))

		kill()
		before := o.outcomes()
		time.Sleep(time.Until(began.Add(interval)))
		assert.Equal(t, before, o.outcomes(), "it moved between the rounds")
		assert.Equal(t, "take_photo@Printer take_photo@Boiler take_photo@Rack take_photo@Desk", rests(4))
	})
}
