package ros_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

const textType = "std_msgs/msg/String"

type world struct {
	*loop.Virtual
	t   *testing.T
	bus *membus.Bus
}

func newWorld(t *testing.T) world {
	v := loop.NewVirtual()
	return world{v, t, membus.New(v)}
}

func (w world) node(name string) *ros.Node {
	return must(ros.NewNode(w.Virtual, w.bus.Dial, ros.Options{Identity: ros.Identity{Name: name}}))
}

func (w world) settle() { w.RunFor(time.Millisecond) }

func (w world) say(p *ros.TopicWriter, texts ...string) {
	for _, text := range texts {
		require.NoError(w.t, p.Write(rosmsg.Message{"data": text}))
	}
	w.settle()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestNamesResolveAndRemap(t *testing.T) {
	w := newWorld(t)
	n := must(ros.NewNode(w.Virtual, w.bus.Dial, ros.Options{
		Identity: ros.Identity{Name: "bt", Namespace: "/r1"},
		Remaps: []ros.Remap{
			{From: "scan", To: "/lidar/front"}, {From: "/r1/scan", To: "later"}, {From: "nav", To: "go"},
			{From: "spin/_action/send_goal", To: "/turn/_action/send_goal"},
		},
	}))
	for name, want := range map[string]string{"a/b": "/r1/a/b", "/a": "/a", "~/goal": "/r1/bt/goal", "~": "/r1/bt", "/r1/scan": "/lidar/front"} {
		assert.Equal(t, want, must(n.Resolve(name)))
	}
	assert.Equal(t, "/r1/go", must(n.ResolveAction("nav")))
	assert.Equal(t, "/turn", must(n.ResolveAction("spin")))
	for _, bad := range []string{"", "/", "a//b", "a/", "1a", "a b", "~a", "a-b"} {
		_, err := n.Resolve(bad)
		assert.ErrorContains(t, err, "is not a ROS name", "%q", bad)
	}
}

func follow(n *ros.Node, got *[]string) *ros.Follower {
	typ := must(n.Types.Message(textType))
	return must(n.Follow("t", textType, func(m ros.Received) { *got = append(*got, must(typ.Decode(m.Data)).Text("data")) }))
}

func TestFollowHearsEveryQoSOnce(t *testing.T) {
	for name, qos := range map[string]ros.QoS{"reliable": ros.Reliable, "best effort": ros.SensorData, "latched": ros.Latched} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := must(w.node("p").Advertise("t", textType, qos))
			w.say(p, "before")
			var got, want []string
			if qos.Latched {
				want = []string{"before"}
			}
			follow(w.node("s"), &got)
			w.settle()
			w.say(p, "a", "b")
			w.RunFor(time.Minute)
			w.say(p, "c")
			assert.Equal(t, append(want, "a", "b", "c"), got)
		})
	}
}

func TestFollowHearsMixedPublishers(t *testing.T) {
	w := newWorld(t)
	w.say(must(w.node("p").Advertise("t", textType, ros.Latched)), "stored")
	var got []string
	follow(w.node("s"), &got)
	w.RunFor(time.Minute)
	sensor := must(w.node("q").Advertise("t", textType, ros.SensorData))
	w.settle()
	w.say(sensor, "live")
	assert.Equal(t, []string{"stored", "live"}, got)
}

func TestFollowNamesATypeMismatch(t *testing.T) {
	w := newWorld(t)
	p := must(w.node("p").Advertise("t", "std_msgs/msg/Bool", ros.Reliable))
	f := follow(w.node("s"), new([]string))
	w.settle()
	assert.EqualError(t, f.Problem(), "/t is published as std_msgs/msg/Bool, not std_msgs/msg/String")
	require.NoError(t, p.Close())
	w.settle()
	assert.NoError(t, f.Problem())
}

func TestAStalledLoopKeepsTheLatestMessages(t *testing.T) {
	w := newWorld(t)
	process := loop.NewProcess(w.Virtual)
	n := must(ros.NewNode(process, w.bus.Dial, ros.Options{Identity: ros.Identity{Name: "s"}}))
	var got []string
	must(n.Subscribe("t", textType, ros.QoS{Depth: 2}, func(m rosmsg.Message) { got = append(got, m.Text("data")) }))
	process.Freeze()
	w.say(must(w.node("p").Advertise("t", textType, ros.Reliable)), "1", "2", "3", "4")
	process.Thaw()
	assert.Equal(t, []string{"3", "4"}, got)
}

func TestServiceCallsAreAnsweredUnlessForgotten(t *testing.T) {
	w := newWorld(t)
	client := must(w.node("c").Connect("s", "std_srvs/srv/SetBool", nil))
	assert.False(t, client.Ready())
	must(w.node("s").Serve("s", "std_srvs/srv/SetBool", func(request rosmsg.Message, reply func(rosmsg.Message)) {
		reply(rosmsg.Message{"success": request.Bool("data")})
	}))
	w.settle()
	require.True(t, client.Ready())
	var got []any
	note := func(response rosmsg.Message, err error) { got = append(got, response.Bool("success"), err != nil) }
	client.Call(rosmsg.Message{"data": true}, note)()
	client.Call(rosmsg.Message{"dta": true}, note)
	client.Call(rosmsg.Message{"data": true}, note)
	w.settle()
	assert.Equal(t, []any{false, true, true, false}, got)
}

func TestFollowTellsABacklogFromAClockThatIsSet(t *testing.T) {
	w := newWorld(t)
	var offset time.Duration
	process := loop.NewProcess(w.Virtual)
	n := must(ros.NewNode(process, func(id ros.Identity) (ros.Transport, error) {
		return skewed{must(w.bus.Dial(id)), &offset}, nil
	}, ros.Options{Identity: ros.Identity{Name: "s"}}))
	var delays []time.Duration
	must(n.Follow("t", textType, func(m ros.Received) { delays = append(delays, m.Delay.Round(100*time.Millisecond)) }))
	p := must(w.node("p").Advertise("t", textType, ros.SensorData))
	play := func(count int) []time.Duration {
		delays = nil
		for range count {
			w.say(p, "")
			w.RunFor(time.Second - time.Millisecond)
		}
		process.Thaw()
		return delays
	}
	offset = time.Hour
	assert.Equal(t, []time.Duration{0, 0}, play(2))
	process.Freeze()
	assert.Equal(t, []time.Duration{2900 * time.Millisecond, 1900 * time.Millisecond, 900 * time.Millisecond}, play(3))
	for _, offset = range []time.Duration{time.Hour, -time.Hour, 0} {
		assert.Equal(t, []time.Duration{0, 0}, play(2))
	}
	offset = -500 * time.Millisecond
	assert.Zero(t, play(6)[5], "a small step back fades")
}

// skewed shifts the stamps of the messages that it receives.
type skewed struct {
	ros.Transport
	offset *time.Duration
}

func (s skewed) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	return s.Transport.Subscribe(topic, func(sample ros.Sample) {
		sample.Stamp += int64(*s.offset)
		receive(sample)
	})
}
