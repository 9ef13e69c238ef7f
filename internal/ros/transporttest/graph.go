package transporttest

import (
	"bytes"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

func (f *fixture) watch(tr ros.Transport, role ros.Role, name string) (*inbox[[]ros.Peer], ros.Endpoint) {
	in := newInbox[[]ros.Peer](f)
	e, err := tr.Watch(role, name, in.put)
	require.NoError(f, err)
	return in, e
}

func count(n int) func([]ros.Peer) bool {
	return func(peers []ros.Peer) bool { return len(peers) == n }
}

// nameless drops the GIDs, which differ from run to run.
func nameless(peers []ros.Peer) (all []ros.Peer) {
	for _, p := range peers {
		p.ID = ros.GID{}
		all = append(all, p)
	}
	return all
}

var graphCases = []testCase{
	{"publishers_are_watched", func(f *fixture) {
		watcher, other, name := f.node(), f.node(), f.name("topic")
		early, earlyWatch := f.watch(watcher, ros.Publishers, name)
		p := f.advertise(other, bestEffort)
		first := ros.Peer{Type: "std_msgs/msg/String", QoS: ros.QoS{BestEffort: true}}
		assert.Equal(f, []ros.Peer{first}, nameless(early.until(count(1))))

		late, _ := f.watch(watcher, ros.Publishers, name)
		assert.Equal(f, []ros.Peer{first}, nameless(late.next()))

		flag := ros.Peer{Type: "std_msgs/msg/Bool", QoS: ros.QoS{Latched: true}}
		third := f.node()
		_, err := third.Advertise(ros.Topic{Name: name, Type: flag.Type, QoS: latched})
		require.NoError(f, err)
		assert.ElementsMatch(f, []ros.Peer{first, flag}, nameless(early.until(count(2))))

		require.NoError(f, earlyWatch.Close())
		late.until(count(2))
		require.NoError(f, p.Close())
		assert.Equal(f, []ros.Peer{flag}, nameless(late.until(count(1))))
		require.NoError(f, third.Close())
		late.until(count(0))
		early.staysEmpty()
	}},

	{"subscribers_are_watched", func(f *fixture) {
		watcher := f.node()
		f.advertise(watcher, reliable)
		seen, _ := f.watch(watcher, ros.Subscribers, f.name("topic"))
		f.subscribe(watcher, bestEffort)
		own := ros.Peer{Type: "std_msgs/msg/String", QoS: ros.QoS{BestEffort: true}, Own: true}
		assert.Equal(f, []ros.Peer{own}, nameless(seen.until(count(1))))

		flag, err := f.node().Subscribe(ros.Topic{Name: f.name("topic"), Type: "std_msgs/msg/Bool", QoS: reliable}, func(ros.Sample) {})
		require.NoError(f, err)
		assert.ElementsMatch(f, []ros.Peer{own, {Type: "std_msgs/msg/Bool"}}, nameless(seen.until(count(2))))
		require.NoError(f, flag.Close())
		seen.until(count(1))
	}},

	{"servers_are_watched", func(f *fixture) {
		service := ros.Service{Name: f.name("service"), Type: "std_srvs/srv/Trigger"}
		seen, _ := f.watch(f.node(), ros.Servers, service.Name)
		server, err := f.node().Serve(service, func([]byte, func([]byte)) {})
		require.NoError(f, err)
		assert.Equal(f, service.Type, seen.until(count(1))[0].Type)
		require.NoError(f, server.Close())
		seen.until(count(0))
	}},

	{"a_message_names_its_publisher", func(f *fixture) {
		listener, talker := f.node(), f.node()
		seen, _ := f.watch(listener, ros.Publishers, f.name("topic"))
		in, _ := f.subscribe(listener, latched)
		f.publish(f.advertise(talker, latched), "one")
		f.publish(f.advertise(talker, latched), "two")
		peers := seen.until(count(2))
		assert.NotEqual(f, peers[0].ID, peers[1].ID)
		assert.True(f, peers[0].ID.SameNode(peers[1].ID))
		assert.Contains(f, []ros.GID{peers[0].ID, peers[1].ID}, in.next().Publisher)
	}},

	{"a_closed_publisher_is_announced", func(f *fixture) {
		listener, talker := f.node(), f.node()
		heard := newInbox[ros.Sample](f)
		_, err := listener.Announcements(heard.put)
		require.NoError(f, err)
		in, _ := f.subscribe(listener, latched)
		leaving := f.advertise(talker, latched)
		f.publish(leaving, "leaving")
		last := in.next()
		f.publish(f.advertise(talker, latched), "staying")
		staying := in.next().Publisher
		require.NoError(f, leaving.Close())
		heard.until(func(s ros.Sample) bool {
			return s.Publisher.SameNode(staying) && bytes.Contains(s.Data, staying[:]) && !bytes.Contains(s.Data, last.Publisher[:])
		})
		require.NoError(f, talker.Close())
		heard.until(func(s ros.Sample) bool { return s.Publisher.SameNode(staying) && !bytes.Contains(s.Data, staying[:]) })
	}},
}
