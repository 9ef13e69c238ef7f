package transport

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
)

// linger is how long closing waits for answers and acknowledgments.
const linger = 500 * time.Millisecond

var (
	errClosed = errors.New("the endpoint or its transport is closed")

	// process guards what contexts share: the environment and the RMW's start and end.
	process sync.Mutex
)

type transport struct {
	identity ros.Identity
	rmw      network.RMW
	caveats  []string
	context  *rclgo.Context
	node     *rclgo.Node
	rclNode  *C.rcl_node_t
	done     chan struct{} // closed when all is freed

	// mu guards everything below, every endpoint, and rclgo's objects.
	mu         sync.Mutex
	closed     bool
	err        error // the first from freeing anything
	waits      *waitSet
	endpoints  []endpoint
	graphStale bool
	writers    map[ros.GID]writer // by Cyclone's handles
	callbacks  []func()           // to run outside mu, in order
	delivering bool               // whether the dispatcher is running callbacks
}

// Dial joins a ROS domain as one node. It is a ros.Dialer.
func Dial(id ros.Identity) (ros.Transport, error) {
	t := &transport{identity: id, done: make(chan struct{}), writers: map[ros.GID]writer{}}
	if err := t.start(id); err != nil {
		return nil, fmt.Errorf("cannot join ROS domain %d through rcl: %w", id.Domain, err)
	}
	go t.dispatch()
	return t, nil
}

func (t *transport) start(id ros.Identity) error {
	// Past this, the domain's UDP ports do not exist, and Fast DDS ends the process.
	const maxDomain = 232
	if id.Domain < 0 || id.Domain > maxDomain {
		return fmt.Errorf("set ROS_DOMAIN_ID to a number from 0 to %d", maxDomain)
	}
	process.Lock()
	defer process.Unlock()
	t.rmw = currentRMW()
	cleanUp, err := t.configure()
	defer cleanUp()
	if err != nil {
		return err
	}
	t.context, err = tryRclgo(func() (*rclgo.Context, error) {
		args, _, err := rclgo.ParseArgs([]string{"--ros-args", "--disable-rosout-logs", "--disable-external-lib-logs", "--enclave", cmp.Or(id.Network.Security.Enclave, "/")})
		if err != nil {
			return nil, err
		}
		return rclgo.NewContextWithOpts(args, &rclgo.ContextOptions{ClockType: rclgo.ClockTypeSystemTime, DomainID: uint(id.Domain)})
	})
	if err != nil {
		return err
	}
	if t.node, err = tryRclgo(func() (*rclgo.Node, error) { return t.context.NewNode(id.Name, id.Namespace) }); err == nil {
		t.rclNode = handle[C.rcl_node_t](t.node, "rcl_node_t")
		t.waits, err = newWaitSet(handle[C.rcl_context_t](t.context, "rcl_context_t"), t.rclNode)
	}
	if err != nil {
		return errors.Join(err, doRclgo(t.context.Close))
	}
	return nil
}

// Close implements ros.Transport.
func (t *transport) Close() error {
	t.mu.Lock()
	if !t.closed {
		t.closed = true
		for _, e := range t.endpoints {
			if c := e.state(); c.open() {
				c.closed = time.Now()
			}
		}
		t.waits.interrupt()
	}
	// The dispatcher does the rest, unless this is one of its callbacks. That cannot
	// be told from a callback that is merely running, which the limit outlasts.
	var limit <-chan time.Time
	if t.delivering {
		limit = time.After(2 * linger)
	}
	t.mu.Unlock()
	select {
	case <-t.done:
		return t.err
	case <-limit:
		return nil
	}
}

// release closes one of rclgo's objects, and keeps the first error for Close.
func (t *transport) release(object io.Closer) { t.err = cmp.Or(t.err, doRclgo(object.Close)) }
