//go:build cgo

package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/simrobot"
)

func TestAPartitionFailsTheLeafAndItsGoalIsCancelledAfterwards(t *testing.T) {
	overALink(t, func(l *link) {
		survive(l.robot("/"), l.farExecutor(l.loneLeaf()...), func() { l.lose(100) }, l.mend)
	})
}

const shortLease = `<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="short" is_default_profile="true"><rtps><builtin><discovery_config>
  <leaseDuration><sec>2</sec></leaseDuration>
  <leaseAnnouncement><sec>0</sec><nanosec>100000000</nanosec></leaseAnnouncement>
</discovery_config></builtin></rtps></participant></profiles>`

// The executor drops a server that never drops it, as also after a freeze. That server takes
// the executor to know its endpoints still, and must be brought to announce them again.
func TestAServerThatOutlastedItsLeaseIsFoundAgain(t *testing.T) {
	overALink(t, func(l *link) {
		executor := l.farExecutor(l.loneLeaf()...)
		l.write("lease.xml", shortLease)
		l.network.Profiles = []string{filepath.Join(l.dir, "lease.xml")}
		node, loop := l.node("robot")
		var robot *simrobot.Robot
		var err error
		loop.Do(func() { robot, err = simrobot.New(node, simrobot.Options{}) })
		require.NoError(t, err)
		counts := func() (c simrobot.Counts) {
			loop.Do(func() { c = robot.Counts() })
			return c
		}
		until(t, "the first goal", func() bool { return counts() == driving(1) })

		time.Sleep(1200 * time.Millisecond) // for the server's endpoints to be acknowledged
		l.lose(100)
		// An announcement that goes unacknowledged makes the server send a heartbeat each second.
		loop.Do(func() { _, err = node.Advertise("news", "std_msgs/msg/Empty", ros.Reliable) })
		require.NoError(t, err)
		executor.awaitOutput(deadServer)
		time.Sleep(300 * time.Millisecond) // past the lease
		l.hear(l.sides[1])
		time.Sleep(1200 * time.Millisecond) // the executor hears one before it is heard
		l.mend()
		until(t, "the goal to be cancelled, and the next to run", func() bool { return counts() == driving(2) })
	})
}

func TestPacketLossLeaksNoGoal(t *testing.T) {
	overALink(t, func(l *link) {
		robot := l.robot("/", "--do", "emergency on", "--drain", "0.0001")
		executor := l.farExecutor(l.fickleMission()...)
		executor.awaitOutput("CheckEmergency")
		p := newPreempter(robot, executor)
		l.lose(20)
		n := sized(20, 1000)
		p.run(n)

		// A lost run of scans, or a false verdict, is a further preemption.
		accepted := robot.counts.Load().Accepted
		assert.GreaterOrEqual(t, accepted, n)
		robot.await(stopped(accepted))
		p.report()
		t.Logf("the living server was called dead %d times", verdicts(executor))
		for _, s := range l.sides {
			came, dropped := l.losses(s)
			t.Logf("%s dropped %d of %d packets", s.address, dropped, came)
			assert.InDelta(t, 0.2, float64(dropped)/float64(came), 0.1)
		}
	})
}
