package groot2_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hear waits for some bytes, with less patience than the server has, so that no timeout can free a seat.
func hear(t *testing.T, conn net.Conn, bytes int) {
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(8*time.Second)))
	_, err := io.ReadFull(conn, make([]byte, bytes))
	require.NoError(t, err)
}

const greetingSize = 64

func TestSilentConnectionsNeitherKeepOutNorDisplaceAClient(t *testing.T) {
	r := newRig(t)
	r.body('S')
	for range 40 {
		conn := must(net.Dial("tcp", r.server.Address()))
		defer conn.Close()
		hear(t, conn, greetingSize)
	}
	assert.NotEmpty(t, r.body('S'))
}

func TestANewClientDisplacesTheOneThatAskedLongestAgo(t *testing.T) {
	r := newRig(t)
	var first net.Conn
	for i := range 40 {
		conn := r.dial()
		must(conn.Write(append([]byte("\x01\x00\x00\x06"), header('T')...)))
		hear(t, conn, 2*greetingSize) // into the reply
		if i == 0 {
			first = conn
		}
		assert.NotEmpty(t, r.body('S'), "one that polls keeps its seat")
	}
	require.NoError(t, first.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err := io.ReadAll(first)
	assert.NoError(t, err, "it was hung up on")
}
