package transport

// #include "shim.h"
import "C"

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"bt_executor/internal/loop"
)

// listen gives the subscription a goroutine of its own, which the RMW wakes through an eventfd.
// The wait set is slower, since each wait goes over every endpoint, and costs CPU, since Go's
// runtime polls a thread that has just blocked in C. It remains for RMWs that have no listeners.
func (s *subscription) listen() error {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return err
	}
	b := &bell{file: os.NewFile(uintptr(fd), "messages"), c: (*C.bt_bell)(C.calloc(1, C.sizeof_bt_bell))}
	b.c.fd = C.int(fd)
	if err := try(func() C.int { return C.bt_listen(s.rmw, b.c) }); err != nil {
		C.free(unsafe.Pointer(b.c))
		_ = b.file.Close()
		return err
	}
	s.bell = b
	go func() {
		defer b.file.Close()
		// The poller calls again after each write to the eventfd, until stopListening.
		poller, _ := b.file.SyscallConn() // fails only for a nil file
		_ = poller.Read(func(uintptr) bool {
			s.handOn(0)
			return false
		})
	}()
	return nil
}

// bell is rung by the RMW for each message.
type bell struct {
	file *os.File
	c    *C.bt_bell
}

// handOn takes every message that has come, while the subscription is open.
func (s *subscription) handOn(held time.Duration) {
	for {
		data, info, taken := s.takeUnlocked()
		if !taken {
			return
		}
		s.t.mu.Lock()
		sample, ok := s.sample(data, &info)
		s.t.mu.Unlock()
		if sample.Held = held; ok {
			s.receive(sample)
		}
	}
}

// takeUnlocked leaves the transport's lock to others, since a point cloud takes milliseconds to copy.
func (s *subscription) takeUnlocked() (data []byte, info C.rmw_message_info_t, taken bool) {
	s.taking.Lock()
	defer s.taking.Unlock()
	if s.deaf {
		return nil, info, false
	}
	return takeBytes(s.rmw)
}

// Hold implements ros.Holder. The messages stay with the RMW.
func (s *subscription) Hold(on bool) {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	if s.bell == nil || !s.open() {
		return
	}
	muted := (*atomic.Int32)(unsafe.Pointer(&s.bell.c.muted))
	if on {
		muted.Store(1)
	} else if muted.Swap(0) == 1 {
		C.bt_ring(unsafe.Pointer(s.bell.c), 0)
	}
}

// Collect implements ros.Holder.
func (s *subscription) Collect() {
	var rungAt int64
	s.t.mu.Lock()
	if s.bell != nil && s.open() {
		rungAt = atomic.SwapInt64((*int64)(unsafe.Pointer(&s.bell.c.rung_at)), 0)
	}
	s.t.mu.Unlock()
	if rungAt != 0 {
		s.handOn(max(0, time.Since(loop.Boot)-time.Duration(rungAt)))
	}
}

func (s *subscription) stopListening() {
	if s.bell == nil {
		return
	}
	s.taking.Lock()
	defer s.taking.Unlock()
	s.deaf = true
	C.rmw_subscription_set_on_new_message_callback(s.rmw, nil, nil)
	C.free(unsafe.Pointer(s.bell.c))
	_ = s.bell.file.SetReadDeadline(time.Now()) // an eventfd supports deadlines
}
