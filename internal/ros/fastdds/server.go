//go:build cgo

package fastdds

import (
	"time"

	"bt_executor/internal/ros"
)

type server struct {
	t        *transport
	requests *reader
	replies  *writer
	serve    func(request []byte, reply func([]byte))
	callers  map[guid]struct{} // the matched request writers
}

// Serve implements ros.Transport.
func (t *transport) Serve(service ros.Service, handle func([]byte, func([]byte))) (ros.Endpoint, error) {
	requests, replies, err := serviceTopics(service)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &server{t: t, serve: handle, callers: map[guid]struct{}{}}
	if s.replies, err = t.newWriter(replies, urgentWriter); err != nil {
		return nil, err
	}
	if s.requests, err = t.newReader(requests, false, s.handle); err != nil {
		s.replies.close()
		return nil, err
	}
	return new(t.watchHashes(service.Hashes, replies, requests, func() {
		s.requests.close()
		s.replies.close()
	})), nil
}

func (s *server) handle(e event) {
	switch e.kind {
	case eventMatched:
		s.callers[e.from.guid] = struct{}{}
	case eventUnmatched:
		delete(s.callers, e.from.guid)
	case eventSample:
		s.receive(e)
	}
}

// receive hands on a request, with a reply function that answers in the caller's form.
func (s *server) receive(e event) {
	var (
		caller  = e.from.guid
		request []byte
		send    func(response []byte) error
	)
	if caller.cyclone() {
		tag, rest, ok := cutTag(e.data)
		if !ok {
			return
		}
		request = rest
		send = func(response []byte) error { return s.replies.write(tag.insert(response), toCyclone, sampleID{}) }
	} else {
		id := e.from
		if e.related.guid != (guid{}) {
			id.guid = e.related.guid
		}
		request = e.data
		send = func(response []byte) error { return s.replies.write(response, toNotCyclone, id) }
	}
	s.t.emit(func() {
		s.serve(request, func(response []byte) {
			s.t.mu.Lock()
			defer s.t.mu.Unlock()
			if s.replies.check(response) == nil {
				s.reply(caller, func() { _ = send(response) }) // a reply may be lost without notice
			}
		})
	})
}

// reply sends at once, unless the caller's reply reader might not hear it yet.
func (s *server) reply(caller guid, send func()) {
	if s.audible(caller) {
		send()
		return
	}
	s.replies.hold(heldReply{
		audible: func() bool { return s.audible(caller) },
		send:    send,
		expires: time.Now().Add(patience),
	})
}

// audible reports whether the caller's participant has a confirmed reply reader
// for each of its request writers: not every request says which one is its own.
func (s *server) audible(caller guid) bool {
	beside := func(g guid) bool { return g.prefix() == caller.prefix() }
	writers := 1 // the caller, whose request can be reported before its match
	for g := range s.callers {
		if g != caller && beside(g) {
			writers++
		}
	}
	return s.replies.confirmed(beside) >= writers
}
