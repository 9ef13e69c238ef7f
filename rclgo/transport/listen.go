package transport

// #include "shim.h"
import "C"

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"bt_executor/internal/ros"
)

// listen gives the subscription a goroutine of its own, which the RMW wakes through an eventfd.
// The wait set is slower, since each wait goes over every endpoint, and costs CPU, since Go's
// runtime polls a thread that has just blocked in C. It remains for RMWs that have no listeners.
func (s *subscription) listen() error {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return err
	}
	bell := os.NewFile(uintptr(fd), "messages")
	if err := try(func() C.int { return C.bt_listen(s.rmw, C.int(fd)) }); err != nil {
		_ = bell.Close()
		return err
	}
	s.bell = bell
	go func() {
		defer bell.Close()
		// The poller calls again after each write to the eventfd, until stopListening.
		poller, _ := bell.SyscallConn() // fails only for a nil file
		_ = poller.Read(func(uintptr) bool {
			for sample, ok := s.next(); ok; sample, ok = s.next() {
				s.receive(sample)
			}
			return false
		})
	}()
	return nil
}

// next takes a message, if there is one and the subscription is open.
func (s *subscription) next() (sample ros.Sample, ok bool) {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	if s.open() {
		sample, ok = s.sample()
	}
	return sample, ok
}

func (s *subscription) stopListening() {
	if s.bell != nil {
		C.rmw_subscription_set_on_new_message_callback(s.rmw, nil, nil)
		_ = s.bell.SetReadDeadline(time.Now()) // an eventfd supports deadlines
	}
}
