package transport

// #include "shim.h"
import "C"

import (
	"time"
	"unsafe"
)

// waitSet is an rcl wait set that is filled anew for each wait, and can be interrupted.
type waitSet struct {
	set   *C.rcl_wait_set_t
	wake  *C.rcl_guard_condition_t
	graph *C.rcl_guard_condition_t

	subscriptions []*subscription
	clients       []*client
	servers       []*server
	ready         bool // whether the last wait ended in an event
}

func newWaitSet(context *C.rcl_context_t, node *C.rcl_node_t) (*waitSet, error) {
	w := &waitSet{
		set:   (*C.rcl_wait_set_t)(C.calloc(1, C.sizeof_rcl_wait_set_t)),
		wake:  (*C.rcl_guard_condition_t)(C.calloc(1, C.sizeof_rcl_guard_condition_t)),
		graph: C.rcl_node_get_graph_guard_condition(node),
	}
	err := try(func() C.int {
		if ret := C.rcl_guard_condition_init(w.wake, context, C.rcl_guard_condition_get_default_options()); ret != C.RCL_RET_OK {
			return ret
		}
		return C.rcl_wait_set_init(w.set, 0, 2, 0, 0, 0, 0, context, C.rcutils_get_default_allocator())
	})
	if err != nil {
		w.free()
		return nil, err
	}
	return w, nil
}

func (w *waitSet) free() {
	C.rcl_wait_set_fini(w.set)
	C.rcl_guard_condition_fini(w.wake)
	C.free(unsafe.Pointer(w.set))
	C.free(unsafe.Pointer(w.wake))
}

// interrupt ends the current wait, or the next.
func (w *waitSet) interrupt() { C.rcl_trigger_guard_condition(w.wake) }

func (w *waitSet) fill(endpoints []endpoint) {
	w.subscriptions, w.clients, w.servers = w.subscriptions[:0], w.clients[:0], w.servers[:0]
	for _, e := range endpoints {
		e.join(w)
	}
	s := w.set
	subscriptions, clients, servers := C.size_t(len(w.subscriptions)), C.size_t(len(w.clients)), C.size_t(len(w.servers))
	if s.size_of_subscriptions != subscriptions || s.size_of_clients != clients || s.size_of_services != servers {
		C.rcl_wait_set_resize(s, subscriptions, 2, 0, clients, servers, 0)
	}
	C.rcl_wait_set_clear(s)
	C.rcl_wait_set_add_guard_condition(s, w.graph, nil)
	C.rcl_wait_set_add_guard_condition(s, w.wake, nil)
	for _, e := range w.subscriptions {
		C.rcl_wait_set_add_subscription(s, e.rcl, nil)
	}
	for _, e := range w.clients {
		C.rcl_wait_set_add_client(s, e.rcl, nil)
	}
	for _, e := range w.servers {
		C.rcl_wait_set_add_service(s, e.rcl, nil)
	}
}

// wait takes the zero time for no limit.
func (w *waitSet) wait(until time.Time) {
	limit := max(time.Until(until), 0)
	if until.IsZero() {
		limit = -1
	}
	w.ready = try(func() C.int { return C.rcl_wait(w.set, C.int64_t(limit)) }) == nil
}

// serve has each ready endpoint take what it received, and reports whether the graph changed.
func (w *waitSet) serve() (graph bool) {
	if !w.ready {
		return false
	}
	takeReady(w.subscriptions, w.set.subscriptions)
	takeReady(w.clients, w.set.clients)
	takeReady(w.servers, w.set.services)
	return *w.set.guard_conditions != nil
}

// takeReady takes one sample from each endpoint that is ready: the callback should
// not wait for a take that finds nothing, and the next wait returns at once if there is more.
func takeReady[E interface{ take() }, H any](endpoints []E, handles **H) {
	for i, h := range unsafe.Slice(handles, len(endpoints)) {
		if h != nil {
			endpoints[i].take()
		}
	}
}
