package transport

// #include "shim.h"
import "C"

import (
	"slices"
	"time"
)

// prober asks whether a service's server is alive, on Fast DDS and Cyclone. rcl
// cannot say whether a request was acknowledged, but can for a message, so the
// prober publishes on the service's request topic and subscribes to its replies.
//
// Such a request names no reply reader, so the server never waits for one, and
// an rclcpp action server cannot be made to abort by it.
//
// Acknowledgments are known only for all readers together. While a killed server
// is still matched, its successor therefore shows as alive only by replying.
type prober struct {
	c        *client
	requests *C.rmw_publisher_t
	replies  *C.rmw_subscription_t
	waiting  []*probe
	sent     time.Time // the newest probe
	// A reply wakes the dispatcher, through the client's own reader. Without one, alarm does.
	alarm *time.Timer
}

type probe struct{ alive func() }

// cycloneTag is the client id and sequence number that Cyclone expects before a
// request. No client has the id 0, so none takes the reply for its own.
var cycloneTag [16]byte

func newProber(c *client) (*prober, error) {
	// With a history of one, Fast DDS asks for an acknowledgment with every message.
	qos := rawQoS(1)
	replies, err := c.t.subscribeRaw(replyTopic(c.name), c.typ.response, qos)
	if err != nil {
		return nil, err
	}
	p := &prober{c: c, replies: replies}
	node := C.rcl_node_get_rmw_handle(c.t.rclNode)
	err = try(func() C.int {
		p.requests = withCString(requestTopic(c.name), func(topic *C.char) *C.rmw_publisher_t {
			options := C.rmw_get_default_publisher_options()
			return C.rmw_create_publisher(node, c.typ.request.rmw(), topic, &qos, &options)
		})
		if p.requests == nil {
			C.rmw_destroy_subscription(node, p.replies)
			return C.RMW_RET_ERROR
		}
		return C.RMW_RET_OK
	})
	if err != nil {
		return nil, err
	}
	p.alarm = time.AfterFunc(replyTime, func() {
		c.t.mu.Lock()
		defer c.t.mu.Unlock()
		if c.open() {
			c.t.waits.interrupt()
		}
	})
	return p, nil
}

func (p *prober) free() {
	p.alarm.Stop()
	node := C.rcl_node_get_rmw_handle(p.c.t.rclNode)
	C.rmw_destroy_publisher(node, p.requests)
	C.rmw_destroy_subscription(node, p.replies)
}

func (p *prober) send(request []byte, alive func()) (forget func(), err error) {
	if err := p.c.typ.request.check(request); err != nil {
		return nil, err
	}
	if p.c.t.rmw.Cyclone() {
		request = slices.Concat(request[:4], cycloneTag[:], request[4:])
	}
	p.replied() // an earlier reply proves nothing
	data, size := cBytes(request)
	if err := try(func() C.int { return C.bt_publish(p.requests, data, size) }); err != nil {
		return nil, err
	}
	if !p.matched() {
		return func() {}, nil // with no reader, it counts as acknowledged
	}
	own := &probe{alive}
	p.waiting = append(p.waiting, own)
	p.sent = time.Now()
	p.alarm.Reset(replyTime)
	return func() { p.waiting = slices.DeleteFunc(p.waiting, func(other *probe) bool { return other == own }) }, nil
}

const (
	// replyTime is ample for a server that is not busy.
	replyTime = 10 * time.Millisecond
	// probeInterval is the longest that an acknowledgment goes unnoticed.
	probeInterval = 50 * time.Millisecond
)

func (p *prober) poll(now time.Time) (next time.Time) {
	if len(p.waiting) == 0 {
		return next
	}
	if !p.replied() && (!allAcked(p.requests) || !p.matched()) {
		return backoff(now, p.sent, probeInterval)
	}
	p.alarm.Stop()
	for _, probe := range p.waiting {
		p.c.emit(probe.alive)
	}
	p.waiting = nil
	return next
}

// replied reports whether a server has answered anyone since it was last called.
func (p *prober) replied() bool {
	_, _, ok := takeBytes(p.replies)
	return ok
}

func (p *prober) matched() bool {
	var n C.size_t
	return try(func() C.int { return C.rmw_publisher_count_matched_subscriptions(p.requests, &n) }) == nil && n > 0
}
