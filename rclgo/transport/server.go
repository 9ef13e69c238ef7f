package transport

// #include "shim.h"
import "C"

import (
	"sync"
	"time"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"bt_executor/internal/ros"
)

// replyFlight is how long a reply is given to arrive, since rcl cannot say when it has.
const replyFlight = 60 * time.Millisecond

type server struct {
	base
	typ     *serviceType
	service *rclgo.Service
	rcl     *C.rcl_service_t
	serve   func(request []byte, reply func([]byte))

	// Replies go out on a goroutine of their own, because the RMW may wait
	// 100 ms for the caller's reader. It runs while outbox is not empty.
	outbox    []outgoing
	sending   sync.Mutex // held during a send, without the transport's lock
	lastReply time.Time
}

type outgoing struct {
	id       C.rmw_request_id_t
	response []byte
}

// Serve implements ros.Transport.
func (t *transport) Serve(service ros.Service, serve func([]byte, func([]byte))) (ros.Endpoint, error) {
	return asEndpoint(add(t, service.Name, func(c base) (*server, error) {
		typ, err := loadServiceType(service.Type)
		if err != nil {
			return nil, err
		}
		s, err := tryRclgo(func() (*rclgo.Service, error) { return t.node.NewService(service.Name, typ, nil, nil) })
		if err != nil {
			return nil, err
		}
		c.hashes = t.watchHashes(service.Hashes, service.Type, replyTopic(service.Name), requestTopic(service.Name))
		return &server{base: c, typ: typ, service: s, rcl: handle[C.rcl_service_t](s, "rclService"), serve: serve}, nil
	}))
}

func (s *server) join(w *waitSet) { w.servers = append(w.servers, s) }

func (s *server) take() {
	var id C.rmw_request_id_t
	request, ok := s.typ.request.take(func(memory unsafe.Pointer) C.int { return C.rcl_take_request(s.rcl, &id, memory) })
	if ok {
		s.hashes.refresh()
		s.emit(func() { s.serve(request, func(response []byte) { s.reply(outgoing{id, response}) }) })
	}
}

func (s *server) reply(reply outgoing) {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	if !s.open() {
		return
	}
	if s.outbox = append(s.outbox, reply); len(s.outbox) == 1 {
		go s.sendAll()
	}
}

func (s *server) sendAll() {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	for len(s.outbox) > 0 {
		id, response := s.outbox[0].id, s.outbox[0].response
		s.sending.Lock()
		s.t.mu.Unlock()
		// A reply may be lost without notice.
		_ = s.typ.response.send(response, func(memory unsafe.Pointer) C.int { return C.rcl_send_response(s.rcl, &id, memory) })
		s.sending.Unlock()
		s.t.mu.Lock()
		s.outbox, s.lastReply = s.outbox[min(1, len(s.outbox)):], time.Now() // free may have emptied it
	}
	s.outbox = nil
}

func (s *server) settled(now time.Time) bool {
	return len(s.outbox) == 0 && now.Sub(s.lastReply) >= replyFlight
}

func (s *server) free() {
	s.outbox = nil
	s.sending.Lock()
	defer s.sending.Unlock()
	s.t.release(s.service)
}
