//go:build cgo

package fastdds

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/transporttest"
)

// silentServerDomain turns the test binary into a server that never replies.
const silentServerDomain = "FASTDDS_TEST_SILENT_SERVER"

const timeout = 20 * time.Second

var (
	service = ros.Service{Name: "/service", Type: "std_srvs/srv/Empty"}
	empty   = []byte{0, 1, 0, 0, 0}
)

func TestMain(m *testing.M) {
	if domain, err := strconv.Atoi(os.Getenv(silentServerDomain)); err == nil {
		if err := serveSilently(domain); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// serveSilently lasts until the test that started it has gone.
func serveSilently(domain int) error {
	tr, err := Dial(identity(domain))
	if err != nil {
		return err
	}
	if _, err := tr.Serve(service, func([]byte, func([]byte)) {}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func identity(domain int) ros.Identity {
	return ros.Identity{Name: "test", Namespace: "/", Domain: domain, Localhost: true}
}

func dial(t testing.TB, domain int) *transport {
	tr, err := Dial(identity(domain))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tr.Close()) })
	return tr.(*transport)
}

func connect(t testing.TB, tr ros.Transport) (*client, <-chan bool) {
	ready := make(chan bool, 100)
	c, err := tr.Connect(service, func(is bool) { ready <- is })
	require.NoError(t, err)
	return c.(*client), ready
}

func next[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(timeout):
		require.FailNow(t, "nothing arrived")
	}
	return value
}

func TestContract(t *testing.T) { transporttest.Run(t, Dial) }

func TestDialRefusesADomainWithoutPorts(t *testing.T) {
	for _, domain := range []int{-1, 233} {
		_, err := Dial(identity(domain))
		assert.ErrorContains(t, err, "from 0 to 232")
	}
}

func TestProbeSeesPastAKilledServer(t *testing.T) {
	domain := transporttest.Domain(t)
	c, ready := connect(t, dial(t, domain))
	start := func() (kill func()) {
		server := exec.Command(os.Args[0])
		server.Env = append(os.Environ(), fmt.Sprint(silentServerDomain, "=", domain))
		server.Stderr = os.Stderr
		_, err := server.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, server.Start())
		kill = func() {
			_ = server.Process.Kill()
			_ = server.Wait()
		}
		t.Cleanup(kill)
		require.True(t, next(t, ready))
		return kill
	}
	alive := func(limit time.Duration) bool {
		sign := make(chan struct{})
		forget, err := c.Probe(empty, func() { close(sign) })
		require.NoError(t, err)
		defer forget()
		select {
		case <-sign:
			return true
		case <-time.After(limit):
			return false
		}
	}

	kill := start()
	assert.True(t, alive(timeout))
	kill()
	assert.False(t, alive(200*time.Millisecond))
	start()
	assert.True(t, alive(timeout), "the killed server is still matched, and never acknowledges")
}

func TestNothingIsKeptOfFinishedWork(t *testing.T) {
	domain := transporttest.Domain(t)
	caller, callee := dial(t, domain), dial(t, domain)
	server, err := callee.Serve(service, func([]byte, func([]byte)) {})
	require.NoError(t, err)
	c, ready := connect(t, caller)
	require.True(t, next(t, ready))
	for range 500 {
		forgetCall, err := c.Call(empty, func(ros.Sample) {})
		require.NoError(t, err)
		forgetProbe, err := c.Probe(empty, func() {})
		require.NoError(t, err)
		forgetCall()
		forgetProbe()
	}
	require.NoError(t, server.Close())

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		caller.mu.Lock()
		defer caller.mu.Unlock()
		assert.Empty(t, c.calls)
		assert.Empty(t, c.peers)
		assert.Empty(t, c.requests.peers)
		assert.False(t, c.requests.watched)
		assert.Zero(t, len(caller.chores), "an idle transport sets no timer")
	}, timeout, 5*time.Millisecond)
}

func TestCloseReleasesDescriptors(t *testing.T) {
	open := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		require.NoError(t, err)
		return len(entries)
	}
	domain := transporttest.Domain(t)
	before := open()
	for range 10 {
		tr := dial(t, domain)
		connect(t, tr)
		require.NoError(t, tr.Close())
	}
	require.Eventually(t, func() bool { return open() <= before }, timeout, 5*time.Millisecond)
}

func BenchmarkRoundTrip(b *testing.B) {
	domain := transporttest.Domain(b)
	_, err := dial(b, domain).Serve(service, func(_ []byte, reply func([]byte)) { reply(empty) })
	require.NoError(b, err)
	c, ready := connect(b, dial(b, domain))
	require.True(b, next(b, ready))
	replies := make(chan []byte, 1)
	for b.Loop() {
		_, err := c.Call(empty, func(response ros.Sample) { replies <- response.Data })
		require.NoError(b, err)
		next(b, replies)
	}
}

func TestEachReaderGetsTheGIDSizeOfItsRelease(t *testing.T) {
	domain := transporttest.Domain(t)
	talker := dial(t, domain)
	typ, err := rosmsg.Embedded().Message("rmw_dds_common/msg/ParticipantEntitiesInfo")
	require.NoError(t, err)
	var heard [2]chan ros.Sample
	for layout, hash := range []string{"", announcements.hash} {
		heard[layout] = make(chan ros.Sample, 100)
		topic := announcements
		topic.hash = hash
		_, err := dial(t, domain).subscribe(topic, nil, func(s ros.Sample) {
			if guid(s.Publisher).prefix() == talker.participant.guid.prefix() {
				heard[layout] <- s
			}
		})
		require.NoError(t, err)
	}
	// First the stored announcement, and then a live one.
	for writers := range 2 {
		for layout, form := range typ.Layouts() {
			info, err := form.Decode(next(t, heard[layout]).Data)
			require.NoError(t, err)
			assert.Equal(t, "test", info.Text("node_entities_info_seq[0].node_name"))
			assert.Len(t, info.List("node_entities_info_seq[0].writer_gid_seq"), writers)
		}
		_, err = talker.Advertise(ros.Topic{Name: "/news", Type: "std_msgs/msg/Empty"})
		require.NoError(t, err)
	}
}
