package transporttest

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

var (
	reliable   = ros.QoS{Depth: 100}
	bestEffort = ros.QoS{BestEffort: true, Depth: 100}
	latched    = ros.QoS{Latched: true, Depth: 1}
)

func (f *fixture) topic(qos ros.QoS) ros.Topic {
	return ros.Topic{Name: f.name("topic"), Type: "std_msgs/msg/String", QoS: qos}
}

func (f *fixture) advertise(tr ros.Transport, qos ros.QoS) ros.Publisher {
	p, err := tr.Advertise(f.topic(qos))
	require.NoError(f, err)
	return p
}

func (f *fixture) subscribe(tr ros.Transport, qos ros.QoS) (*inbox[ros.Sample], ros.Endpoint) {
	in := newInbox[ros.Sample](f)
	e, err := tr.Subscribe(f.topic(qos), in.put)
	require.NoError(f, err)
	return in, e
}

func (f *fixture) awaitSubscribers(p ros.Publisher, n int) {
	f.Helper()
	f.eventually(fmt.Sprint(n, " subscribers"), func() bool { return p.Subscribers() == n })
}

func (f *fixture) publish(p ros.Publisher, s string) { require.NoError(f, p.Publish(text(s))) }

// publishUntilHeard is for best effort, where a subscriber may miss the first messages.
func (f *fixture) publishUntilHeard(p ros.Publisher, s string, in *inbox[ros.Sample]) {
	f.Helper()
	f.eventually("a message", func() bool {
		assert.NoError(f, p.Publish(text(s)))
		sample, ok := in.within(quiet)
		return ok && textOf(sample) == s
	})
}

var topicCases = []testCase{
	{"messages_arrive_in_order_from_the_first", func(f *fixture) {
		p := f.advertise(f.node(), reliable)
		assert.Zero(f, p.Subscribers())
		f.publish(p, "before anyone listened")
		in, subscription := f.subscribe(f.node(), reliable)
		f.awaitSubscribers(p, 1)
		for i := range 50 {
			f.publish(p, fmt.Sprint(i))
		}
		var samples []ros.Sample // kept, to show that later messages do not overwrite them
		for range 50 {
			samples = append(samples, in.next())
		}
		for i, sample := range samples {
			assert.Equal(f, fmt.Sprint(i), textOf(sample))
		}

		require.NoError(f, subscription.Close())
		f.awaitSubscribers(p, 0)
		f.publish(p, "after it left")
		in.staysEmpty()
	}},

	{"every_subscription_sees_one_stamp", func(f *fixture) {
		tr := f.node()
		p := f.advertise(tr, reliable)
		near, _ := f.subscribe(tr, reliable)
		far, _ := f.subscribe(f.node(), reliable)
		f.awaitSubscribers(p, 2)
		f.publish(p, "one")
		first := near.next()
		assert.Positive(f, first.Stamp)
		first.Data[8] = 'X'
		other := far.next()
		assert.Equal(f, first.Stamp, other.Stamp)
		assert.Equal(f, "one", textOf(other), "each callback owns its bytes")
		f.publish(p, "two")
		assert.Greater(f, near.next().Stamp, first.Stamp)
	}},

	{"a_large_message_passes", func(f *fixture) {
		p := f.advertise(f.node(), reliable)
		in, _ := f.subscribe(f.node(), reliable)
		f.awaitSubscribers(p, 1)
		large := strings.Repeat("0123456789", 30_000)
		f.publish(p, large)
		assert.True(f, large == textOf(in.next()))
	}},

	{"held_messages_wait_until_they_are_collected_or_let_through", func(f *fixture) {
		p := f.advertise(f.node(), reliable)
		tr := f.node()
		in, subscription := f.subscribe(tr, ros.QoS{Depth: 3})
		unheld, _ := f.subscribe(tr, reliable)
		f.awaitSubscribers(p, 2)
		publish := func(texts ...string) {
			for _, s := range texts {
				f.publish(p, s)
				require.Equal(f, s, textOf(unheld.next()))
			}
			in.staysEmpty()
		}
		holder := subscription.(ros.Holder)
		holder.Hold(true)
		publish("1", "2", "3", "4", "5")
		holder.Collect()
		require.Len(f, in.items, 3)
		for _, want := range []string{"3", "4", "5"} {
			sample := in.next()
			assert.Equal(f, want, textOf(sample))
			assert.True(f, sample.Held > 0 && sample.Held < timeout, sample.Held)
		}

		publish("6", "7")
		holder.Hold(false)
		f.publish(p, "8")
		for _, want := range []string{"6", "7", "8"} {
			assert.Equal(f, want, textOf(in.next()))
		}
		holder.Hold(true)
		require.NoError(f, holder.Close())
		holder.Collect()
		holder.Hold(false)
	}},

	{"a_latched_message_reaches_latched_latecomers", func(f *fixture) {
		p := f.advertise(f.node(), latched)
		f.publish(p, "old")
		f.publish(p, "kept")
		tr := f.node()
		late, _ := f.subscribe(tr, latched)
		assert.Equal(f, "kept", textOf(late.next()))
		unlatched, _ := f.subscribe(f.node(), reliable)
		f.awaitSubscribers(p, 2)
		f.publish(p, "new")
		assert.Equal(f, "new", textOf(late.next()))
		assert.Equal(f, "new", textOf(unlatched.next()))
	}},

	{"best_effort_hears_every_publisher", func(f *fixture) {
		in, _ := f.subscribe(f.node(), bestEffort)
		tr := f.node()
		for i, qos := range []ros.QoS{bestEffort, reliable, latched} {
			p := f.advertise(tr, qos)
			f.awaitSubscribers(p, 1)
			f.publishUntilHeard(p, fmt.Sprint(i), in)
		}
	}},

	{"stricter_subscriptions_do_not_match", func(f *fixture) {
		tr := f.node()
		wantsReliable, _ := f.subscribe(tr, reliable)
		wantsLatched, _ := f.subscribe(tr, ros.QoS{BestEffort: true, Latched: true, Depth: 1})
		matching, _ := f.subscribe(tr, bestEffort)
		p := f.advertise(f.node(), bestEffort)
		f.publishUntilHeard(p, "hello", matching)
		f.awaitSubscribers(p, 1)
		wantsReliable.staysEmpty()
		wantsLatched.staysEmpty()
	}},

	{"a_callback_may_use_the_transport", func(f *fixture) {
		tr := f.node()
		p := f.advertise(tr, latched)
		echo := ros.Topic{Name: f.name("echo"), Type: "std_msgs/msg/String", QoS: latched}
		self := make(chan ros.Endpoint, 1)
		e, err := tr.Subscribe(f.topic(latched), func(s ros.Sample) {
			out, err := tr.Advertise(echo)
			if assert.NoError(f, err) {
				assert.NoError(f, (<-self).Close())
				assert.NoError(f, out.Publish(text(textOf(s))))
			}
		})
		require.NoError(f, err)
		self <- e
		in := newInbox[ros.Sample](f)
		_, err = tr.Subscribe(echo, in.put)
		require.NoError(f, err)
		f.publish(p, "again")
		assert.Equal(f, "again", textOf(in.next()))
		f.awaitSubscribers(p, 0)
	}},
}
