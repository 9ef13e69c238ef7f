package membus_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/transporttest"
)

func TestContract(t *testing.T) {
	l := loop.NewReal()
	var running sync.WaitGroup
	running.Go(l.Run)
	defer running.Wait()
	defer l.Stop()
	transporttest.Run(t, membus.New(l).Dial)
}

// pair is a node "/a" that publishes and serves, and a node "/b" that listens and calls.
type pair struct {
	*testing.T
	loop   *loop.Virtual
	bus    *membus.Bus
	a, b   *membus.Conn
	client ros.Client
	ready  []bool
	heard  []string
}

func newPair(t *testing.T, configure ...func(*membus.Bus)) *pair {
	p := &pair{T: t, loop: loop.NewVirtual()}
	p.bus = membus.New(p.loop)
	for _, f := range configure {
		f(p.bus)
	}
	p.a, p.b = p.dial("a"), p.dial("b")
	service := ros.Service{Name: "/echo", Type: "T"}
	_, err := p.a.Serve(service, func(request []byte, reply func([]byte)) { reply(request) })
	require.NoError(t, err)
	p.client, err = p.b.Connect(service, func(ready bool) { p.ready = append(p.ready, ready) })
	require.NoError(t, err)
	return p
}

func (p *pair) dial(name string) *membus.Conn {
	_, err := p.bus.Dial(ros.Identity{Name: name, Namespace: "/"})
	require.NoError(p, err)
	return p.bus.Conn("/" + name)
}

// topic returns a function that publishes each letter of a text from a to b.
func (p *pair) topic(name string, qos ros.QoS) func(letters string) {
	topic := ros.Topic{Name: name, Type: "T", QoS: qos}
	publisher, err := p.a.Advertise(topic)
	require.NoError(p, err)
	_, err = p.b.Subscribe(topic, func(s ros.Sample) { p.hear(s.Data) })
	require.NoError(p, err)
	return func(letters string) {
		for _, letter := range []byte(letters) {
			require.NoError(p, publisher.Publish([]byte{letter}))
		}
	}
}

func (p *pair) call(letters string) {
	for _, letter := range []byte(letters) {
		_, err := p.client.Call([]byte{letter}, func(s ros.Sample) { p.hear(s.Data) })
		require.NoError(p, err)
	}
}

func (p *pair) hear(data []byte) { p.heard = append(p.heard, string(data)) }

// within runs the loop and returns what b heard meanwhile.
func (p *pair) within(d time.Duration) (letters string) {
	p.loop.RunFor(d)
	for _, letter := range p.heard {
		letters += letter
	}
	p.heard = nil
	return letters
}

func TestDelaysReorderTopicsButNeverOneTopic(t *testing.T) {
	p := newPair(t)
	delays := map[string]time.Duration{"1": 30 * time.Millisecond, "2": 20 * time.Millisecond, "x": 10 * time.Millisecond}
	p.bus.Fault = func(packet membus.Packet) (time.Duration, bool) { return delays[string(packet.Data)], false }
	first, second := p.topic("/first", ros.Reliable), p.topic("/second", ros.Reliable)
	first("12")
	second("x")
	assert.Empty(t, p.within(9*time.Millisecond))
	assert.Equal(t, "x12", p.within(time.Second))
}

func TestOnlyALatchedMessageIsRepaired(t *testing.T) {
	p := newPair(t)
	var packets []membus.Packet
	p.bus.Fault = func(packet membus.Packet) (time.Duration, bool) {
		packets = append(packets, packet)
		return 0, packet.Reply || packet.Name != "/echo"
	}
	p.topic("/plain", ros.Reliable)("p")
	p.topic("/latched", ros.Latched)("l")
	p.call("c")
	assert.Empty(t, p.within(50*time.Millisecond))
	assert.Equal(t, "l", p.within(time.Minute))
	assert.Equal(t, membus.Packet{From: "/a", To: "/b", Name: "/echo", Reply: true, Data: []byte("c")}, packets[len(packets)-1])
}

func TestAKilledNodeLooksPresentUntilItsLeaseRunsOut(t *testing.T) {
	p := newPair(t)
	p.a.Kill()
	p.call("c")
	_, err := p.client.Probe(nil, func() { t.Error("a dead server was heard") })
	require.NoError(t, err)
	assert.Empty(t, p.within(p.bus.Lease-time.Millisecond))
	assert.Equal(t, []bool{true}, p.ready)
	p.within(time.Millisecond)
	assert.Equal(t, []bool{true, false}, p.ready)
}

func TestAShortCutHoldsTheLatestReliablePackets(t *testing.T) {
	p := newPair(t)
	latched, sensor := p.topic("/latched", ros.Latched), p.topic("/sensor", ros.SensorData)
	p.b.Cut()
	latched("XYZ")
	sensor("s")
	p.call("abcdefghijkl")
	assert.Empty(t, p.within(5*time.Second))
	p.b.Heal()
	assert.Equal(t, "Zcdefghijkl", p.within(time.Minute))
	assert.Equal(t, []bool{true}, p.ready)
}

func TestALongCutLosesAllButWhatIsLatched(t *testing.T) {
	p := newPair(t)
	latched := p.topic("/latched", ros.Latched)
	p.a.Cut()
	latched("YZ")
	p.call("c")
	assert.Empty(t, p.within(time.Minute))
	p.a.Heal()
	assert.Equal(t, "Z", p.within(time.Minute))
	assert.Equal(t, []bool{true, false, true}, p.ready)
}

func TestWhatWasHeldDiesWithItsSender(t *testing.T) {
	for name, end := range map[string]func(*membus.Conn){
		"killed": (*membus.Conn).Kill,
		"closed": func(c *membus.Conn) { assert.NoError(t, c.Close()) },
	} {
		p := newPair(t)
		publish := p.topic("/plain", ros.Reliable)
		p.b.Cut()
		publish("m")
		p.within(time.Second)
		end(p.a)
		p.b.Heal()
		assert.Empty(t, p.within(time.Second), name)
	}
}

func TestAGoodbyeDoesNotCrossACut(t *testing.T) {
	p := newPair(t)
	p.b.Cut()
	require.NoError(t, p.a.Close())
	p.within(time.Second)
	assert.Equal(t, []bool{true}, p.ready)
	p.b.Heal()
	p.within(time.Second)
	assert.Equal(t, []bool{true, false}, p.ready)
}

func TestLagDelaysDiscoveryAndWhatFollowsAHeal(t *testing.T) {
	p := newPair(t, func(b *membus.Bus) { b.Lag = func() time.Duration { return time.Second } })
	p.call("x")
	p.within(999 * time.Millisecond)
	assert.Empty(t, p.ready)
	assert.Empty(t, p.within(time.Millisecond), "a call before the match is lost")
	assert.Equal(t, []bool{true}, p.ready)

	p.b.Cut()
	p.call("c")
	p.within(time.Second)
	p.b.Heal()
	assert.Empty(t, p.within(999*time.Millisecond))
	assert.Equal(t, "c", p.within(time.Millisecond))
}

func TestDomainsAreApart(t *testing.T) {
	p := newPair(t)
	other, err := p.bus.Dial(ros.Identity{Name: "c", Namespace: "/", Domain: 1})
	require.NoError(t, err)
	_, err = other.Connect(ros.Service{Name: "/echo", Type: "T"}, func(bool) { t.Error("matched across domains") })
	require.NoError(t, err)
	p.within(time.Second)
	assert.Equal(t, []bool{true}, p.ready)
}
