package tf_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

const (
	second         = time.Second
	quarter        = math.Pi / 2
	moving, static = false, true
)

func message(t testing.TB, parent, child string, stamp time.Duration, at tf.Transform) []byte {
	typ, err := rosmsg.Embedded().Message("tf2_msgs/TFMessage")
	require.NoError(t, err)
	p, q := at.Translation, at.Rotation
	data, err := typ.Encode(rosmsg.Message{"transforms": []rosmsg.Message{{
		"header": rosmsg.Message{"stamp": rosmsg.Span(stamp), "frame_id": parent}, "child_frame_id": child,
		"transform": rosmsg.Message{
			"translation": rosmsg.Message{"x": p.X, "y": p.Y, "z": p.Z}, "rotation": rosmsg.Message{"x": q.Imag, "y": q.Jmag, "z": q.Kmag, "w": q.Real},
		},
	}}})
	require.NoError(t, err)
	return data
}

type buffer struct {
	*tf.Buffer
	t *testing.T
}

func newBuffer(t *testing.T) buffer { return buffer{&tf.Buffer{}, t} }

func (b buffer) set(parent, child string, stamp time.Duration, at tf.Transform, static bool) {
	b.Add(message(b.t, parent, child, stamp, at), static)
}

func (b buffer) expect(target, source string, stamp time.Duration, want tf.Transform) {
	b.t.Helper()
	got, err := b.Lookup(target, source, stamp)
	require.NoError(b.t, err)
	for _, p := range []r3.Vec{{}, {X: 1}, {Y: 1}} {
		assert.InDelta(b.t, 0, r3.Norm(r3.Sub(got.Apply(p), want.Apply(p))), 1e-9, "%v", got)
	}
}

func (b buffer) refuses(target, source string, stamp time.Duration, why string) {
	b.t.Helper()
	_, err := b.Lookup(target, source, stamp)
	assert.ErrorContains(b.t, err, why)
}

func TestChains(t *testing.T) {
	b := newBuffer(t)
	b.set("/map", "base", 0, tf.Planar(1, 0, quarter), static)
	b.set("base", "/laser", 0, tf.Planar(1, 0, quarter), static)
	b.set("map", "dock", 0, tf.Planar(3, 1, 0), static)
	b.set("moon", "rover", 0, tf.Identity, static)
	b.expect("map", "laser", 5*second, tf.Planar(1, 1, math.Pi))
	b.expect("base", "map", tf.Latest, tf.Planar(0, 1, -quarter))
	b.expect("dock", "laser", tf.Latest, tf.Planar(-2, 0, math.Pi))
	b.refuses("map", "rover", tf.Latest, "does not connect")
	b.refuses("/map", "base", tf.Latest, `no frame "/map"`)
	b.set("laser", "map", 0, tf.Identity, static)
	b.refuses("dock", "laser", tf.Latest, "loop")
}

func TestInterpolation(t *testing.T) {
	b := newBuffer(t)
	b.set("odom", "base", 14*second, tf.Planar(4, 0, -3), moving)
	b.set("odom", "base", 10*second, tf.Planar(0, 0, 3), moving)
	b.expect("odom", "base", 12*second, tf.Planar(2, 0, math.Pi)) // the short way round
	b.refuses("odom", "base", 9*second, "known from 10.000 to 14.000 s")
	b.refuses("odom", "base", 14*second+1, "known from")

	b.set("map", "odom", 11*second, tf.Planar(0, 7, 0), moving)
	b.expect("map", "base", tf.Latest, tf.Planar(1, 7, 3+(math.Pi-3)/2))
	b.expect("odom", "base", tf.Latest, tf.Planar(4, 0, -3))

	b.set("lift", "base", 16*second, tf.Identity, moving)
	b.expect("odom", "base", 15*second, tf.Planar(4, 0, -3)) // a new parent is not blended in
}

func TestHistory(t *testing.T) {
	b := newBuffer(t)
	b.set("base", "laser", 0, tf.Planar(1, 0, 0), static)
	for _, at := range []time.Duration{100, 105, 111, 1} {
		b.set("odom", "base", at*second, tf.Planar(float64(at), 0, 0), moving)
	}
	b.refuses("odom", "base", 104*second, "known from 105.000")
	b.Rewind()
	b.set("odom", "base", second, tf.Identity, moving)
	b.expect("odom", "laser", tf.Latest, tf.Planar(1, 0, 0))

	b.set("base", "laser", 2*second, tf.Planar(2, 0, 0), moving)
	b.refuses("base", "laser", 3*second, "known from 2.000 to 2.000 s")
	b.set("base", "laser", 0, tf.Planar(3, 0, 0), static)
	b.expect("base", "laser", 3*second, tf.Planar(3, 0, 0))
}

