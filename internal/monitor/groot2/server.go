// Package groot2 shows a tree to Groot2, BehaviorTree.CPP's editor: live and read-only, or as a .btlog file.
//
// It speaks protocol 2 of BehaviorTree.CPP 4.10. Of the project it imports bt, loop, seats and story.
package groot2

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/seats"
)

const maxPeers = 16

// port is one of the two. Those who have yet to send a message sit apart, so that they displace no real client.
type port struct {
	socketType     string
	handle         func(*peer, [][]byte) error
	silent, spoken *seats.Room
}

func newPort(socketType string, handle func(*peer, [][]byte) error) port {
	return port{socketType, handle, seats.NewRoom(maxPeers), seats.NewRoom(maxPeers)}
}

// Server answers Groot2. SetTree and Changed are called on the loop, and so is all that reads the tree;
// each peer has a goroutine that does the rest.
type Server struct {
	loop    loop.Loop
	address string
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	watched // on the loop
}

// Serve listens for requests on address. It also takes the next port, where Groot2 expects to hear of
// breakpoints, and stays silent there. With port 0 both ports are any that are free.
func Serve(address string, l loop.Loop) (*Server, error) {
	requests, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve Groot2: %w", err)
	}
	at := requests.Addr().(*net.TCPAddr).AddrPort()
	next := netip.AddrPortFrom(at.Addr(), at.Port()+1)
	if _, port, _ := net.SplitHostPort(address); port == "0" {
		next = netip.AddrPortFrom(at.Addr(), 0)
	}
	notices, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(next))
	if err != nil {
		requests.Close()
		return nil, fmt.Errorf("cannot serve Groot2, which needs port %d and the next: %w", at.Port(), err)
	}
	s := &Server{loop: l, address: at.String()}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.running.Go(func() { s.accept(requests, newPort("REP", s.reply)) })
	s.running.Go(func() { s.accept(notices, newPort("PUB", func(*peer, [][]byte) error { return nil })) })
	return s, nil
}

// Address is the host and port that requests go to.
func (s *Server) Address() string { return s.address }

// Close hangs up on every peer. It does not need the loop.
func (s *Server) Close() {
	s.cancel()
	s.running.Wait()
}

func (s *Server) accept(l net.Listener, at port) {
	context.AfterFunc(s.ctx, func() { l.Close() })
	defer l.Close()
	for s.ctx.Err() == nil {
		conn, err := l.Accept()
		if err == nil {
			at.silent.Seat(conn)
			s.running.Go(func() { s.serve(conn, at) })
			continue
		}
		select { // out of file descriptors, perhaps
		case <-time.After(time.Second):
		case <-s.ctx.Done():
		}
	}
}

// serve hangs up on a peer that breaks the protocol, as ZeroMQ does.
func (s *Server) serve(conn net.Conn, at port) {
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() { conn.Close() })()
	defer at.silent.Leave(conn)
	defer at.spoken.Leave(conn)
	p, err := greet(conn, at.socketType)
	for err == nil {
		var message [][]byte
		if message, err = p.receive(); err == nil {
			at.silent.Leave(conn)
			at.spoken.Seat(conn)
			err = at.handle(p, message)
		}
	}
}

// reply answers under the request's envelope, which ends with an empty frame.
func (s *Server) reply(p *peer, message [][]byte) error {
	body := slices.IndexFunc(message, func(frame []byte) bool { return len(frame) == 0 }) + 1
	answer, err := s.answer(message[body:])
	if err != nil {
		answer = [][]byte{[]byte("error"), []byte(err.Error())}
	}
	return p.send(slices.Concat(message[:body], answer))
}
