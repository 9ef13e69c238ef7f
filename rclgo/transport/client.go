package transport

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"bt_executor/internal/ros"
)

type client struct {
	base
	name   string
	typ    *serviceType
	client *rclgo.Client
	rcl    *C.rcl_client_t
	prober *prober // made by the first Probe

	ready    func(bool)
	isReady  bool
	servers  []rclgo.GID // the request readers that have been reported
	awaiting time.Time   // since when a server has been in the graph but not matched, or zero

	calls map[int64]func(ros.Sample)
	// The last request, forgotten or not, and when it was sent. Zero once answered.
	lastSeq  int64
	lastSent time.Time
}

// Connect implements ros.Transport.
func (t *transport) Connect(service ros.Service, ready func(bool)) (ros.Client, error) {
	c, err := add(t, service.Name, func(b base) (*client, error) {
		typ, err := loadServiceType(service.Type)
		if err != nil {
			return nil, err
		}
		c, err := tryRclgo(func() (*rclgo.Client, error) { return t.node.NewClient(service.Name, typ, nil) })
		if err != nil {
			return nil, err
		}
		b.hashes = t.watchHashes(service.Hashes, service.Type, requestTopic(service.Name), replyTopic(service.Name))
		return &client{
			base: b, name: service.Name, typ: typ, client: c, rcl: handle[C.rcl_client_t](c, "rclClient"),
			ready: ready, calls: map[int64]func(ros.Sample){},
		}, nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// The service's two topics, as DDS names them.
func requestTopic(service string) string { return "rq" + service + "Request" }
func replyTopic(service string) string   { return "rr" + service + "Reply" }

func (c *client) Call(request []byte, reply func(ros.Sample)) (func(), error) {
	return c.start(func() (func(), error) {
		var seq C.int64_t
		err := c.typ.request.send(request, func(memory unsafe.Pointer) C.int { return C.rcl_send_request(c.rcl, memory, &seq) })
		if err != nil {
			return nil, err
		}
		c.calls[int64(seq)] = reply
		c.lastSeq, c.lastSent = int64(seq), time.Now()
		return func() { delete(c.calls, int64(seq)) }, nil
	})
}

func (c *client) Probe(request []byte, alive func()) (func(), error) {
	if !c.t.onDDS() {
		return c.Call(request, func(ros.Sample) { alive() })
	}
	return c.start(func() (forget func(), err error) {
		if c.prober == nil {
			if c.prober, err = newProber(c); err != nil {
				return nil, err
			}
		}
		return c.prober.send(request, alive)
	})
}

// start runs send, and later the function that it returns, under the lock.
func (c *client) start(send func() (forget func(), err error)) (func(), error) {
	c.t.mu.Lock()
	defer c.t.mu.Unlock()
	if !c.open() {
		return nil, fmt.Errorf("%s: %w", c.name, errClosed)
	}
	forget, err := send()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	return func() {
		c.t.mu.Lock()
		defer c.t.mu.Unlock()
		forget()
	}, nil
}

func (c *client) join(w *waitSet) { w.clients = append(w.clients, c) }

func (c *client) take() {
	var info C.rmw_service_info_t
	response, ok := c.typ.response.take(func(memory unsafe.Pointer) C.int { return C.rcl_take_response_with_info(c.rcl, &info, memory) })
	if !ok {
		return // it was another client's
	}
	seq := int64(info.request_id.sequence_number)
	if seq == c.lastSeq {
		c.lastSeq = 0
	}
	if reply := c.calls[seq]; reply != nil {
		delete(c.calls, seq)
		c.emit(func() { reply(ros.Sample{Data: response, Stamp: int64(info.source_timestamp)}) })
	}
}

func (c *client) poll(now time.Time, graph bool) (next time.Time) {
	if graph || !c.awaiting.IsZero() {
		c.findServers(now)
	}
	// A match follows its graph event, and raises none of its own.
	if !c.awaiting.IsZero() {
		next = backoff(now, c.awaiting, recheckGraph)
	}
	if c.prober != nil {
		next = earlier(next, c.prober.poll(now))
	}
	return next
}

// findServers reports servers that have come or gone. rcl only says whether
// there is one, and on Fast DDS says no while a second is half discovered, so
// they are counted in the graph.
func (c *client) findServers(now time.Time) {
	var available C.bool
	if try(func() C.int { return C.rcl_service_server_is_available(c.t.rclNode, c.rcl, &available) }) != nil {
		return
	}
	if !c.t.onDDS() {
		if c.isReady != bool(available) {
			c.report(bool(available))
		}
		return
	}
	readers := c.peers(c.t.node.GetSubscriptionsInfoByTopic, requestTopic(c.name))
	c.servers = slices.DeleteFunc(c.servers, func(id rclgo.GID) bool { return !slices.Contains(readers, id) })
	if c.isReady && len(c.servers) == 0 {
		c.report(false)
	}
	switch {
	case len(readers) == len(c.servers):
		c.awaiting = time.Time{}
	case bool(available) && len(c.peers(c.t.node.GetPublishersInfoByTopic, replyTopic(c.name))) >= len(readers):
		c.servers, c.awaiting = readers, time.Time{}
		c.report(true)
	case c.awaiting.IsZero():
		c.awaiting = now
	}
}

func (c *client) report(ready bool) {
	c.hashes.refresh()
	c.isReady = ready
	c.emit(func() { c.ready(ready) })
}

// peers lists the endpoints on a DDS topic. Under Fast DDS it leaves out
// Cyclone's, which match, but would read our requests as something else.
func (c *client) peers(list func(string, bool) ([]rclgo.TopicEndpointInfo, error), topic string) (ids []rclgo.GID) {
	found, _ := tryRclgo(func() ([]rclgo.TopicEndpointInfo, error) { return list(topic, false) }) // fails only for a closed node
	for _, e := range found {
		if cyclone := e.EndpointGID[0] == 0x01 && e.EndpointGID[1] == 0x10; !cyclone || !c.t.rmw.FastDDS() {
			ids = append(ids, e.EndpointGID)
		}
	}
	return ids
}

// settled waits for the last request's answer: an rclcpp action server aborts
// when the client that it is answering has gone.
func (c *client) settled(now time.Time) bool { return c.lastSeq == 0 || now.Sub(c.lastSent) >= linger }

func (c *client) free() {
	if c.prober != nil {
		c.prober.free()
	}
	c.t.release(c.client)
}
