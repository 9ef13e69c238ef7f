package ros_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

func TestFollowGetsAReliablePublishersFirstMessageThoughItIsLost(t *testing.T) {
	for name, before := range map[string]func(w world){
		"as the first publisher":   func(world) {},
		"beside a best-effort one": func(w world) { must(w.node("q").Advertise("t", textType, ros.SensorData)) },
		"after a best-effort one": func(w world) {
			q := must(w.node("q").Advertise("t", textType, ros.SensorData))
			w.settle()
			require.NoError(t, q.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			var got []string
			follow(w.node("s"), &got)
			before(w)
			w.RunFor(time.Minute)

			p := must(w.node("p").Advertise("t", textType, ros.Reliable))
			w.bus.Conn("/p").Cut()
			w.say(p, "stop") // before the follower has heard of p
			w.bus.Conn("/p").Heal()
			w.settle()
			require.NoError(t, p.Close())
			w.RunFor(time.Minute)
			assert.Equal(t, []string{"stop"}, got)
		})
	}
}

func TestFollowKeepsAReliablePublishersOrderBesideABestEffortOne(t *testing.T) {
	w := newWorld(t)
	var got []string
	follow(w.node("s"), &got)
	must(w.node("q").Advertise("t", textType, ros.SensorData))
	p := must(w.node("p").Advertise("t", textType, ros.Reliable))
	w.say(p, "first")
	w.bus.Conn("/p").Cut()
	w.say(p, "lost")
	w.RunFor(10 * time.Second)
	w.bus.Lag = func() time.Duration { return time.Second } // for the repair, which "last" overtakes
	w.bus.Conn("/p").Heal()
	w.say(p, "last")
	w.RunFor(time.Minute)
	assert.Equal(t, []string{"first", "lost", "last"}, got)
}

func TestFollowNeitherDelaysNorReordersAReliablePublishersFirstMessages(t *testing.T) {
	const ms, never = time.Millisecond, time.Duration(-1)
	for name, c := range map[string]struct {
		gap    time.Duration    // from the first message to the second
		delays [4]time.Duration // of the reliable and the best-effort copy of the first, and then of the second
		want   []string
	}{
		"a repair is overtaken":            {50 * ms, [4]time.Duration{150 * ms, never, 100 * ms, 0}, []string{"2"}},
		"a late repair is overtaken":       {5000 * ms, [4]time.Duration{5100 * ms, never, 100 * ms, 0}, []string{"2"}},
		"a repair comes too late":          {5000 * ms, [4]time.Duration{7000 * ms, never, 2000 * ms, 0}, []string{"2"}},
		"the publisher dies after one":     {50 * ms, [4]time.Duration{150 * ms, never, never, 0}, []string{"2"}},
		"the first is sent before a match": {50 * ms, [4]time.Duration{never, 0, 0, 0}, []string{"1", "2"}},
		"both are sent before a match":     {50 * ms, [4]time.Duration{never, 0, never, 0}, []string{"1", "2"}},
		"the best-effort copies are first": {50 * ms, [4]time.Duration{100 * ms, 0, 100 * ms, 0}, []string{"1", "2"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			var got []string
			follow(w.node("s"), &got)
			must(w.node("q").Advertise("t", textType, ros.SensorData))
			p := must(w.node("p").Advertise("t", textType, ros.Reliable))
			w.settle()
			delays := c.delays[:]
			w.bus.Fault = func(packet membus.Packet) (delay time.Duration, lost bool) {
				if packet.Name == "/t" {
					delay, delays = delays[0], delays[1:]
				}
				return delay, delay == never
			}
			w.say(p, "1")
			w.RunFor(c.gap)
			w.say(p, "2")
			w.RunFor(ms)
			assert.Equal(t, c.want, got, "the newest message must not wait")
			w.RunFor(time.Minute)
			assert.Equal(t, c.want, got)
		})
	}
}

// A driver logs a warning for each reader that asks for more than it offers.
func TestFollowAsksNoReliabilityOfABestEffortSensor(t *testing.T) {
	const scanType = "sensor_msgs/msg/LaserScan"
	w := newWorld(t)
	lidar := w.node("lidar")
	var readers []ros.Peer
	must(lidar.Watch(ros.Subscribers, "/scan", func(peers []ros.Peer) { readers = append(readers, peers...) }))
	scans := 0
	must(w.node("s").Follow("scan", scanType, func(ros.Received) { scans++ }))
	w.RunFor(time.Minute)
	require.NoError(t, must(lidar.Advertise("scan", scanType, ros.SensorData)).Write(rosmsg.Message{}))
	w.RunFor(time.Minute)
	assert.Equal(t, 1, scans)
	require.Len(t, readers, 1)
	assert.True(t, readers[0].QoS.BestEffort)
}

func TestFollowGetsAMessageWhoseTwoCopiesDoNotFitItsInbox(t *testing.T) {
	w := newWorld(t)
	var got []string
	follow(w.node("s"), &got)
	must(w.node("q").Advertise("t", textType, ros.SensorData))
	p := must(w.node("p").Advertise("t", textType, ros.Reliable))
	w.say(p, "first")
	w.say(p, strings.Repeat("x", 5<<20))
	w.RunFor(time.Minute)
	assert.Equal(t, 2, len(got))
}