func TestNonsenseIsDropped(t *testing.T) {
	b := newBuffer(t)
	b.set("a", "b", 0, tf.Planar(1, 0, 0), static)
	b.set("", "b", 0, tf.Identity, static)
	b.set("b", "/b", 0, tf.Identity, static)
	for _, bad := range []tf.Transform{tf.Planar(math.NaN(), 0, 0), tf.Planar(math.Inf(1), 0, 0), tf.Planar(0, 0, math.NaN()), {}, {Rotation: quat.Number{Real: 1.006}}} {
		b.set("a", "b", 0, bad, static)
	}
	whole := message(t, "a", "b", 0, tf.Identity)
	for n := range whole {
		b.Add(whole[:n], static)
	}
	b.expect("a", "b", tf.Latest, tf.Planar(1, 0, 0))
}

func TestMemoryIsBounded(t *testing.T) {
	b := newBuffer(t)
	for i := range 20_000 {
		b.set("odom", "base", time.Duration(i+1), tf.Identity, moving)
		b.set("odom", fmt.Sprint("marker", i), second, tf.Identity, moving)
	}
	b.refuses("odom", "base", 1000, "known from")
	b.refuses("odom", "marker5000", tf.Latest, "no frame")
	b.expect("odom", "base", 19_000, tf.Identity)
}

func TestListenerLosesNothingInAFloodOfTransforms(t *testing.T) {
	l := loop.NewVirtual()
	node, err := ros.NewNode(l, membus.New(l).Dial, ros.Options{Identity: ros.Identity{Name: "robot"}})
	require.NoError(t, err)
	w, err := node.Advertise("tf", "tf2_msgs/TFMessage", ros.Reliable)
	require.NoError(t, err)
	listener, err := tf.Listen(node)
	require.NoError(t, err)
	l.RunFor(time.Millisecond)
	arm := message(t, "base", "arm", second, tf.Identity)
	const seldom = 15
	for i := range seldom {
		require.NoError(t, w.Publish(message(t, "base", fmt.Sprint("tag", i), second, tf.Identity)))
		for range 100 { // 3 kHz for a tenth of a second
			require.NoError(t, errors.Join(w.Publish(arm), w.Publish(arm), w.Publish(arm)))
			l.RunFor(time.Millisecond)
		}
	}
	for i := range seldom {
		_, err := listener.Lookup("base", fmt.Sprint("tag", i), tf.Latest)
		assert.NoError(t, err)
	}
}

func TestListenerKeepsEveryStaticPublishersFrames(t *testing.T) {
	l := loop.NewVirtual()
	bus := membus.New(l)
	node := func(name string) *ros.Node {
		n, err := ros.NewNode(l, bus.Dial, ros.Options{Identity: ros.Identity{Name: name, Namespace: "/robot1"}})
		require.NoError(t, err)
		return n
	}
	publish := func(name, topic string, qos ros.QoS, data []byte) *ros.TopicWriter {
		w, err := node(name).Advertise(topic, "tf2_msgs/TFMessage", qos)
		require.NoError(t, err)
		l.RunFor(second)
		require.NoError(t, w.Publish(data))
		l.RunFor(second)
		return w
	}
	publish("mast", "/robot1/tf_static", ros.Latched, message(t, "base", "mast", 0, tf.Planar(1, 0, 0)))
	publish("laser", "/robot1/tf_static", ros.Latched, message(t, "mast", "laser", 0, tf.Planar(2, 0, 0)))
	listener, err := tf.Listen(node("listener"))
	require.NoError(t, err)
	wheels := publish("wheels", "/robot1/tf", ros.Reliable, message(t, "odom", "base", second, tf.Planar(4, 0, 0)))
	for i := range 2000 { // at 500 Hz, with no lookup
		require.NoError(t, wheels.Publish(message(t, "base", "arm", time.Duration(i+1), tf.Identity)))
		l.RunFor(2 * time.Millisecond)
	}
	at, stamp, err := listener.Newest("odom", "laser")
	require.NoError(t, err)
	assert.Equal(t, tf.Planar(7, 0, 0), at)
	assert.Equal(t, second, stamp)

	require.NoError(t, wheels.Publish(message(t, "odom", "base", 100*second, tf.Identity)))
	l.RunFor(time.Millisecond)
	listener.Rewind()
	_, err = listener.Lookup("odom", "base", tf.Latest)
	require.Error(t, err, "what was being held is forgotten too")

	require.NoError(t, listener.Close())
	l.RunFor(second)
	assert.Zero(t, wheels.Subscribers())
}
