// Package transporttest holds every ros.Transport to its contract, and gives
// tests a ROS domain of their own. It may import ros, and uses only types that
// every ROS installation has.
package transporttest

import (
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
)

const (
	// timeout is generous: it is only ever reached by a failing test.
	timeout = 20 * time.Second
	// quiet is how long something that must not happen is given to happen.
	quiet = 50 * time.Millisecond
)

// Run checks the transports that dial opens, all in one loopback domain, on real time.
func Run(t *testing.T, dial ros.Dialer) {
	domain := Domain(t)
	for _, c := range slices.Concat(topicCases, graphCases, serviceCases, closingCases) {
		t.Run(c.name, func(t *testing.T) {
			c.run(&fixture{T: t, dial: dial, domain: domain})
		})
	}
}

type testCase struct {
	name string
	run  func(*fixture)
}

// fixture is one case's test, with a namespace of its own.
type fixture struct {
	*testing.T
	dial   ros.Dialer
	domain int
	nodes  int
}

func (f *fixture) name(last string) string { return "/" + path.Base(f.Name()) + "/" + last }

// node opens a transport that is closed when the case ends.
func (f *fixture) node() ros.Transport {
	f.nodes++
	tr, err := f.dial(ros.Identity{Name: fmt.Sprint("node", f.nodes), Namespace: "/contract", Domain: f.domain, Localhost: true})
	require.NoError(f, err)
	f.Cleanup(func() { assert.NoError(f, tr.Close()) })
	return tr
}

func (f *fixture) eventually(what string, condition func() bool) {
	f.Helper()
	require.Eventually(f, condition, timeout, 2*time.Millisecond, what)
}

// inbox collects what a callback is given, without ever blocking it.
type inbox[T any] struct {
	f       *fixture
	mu      sync.Mutex
	items   []T
	arrived chan struct{}
}

func newInbox[T any](f *fixture) *inbox[T] { return &inbox[T]{f: f, arrived: make(chan struct{}, 1)} }

func (in *inbox[T]) put(item T) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.items = append(in.items, item)
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

func (in *inbox[T]) within(limit time.Duration) (item T, ok bool) {
	for expired := time.After(limit); ; {
		in.mu.Lock()
		if ok = len(in.items) > 0; ok {
			item, in.items = in.items[0], in.items[1:]
		}
		in.mu.Unlock()
		if ok {
			return item, true
		}
		select {
		case <-in.arrived:
		case <-expired:
			return item, false
		}
	}
}

func (in *inbox[T]) next() T {
	in.f.Helper()
	item, ok := in.within(timeout)
	require.True(in.f, ok, "nothing arrived")
	return item
}

// until skips items up to the first that is wanted.
func (in *inbox[T]) until(wanted func(T) bool) T {
	in.f.Helper()
	for {
		if item := in.next(); wanted(item) {
			return item
		}
	}
}

func (in *inbox[T]) staysEmpty() {
	in.f.Helper()
	item, ok := in.within(quiet)
	require.False(in.f, ok, "%v arrived", item)
}

// text encodes a std_msgs/msg/String.
func text(s string) []byte { return appendString([]byte{0, 1, 0, 0}, s) }

// outcome encodes the response of std_srvs/srv/Trigger or SetBool.
func outcome(message string) []byte { return appendString([]byte{0, 1, 0, 0, 1, 0, 0, 0}, message) }

func appendString(data []byte, s string) []byte {
	return append(append(binary.LittleEndian.AppendUint32(data, uint32(len(s)+1)), s...), 0)
}

// stringAt decodes the string at an offset. Bytes are never compared whole:
// a transport may change padding, and append some.
func stringAt(data []byte, offset int) string {
	return string(data[offset+4:][:binary.LittleEndian.Uint32(data[offset:])-1])
}

func textOf(s ros.Sample) string       { return stringAt(s.Data, 4) }
func outcomeOf(response []byte) string { return stringAt(response, 8) }
