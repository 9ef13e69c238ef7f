// Package seats limits how many clients a server holds, without letting any of them keep others out.
//
// A server cannot tell a client that never reads from one that does, as long as the socket's buffer has room.
// So nobody is turned away: when the seats are full, somebody is hung up on, and a real client comes back.
// It imports nothing of the project.
package seats

import (
	"io"
	"slices"
	"sync"
)

// Room is a number of seats. Any goroutine may use it.
type Room struct {
	size int

	mu     sync.Mutex
	seated []io.Closer // the next to be displaced comes first
}

// NewRoom makes a room for size clients.
func NewRoom(size int) *Room { return &Room{size: size} }

// Seat makes a client the last to be displaced, whether it is new or not. If the room is full, it closes the first.
func (r *Room) Seat(client io.Closer) {
	if displaced := r.seat(client); displaced != nil {
		displaced.Close()
	}
}

func (r *Room) seat(client io.Closer) (displaced io.Closer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remove(client)
	if r.seated = append(r.seated, client); len(r.seated) > r.size {
		displaced = r.seated[0]
		r.remove(displaced)
	}
	return displaced
}

// Leave frees the client's seat, if it has one.
func (r *Room) Leave(client io.Closer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remove(client)
}

func (r *Room) remove(client io.Closer) {
	r.seated = slices.DeleteFunc(r.seated, func(other io.Closer) bool { return other == client })
}
