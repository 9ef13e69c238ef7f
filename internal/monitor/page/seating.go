package page

import (
	"context"
	"net"
	"net/http"

	"bt_executor/internal/monitor/seats"
)

const (
	maxViewers = 16
	maxOthers  = 48
)

// seating keeps those who follow the story apart from all other connections, so that only a viewer displaces a viewer.
type seating struct {
	viewers, others *seats.Room
}

func newSeating() seating { return seating{seats.NewRoom(maxViewers), seats.NewRoom(maxOthers)} }

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func (s seating) connChanged(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.others.Leave(conn)
	} else {
		s.others.Seat(conn)
	}
}

// viewing counts a connection as a viewer while it is told the story.
func (s seating) viewing(story http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodHead {
			conn := r.Context().Value(connKey{}).(net.Conn)
			s.others.Leave(conn)
			s.viewers.Seat(conn)
			defer s.others.Seat(conn)
			defer s.viewers.Leave(conn)
		}
		story.ServeHTTP(w, r)
	})
}
