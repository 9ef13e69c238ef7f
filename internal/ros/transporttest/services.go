package transporttest

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

// incoming is a request that a server has yet to answer.
type incoming struct {
	data  []byte
	reply func([]byte)
}

// setBool encodes the request of std_srvs/srv/SetBool.
func setBool(value byte) []byte { return []byte{0, 1, 0, 0, value} }

func (f *fixture) service() ros.Service {
	return ros.Service{Name: f.name("service"), Type: "std_srvs/srv/SetBool"}
}

func (f *fixture) serve(tr ros.Transport) (*inbox[incoming], ros.Endpoint) {
	in := newInbox[incoming](f)
	e, err := tr.Serve(f.service(), func(data []byte, reply func([]byte)) { in.put(incoming{data, reply}) })
	require.NoError(f, err)
	return in, e
}

func (f *fixture) connect(tr ros.Transport) (ros.Client, *inbox[bool]) {
	ready := newInbox[bool](f)
	c, err := tr.Connect(f.service(), ready.put)
	require.NoError(f, err)
	return c, ready
}

// connected returns a client that is ready.
func (f *fixture) connected(tr ros.Transport) ros.Client {
	c, ready := f.connect(tr)
	require.True(f, ready.next())
	return c
}

func (f *fixture) call(c ros.Client, value byte) (*inbox[[]byte], func()) {
	in := newInbox[[]byte](f)
	forget, err := c.Call(setBool(value), func(response ros.Sample) { in.put(response.Data) })
	require.NoError(f, err)
	return in, forget
}

func (f *fixture) probe(c ros.Client) *inbox[struct{}] {
	in := newInbox[struct{}](f)
	_, err := c.Probe(setBool(0), func() { in.put(struct{}{}) })
	require.NoError(f, err)
	return in
}

var serviceCases = []testCase{
	{"the_first_call_after_ready_is_answered", func(f *fixture) {
		requests, _ := f.serve(f.node())
		for i := range 3 {
			replies, _ := f.call(f.connected(f.node()), 1)
			request := requests.next()
			assert.Equal(f, setBool(1), request.data[:5])
			request.reply(outcome(fmt.Sprint(i)))
			assert.Equal(f, fmt.Sprint(i), outcomeOf(replies.next()))
		}
	}},

	{"a_reply_is_stamped_when_it_is_sent", func(f *fixture) {
		requests, _ := f.serve(f.node())
		replies := newInbox[ros.Sample](f)
		_, err := f.connected(f.node()).Call(setBool(0), replies.put)
		require.NoError(f, err)
		request := requests.next()
		before := time.Now()
		request.reply(outcome(""))
		stamp := time.Unix(0, replies.next().Stamp)
		assert.WithinRange(f, stamp, before.Add(-time.Microsecond), time.Now())
	}},
	{"replies_find_their_calls_in_any_order", func(f *fixture) {
		own, other := f.node(), f.node()
		requests, _ := f.serve(own)
		var (
			replies []*inbox[[]byte]
			pending []incoming
		)
		for _, c := range []ros.Client{f.connected(own), f.connected(other), f.connected(other)} {
			for range 2 {
				in, _ := f.call(c, 0)
				replies, pending = append(replies, in), append(pending, requests.next())
			}
		}
		for i := len(pending) - 1; i >= 0; i-- {
			pending[i].reply(outcome(fmt.Sprint(i)))
		}
		for i, in := range replies {
			assert.Equal(f, fmt.Sprint(i), outcomeOf(in.next()))
		}
		replies[0].staysEmpty()
	}},

	{"a_large_reply_passes", func(f *fixture) {
		requests, _ := f.serve(f.node())
		replies, _ := f.call(f.connected(f.node()), 0)
		large := strings.Repeat("0123456789", 30_000)
		requests.next().reply(outcome(large))
		assert.True(f, large == outcomeOf(replies.next()))
	}},

	{"a_forgotten_call_gets_no_reply", func(f *fixture) {
		requests, _ := f.serve(f.node())
		c := f.connected(f.node())
		forgotten, forget := f.call(c, 0)
		forget()
		forget()
		requests.next().reply(outcome("forgotten"))
		wanted, forgetWanted := f.call(c, 0)
		requests.next().reply(outcome("wanted"))
		assert.Equal(f, "wanted", outcomeOf(wanted.next()))
		forgetWanted()
		forgotten.staysEmpty()
	}},

	{"ready_follows_the_servers", func(f *fixture) {
		c, ready := f.connect(f.node())
		ready.staysEmpty()
		_, first := f.serve(f.node())
		assert.True(f, ready.next())
		secondNode := f.node()
		f.serve(secondNode)
		assert.True(f, ready.next(), "a further server")

		require.NoError(f, first.Close())
		again, ok := ready.within(quiet)
		assert.True(f, again || !ok, "one server is left")
		require.NoError(f, secondNode.Close())
		ready.until(func(is bool) bool { return !is })

		requests, _ := f.serve(f.node())
		assert.True(f, ready.next())
		replies, _ := f.call(c, 0)
		requests.next().reply(outcome("back"))
		assert.Equal(f, "back", outcomeOf(replies.next()))
	}},

	{"two_servers_give_one_reply", func(f *fixture) {
		c, ready := f.connect(f.node())
		first, _ := f.serve(f.node())
		require.True(f, ready.next())
		second, _ := f.serve(f.node())
		require.True(f, ready.next())
		replies, _ := f.call(c, 0)
		first.next().reply(outcome("first"))
		assert.Equal(f, "first", outcomeOf(replies.next()))
		second.next().reply(outcome("second"))
		replies.staysEmpty()
	}},

	{"a_probe_tells_a_busy_server_from_none", func(f *fixture) {
		c, ready := f.connect(f.node())
		requests, server := f.serve(f.node())
		require.True(f, ready.next())
		alive := f.probe(c)
		alive.next() // though nobody has replied
		requests.next().reply(outcome(""))
		alive.staysEmpty()

		require.NoError(f, server.Close())
		ready.until(func(is bool) bool { return !is })
		f.probe(c).staysEmpty()
	}},

	{"hidden_action_names_work", func(f *fixture) {
		service := ros.Service{Name: f.name("drive/_action/cancel_goal"), Type: "action_msgs/srv/CancelGoal"}
		const unknownGoal = 2
		request := append([]byte{0, 1, 0, 0}, "0123456789abcdef\x00\x00\x00\x00\x00\x00\x00\x00"...)
		_, err := f.node().Serve(service, func(got []byte, reply func([]byte)) {
			assert.Equal(f, request[4:], got[4:len(request)])
			reply([]byte{0, 1, 0, 0, unknownGoal, 0, 0, 0, 0, 0, 0, 0})
		})
		require.NoError(f, err)
		ready, replies := newInbox[bool](f), newInbox[ros.Sample](f)
		c, err := f.node().Connect(service, ready.put)
		require.NoError(f, err)
		require.True(f, ready.next())
		_, err = c.Call(request, replies.put)
		require.NoError(f, err)
		assert.EqualValues(f, unknownGoal, replies.next().Data[4])
	}},
}
