package transporttest

import (
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

var closingCases = []testCase{
	{"close_delivers_what_was_just_sent", func(f *fixture) {
		leaving, staying := f.node(), f.node()
		messages, _ := f.subscribe(staying, reliable)
		p := f.advertise(leaving, reliable)
		f.awaitSubscribers(p, 1)
		requests, _ := f.serve(leaving)
		replies, _ := f.call(f.connected(staying), 0)

		requests.next().reply(outcome("last reply"))
		f.publish(p, "last message")
		require.NoError(f, leaving.Close())
		assert.Equal(f, "last reply", outcomeOf(replies.next()))
		assert.Equal(f, "last message", textOf(messages.next()))
	}},

	{"close_gives_up_on_an_unanswered_request", func(f *fixture) {
		requests, _ := f.serve(f.node())
		leaving := f.node()
		f.call(f.connected(leaving), 0)
		require.NoError(f, leaving.Close())
		requests.next().reply(outcome("to nobody"))
	}},

	{"what_is_closed_refuses_work", func(f *fixture) {
		tr := f.node()
		p := f.advertise(tr, reliable)
		_, subscription := f.subscribe(tr, reliable)
		requests, server := f.serve(tr)
		c := f.connected(tr)
		f.call(c, 0)
		unanswered := requests.next()
		for _, e := range []ros.Endpoint{p, subscription, server, c, p, subscription, server, c} {
			assert.NoError(f, e.Close())
		}
		unanswered.reply(outcome("too late"))
		assert.Error(f, p.Publish(text("")))
		assert.Zero(f, p.Subscribers())
		_, err := c.Call(setBool(0), func(ros.Sample) {})
		assert.Error(f, err)
		_, err = c.Probe(setBool(0), func() {})
		assert.Error(f, err)

		open := f.advertise(tr, reliable)
		require.NoError(f, tr.Close())
		assert.Error(f, open.Publish(text("")))
		assert.NoError(f, open.Close())
		_, err = tr.Advertise(f.topic(reliable))
		assert.Error(f, err)
		_, err = tr.Subscribe(f.topic(reliable), func(ros.Sample) {})
		assert.Error(f, err)
		_, err = tr.Watch(ros.Publishers, f.name("topic"), func([]ros.Peer) {})
		assert.Error(f, err)
		_, err = tr.Connect(f.service(), func(bool) {})
		assert.Error(f, err)
		_, err = tr.Serve(f.service(), func([]byte, func([]byte)) {})
		assert.Error(f, err)
	}},

	{"closing_during_traffic_is_safe", func(f *fixture) {
		left, right := f.node(), f.node()
		var heard, answered atomic.Int64
		_, err := right.Subscribe(f.topic(reliable), func(ros.Sample) { heard.Add(1) })
		require.NoError(f, err)
		_, err = right.Serve(f.service(), func(_ []byte, reply func([]byte)) { reply(outcome("")) })
		require.NoError(f, err)
		p, c := f.advertise(left, reliable), f.connected(left)

		var senders sync.WaitGroup
		for range 3 {
			senders.Go(func() {
				for p.Publish(text("traffic")) == nil {
					replies := newInbox[ros.Sample](f)
					forget, err := c.Call(setBool(0), replies.put)
					if err != nil {
						return
					}
					if _, ok := replies.within(quiet); ok {
						answered.Add(1)
					}
					forget()
				}
			})
		}
		f.eventually("traffic", func() bool { return heard.Load() > 50 && answered.Load() > 50 })
		senders.Go(func() { assert.NoError(f, right.Close()) })
		assert.NoError(f, left.Close())
		senders.Wait()
	}},
}
