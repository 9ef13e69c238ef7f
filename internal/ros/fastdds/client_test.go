//go:build cgo

package fastdds

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"

	"bt_executor/internal/ros/transporttest"
)

// Cyclone is not needed to run the tests, so these play its part with events.
var (
	cycloneReader = guid{0x01, 0x10, 15: 0x04}
	cycloneWriter = guid{0x01, 0x10, 15: 0x03}
)

// play routes an event, and runs the callbacks that it causes.
func play(tr *transport, kind int, local, from guid, data ...byte) {
	tr.mu.Lock()
	tr.route(event{kind: kind, local: local, from: sampleID{from, 1}, data: data})
	callbacks := tr.callbacks
	tr.callbacks = nil
	tr.mu.Unlock()
	for _, callback := range callbacks {
		callback()
	}
}

// matchedWithCyclone returns a client that has matched a server which may not know it yet.
func matchedWithCyclone(t *testing.T) (*transport, *client, <-chan bool) {
	tr := dial(t, transporttest.Domain(t))
	c, ready := connect(t, tr)
	play(tr, eventWriterFound, guid{}, cycloneWriter, []byte("rr/serviceReply\x00type\x00")...)
	play(tr, eventMatched, c.requests.raw.guid, cycloneReader)
	play(tr, eventMatched, c.replies.raw.guid, cycloneWriter)
	return tr, c, ready
}

func TestAServerIsReadyOnceItKnowsBothOurEndpoints(t *testing.T) {
	tr, c, ready := matchedWithCyclone(t)
	requests := c.requests.raw.guid
	play(tr, eventHeartbeat, guid{}, cycloneWriter)
	play(tr, eventHello, requests, cycloneReader)
	assert.Empty(t, ready, "its reader has had no heartbeat, and would skip a request")
	play(tr, eventAck, requests, cycloneReader)
	require.Len(t, ready, 1)
	assert.True(t, <-ready)

	play(tr, eventAck, requests, cycloneReader)
	assert.Empty(t, ready)
	play(tr, eventHello, requests, cycloneReader)
	play(tr, eventAck, requests, cycloneReader)
	require.Len(t, ready, 1, "it had dropped us, and has found us again")
	assert.True(t, <-ready)
}

func TestALostHeartbeatOnlyDelaysReady(t *testing.T) {
	tr, c, ready := matchedWithCyclone(t)
	play(tr, eventAck, c.requests.raw.guid, cycloneReader)
	assert.Empty(t, ready, "its writer might drop the reply")
	tr.mu.Lock()
	c.run(time.Now().Add(patience))
	tr.nudge()
	tr.mu.Unlock()
	assert.True(t, next(t, ready))
}

func TestCycloneRepliesAreToldApartByTheirTag(t *testing.T) {
	tr, c, _ := matchedWithCyclone(t)
	var replies [][]byte
	_, err := c.Call(empty, func(response ros.Sample) { replies = append(replies, response.Data) })
	require.NoError(t, err)
	for i, tag := range []callTag{{c.tag + 1, 1}, {c.tag, 2}, {c.tag, 1}, {c.tag, 1}} {
		play(tr, eventSample, c.replies.raw.guid, cycloneWriter, tag.insert([]byte{0, 1, 0, 0, byte(i)})...)
	}
	play(tr, eventSample, c.replies.raw.guid, cycloneWriter, empty...)
	assert.Equal(t, [][]byte{{0, 1, 0, 0, 2}}, replies)
}
