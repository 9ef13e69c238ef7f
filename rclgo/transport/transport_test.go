package transport

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/transporttest"
)

// The tests run on the RMW that RMW_IMPLEMENTATION names.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestContract(t *testing.T) { transporttest.Run(t, Dial) }

func dial(t *testing.T) ros.Transport {
	tr, err := Dial(ros.Identity{Name: "test", Namespace: "/", Domain: transporttest.Domain(t), Localhost: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tr.Close()) })
	return tr
}

func TestErrorsNameTheCause(t *testing.T) {
	tr := dial(t)
	for topic, want := range map[ros.Topic]string{
		{Name: "/a", Type: "no_such_msgs/msg/A"}:    "libno_such_msgs__rosidl_typesupport_c.so, which cannot be loaded: install or build the package no_such_msgs",
		{Name: "/a", Type: "std_msgs/msg/Strung"}:   "has no message type std_msgs/msg/Strung",
		{Name: "/a", Type: "../std_msgs/String"}:    "not of the form package/kind/Name",
		{Name: "/a b", Type: "std_msgs/msg/String"}: "/a b: ",
	} {
		p, err := tr.Advertise(topic)
		require.ErrorContains(t, err, want)
		assert.Nil(t, p)
		assert.NotRegexp(t, `[\n\x00]|goroutine`, err.Error())
	}
	_, err := Dial(ros.Identity{Name: "not a name", Namespace: "/", Domain: transporttest.Domain(t), Localhost: true})
	assert.ErrorContains(t, err, "node name")
	_, err = Dial(ros.Identity{Name: "test", Namespace: "/", Domain: 233, Localhost: true})
	assert.ErrorContains(t, err, "from 0 to 232")
}

func TestBadBytesAreRefused(t *testing.T) {
	tr := dial(t)
	c, err := tr.Connect(ros.Service{Name: "/set", Type: "rcl_interfaces/srv/SetParameters"}, func(bool) {})
	require.NoError(t, err)
	const header, oneNamed = "\x00\x01\x00\x00", "\x00\x01\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00"
	for request, want := range map[string]string{
		"":                          "does not start as little-endian CDR",
		header:                      "parameters: the bytes end too soon",
		header + "\xff\xff\xff\xff": "parameters: the bytes end too soon",
		oneNamed + "ab":             "parameters: name: it does not end in NUL",
		oneNamed + "a\x00\x01\x07":  "parameters: value: bool_value: it is neither true nor false",
		oneNamed + "a\x00\x01\x01":  "parameters: value: integer_value: the bytes end too soon",
	} {
		_, err := c.Call([]byte(request), func(ros.Sample) {})
		assert.ErrorContains(t, err, want)
		_, err = c.Probe([]byte(request), func() {})
		assert.ErrorContains(t, err, want)
	}

	p, err := tr.Advertise(ros.Topic{Name: "/text", Type: "std_msgs/msg/String"})
	require.NoError(t, err)
	assert.ErrorContains(t, p.Publish([]byte(header+"\x09\x00\x00\x00abc")), "/text: not a std_msgs/msg/String as installed")
}

func TestCheckAcceptsWhatTheRMWWrites(t *testing.T) {
	for _, name := range []string{
		"rcl_interfaces/msg/ParameterDescriptor", "rcl_interfaces/msg/ParameterValue",
		"action_msgs/msg/GoalStatus", "std_msgs/msg/Empty", "std_msgs/msg/Float64MultiArray",
	} {
		typ, err := loadMessageType(name)
		require.NoError(t, err)
		m := typ.New().(*message)
		m.SetDefaults()
		require.NoError(t, m.err)
		assert.NoError(t, typ.check(m.data), name)
	}
}

func TestChildrenInheritTheUsersEnvironment(t *testing.T) {
	before := os.Environ()
	dial(t)
	assert.Equal(t, before, os.Environ())
}
