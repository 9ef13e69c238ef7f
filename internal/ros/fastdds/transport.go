//go:build cgo

package fastdds

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bt_executor/internal/ros"
)

const (
	// maxDomain is the last domain whose UDP ports exist.
	maxDomain = 232
	// linger is how long Close waits for answers and acknowledgments.
	linger = 300 * time.Millisecond
)

var errClosed = errors.New("the endpoint or its transport is closed")

type transport struct {
	queue   queue
	wake    *os.File // an eventfd
	caveats []string

	// mu guards everything below, every endpoint, and all calls into Fast DDS.
	mu          sync.Mutex
	closed      bool
	participant participant
	writers     map[guid]*writer
	readers     map[guid]*reader
	clients     map[*client]struct{}
	graph       graph
	callbacks   []func()           // to run on the dispatcher, outside mu
	chores      map[chore]struct{} // what waits on time
}

// Name is the transport's name for people.
const Name = "Fast DDS"

// Dial joins a ROS domain as one node. It is a ros.Dialer.
func Dial(id ros.Identity) (ros.Transport, error) {
	if id.Domain < 0 || id.Domain > maxDomain {
		return nil, fmt.Errorf("there is no ROS domain %d: set ROS_DOMAIN_ID to a number from 0 to %d", id.Domain, maxDomain)
	}
	reach, err := reachOf(id)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	t := &transport{
		queue:   newQueue(fd),
		wake:    os.NewFile(uintptr(fd), "Fast DDS events"),
		caveats: reach.caveats,
		writers: map[guid]*writer{},
		readers: map[guid]*reader{},
		clients: map[*client]struct{}{},
		chores:  map[chore]struct{}{},
	}
	if t.participant, err = newParticipant(t.queue, id.Domain, reach); err != nil {
		t.release()
		return nil, err
	}
	if err := t.joinGraph(id); err != nil {
		t.participant.free()
		t.release()
		return nil, err
	}
	go t.dispatch()
	return t, nil
}

// release frees the queue, once nothing can fill or drain it.
func (t *transport) release() {
	t.queue.free()
	t.wake.Close()
}

// Close implements ros.Transport.
func (t *transport) Close() error {
	for deadline := time.Now().Add(linger); !t.settled() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil
	}
	t.closed = true
	t.graph.publish(t.participant.guid, nil, nil) // without it, peers take us for killed
	for _, w := range t.writers {
		w.close()
	}
	for _, r := range t.readers {
		r.close()
	}
	t.participant.free()
	t.nudge()
	return nil
}

// settled reports whether all that was sent has arrived, and recent calls are answered.
func (t *transport) settled() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return true
	}
	for c := range t.clients {
		if c.expectsReply() {
			return false
		}
	}
	for _, w := range t.writers {
		if len(w.held) > 0 || w != t.graph.announcer && !w.raw.allAcked() {
			return false
		}
	}
	return true
}

// endpoint makes a ros.Endpoint of a function that needs the lock and is safe to repeat.
type endpoint struct {
	t     *transport
	close func()
}

func (e endpoint) Close() error {
	e.t.mu.Lock()
	defer e.t.mu.Unlock()
	e.close()
	return nil
}
