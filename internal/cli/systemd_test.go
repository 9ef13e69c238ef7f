package cli

import (
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

func TestTheWatchdogIsFedOnlyWhileTheLoopTurns(t *testing.T) {
	address := fmt.Sprint("@bt_executor_test/", os.Getpid())
	socket, err := net.ListenPacket("unixgram", address)
	require.NoError(t, err)
	defer socket.Close()
	next := func(within time.Duration) string {
		message := make([]byte, 100)
		require.NoError(t, socket.SetReadDeadline(time.Now().Add(within)))
		n, _, _ := socket.ReadFrom(message)
		return string(message[:max(0, n)])
	}
	t.Setenv("NOTIFY_SOCKET", address)
	t.Setenv("WATCHDOG_USEC", "4000000")
	t.Setenv("WATCHDOG_PID", "")
	l := loop.NewVirtual()
	s := notifySystemd(&ros.Node{Loop: l}, &executor.Options{})
	defer s.close()
	for range 3 {
		l.RunFor(time.Second)
		assert.Equal(t, "WATCHDOG=1", next(10*time.Second))
	}
	assert.Empty(t, next(100*time.Millisecond))

	t.Setenv("NOTIFY_SOCKET", "")
	assert.Nil(t, notifySystemd(nil, nil), "outside a service it touches nothing")
}
