package fastdds

// #include "shim.h"
import "C"

import (
	"runtime"
	"runtime/cgo"
	"sync/atomic"
	"time"
	"unsafe"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

type event struct {
	kind          int
	local         guid
	from, related sampleID
	stamp         int64
	qos           ros.QoS
	data          []byte
	lost          int
	held          time.Duration
}

// queue is the way of all events from C. See bt_lists.
type queue struct {
	c     *C.bt_queue
	lists *C.bt_lists
}

// eventList is the head of a list in C's memory, the newest event first.
type eventList struct{ head **C.bt_event }

func (l eventList) address() *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(l.head)) }

// detach empties the list. A head that points to itself is in C's hands for a moment, and must not pass for an empty one.
func (l eventList) detach() *C.bt_event {
	for head := l.address(); ; runtime.Gosched() {
		if newest := atomic.LoadPointer(head); newest != unsafe.Pointer(head) && atomic.CompareAndSwapPointer(head, newest, nil) {
			return (*C.bt_event)(newest)
		}
	}
}

func newQueue(wake int) queue {
	var lists *C.bt_lists
	c := C.bt_queue_new(C.int(wake), &lists)
	return queue{c, lists}
}

func (q queue) free() {
	q.drain(func(event) {})
	C.bt_queue_free(q.c)
}

// drain handles the events queued so far.
func (q queue) drain(handle func(event)) {
	atomic.AddUint64((*uint64)(unsafe.Pointer(&q.lists.drains)), 1)
	q.take(eventList{&q.lists.waiting}, handle)
}

// take handles the events of a list, the oldest first, and leaves them for C to free.
func (q queue) take(list eventList, handle func(event)) {
	newest := list.detach()
	if newest == nil {
		return
	}
	var oldest *C.bt_event
	for e := newest; e != nil; {
		next := e.next
		e.next, oldest = oldest, e
		e = next
	}
	for e := oldest; e != nil; e = e.next {
		handle(goEvent(e))
	}
	for spent := (eventList{&q.lists.spent}).address(); ; {
		before := atomic.LoadPointer(spent)
		if newest.next = (*C.bt_event)(before); atomic.CompareAndSwapPointer(spent, before, unsafe.Pointer(oldest)) {
			return
		}
	}
}

func goEvent(e *C.bt_event) event {
	out := event{
		kind:    int(e.kind),
		local:   goGUID(e.local),
		from:    sampleID{goGUID(e.from.guid), int64(e.from.seq)},
		related: sampleID{goGUID(e.related.guid), int64(e.related.seq)},
		stamp:   int64(e.stamp),
		qos:     ros.QoS{BestEffort: bool(e.qos.best_effort), Latched: bool(e.qos.latched)},
		lost:    int(e.lost),
	}
	if kept := cgo.Handle(e.kept); kept != 0 {
		out.data = kept.Value().([]byte)
		kept.Delete()
	} else if e.size > 0 {
		out.data = ros.CopyPayload(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(e), C.sizeof_bt_event)), e.size))
	}
	if e.arrived != 0 {
		out.held = time.Since(loop.Boot) - time.Duration(e.arrived)
	}
	return out
}
