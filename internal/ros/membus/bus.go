// Package membus is a ros.Transport in memory, with injectable faults. On a
// virtual loop it makes whole systems of nodes run instantly and repeatably.
// It may import ros and loop.
package membus

import (
	"cmp"
	"encoding/binary"
	"sync"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
)

// repairDelay is how long a lost latched message takes to be sent again.
const repairDelay = 100 * time.Millisecond

// serviceDepth is how many requests or replies a partition holds back, as ROS's keep last 10 does.
const serviceDepth = 10

// Packet is one message, request or reply on its way, as Bus.Fault sees it.
type Packet struct {
	From, To string // full node names
	Name     string // of the topic or service
	Reply    bool
	Data     []byte
}

// Bus connects nodes. Without faults any goroutine may use it; Fault, Lag and Conn's
// Kill, Cut and Heal need everything to run on the bus's loop.
type Bus struct {
	// Fault, if set, decides each packet's fate. Packets between the same two endpoints
	// stay in order. A lost latched message is sent again, as DDS would; nothing else is.
	Fault func(Packet) (delay time.Duration, lost bool)
	// Lag, if set, is asked how long two endpoints take to discover each other,
	// and how long what a Cut held back between two endpoints takes to follow the Heal.
	Lag func() time.Duration
	// Lease is how long a killed or cut-off node still looks present.
	Lease time.Duration
	// Hashes has endpoints announce their type hashes, as they do from Jazzy on.
	Hashes bool

	loop loop.Loop

	mu        sync.Mutex
	conns     []*Conn
	endpoints map[string][]*endpoint // by topic or service name, oldest first
	lastStamp int64
	dialed    uint64
}

// New returns an empty bus that delivers on l.
func New(l loop.Loop) *Bus {
	return &Bus{Lease: 20 * time.Second, loop: l, endpoints: map[string][]*endpoint{}}
}

// Dial is a ros.Dialer.
func (b *Bus) Dial(id ros.Identity) (ros.Transport, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := &Conn{bus: b, name: id.FullName(), domain: id.Domain}
	b.dialed++
	binary.BigEndian.PutUint64(c.id[:], b.dialed)
	b.conns = append(b.conns, c)
	return c, nil
}

// Conn returns the latest connection of the node with this full name, or nil.
func (b *Bus) Conn(name string) *Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := len(b.conns) - 1; i >= 0; i-- {
		if b.conns[i].name == name {
			return b.conns[i]
		}
	}
	return nil
}

// stamp is the time, but never the same twice.
func (b *Bus) stamp() int64 {
	b.lastStamp = max(b.lastStamp+1, b.loop.Now().UnixNano())
	return b.lastStamp
}

// send carries data from one endpoint to another and then calls arrive, unlocked.
func (b *Bus) send(from, to *endpoint, data []byte, arrive func()) {
	var delay time.Duration
	if b.Fault != nil {
		var lost bool
		delay, lost = b.Fault(Packet{From: from.conn.name, To: to.conn.name, Name: from.name, Reply: from.role == serving, Data: data})
		if lost && !to.qos.Latched {
			return
		}
		if lost {
			delay += repairDelay
		}
	}
	lane := from.lane(to)
	lane.waiting = append(lane.waiting, arrive)
	if b.Fault == nil {
		b.loop.Post(lane.step)
	} else {
		b.loop.After(delay, lane.step)
	}
}

// lane is the ordered way from one endpoint to another. Each packet sent lets
// the oldest one through after its delay, so delays never reorder a lane.
type lane struct {
	from, to *endpoint
	waiting  []func()
	held     int    // packets that a partition is holding back
	step     func() // advance, made once
}

// resume lets through what a partition held back. A sender that has since died repeats nothing.
func (l *lane) resume() {
	b := l.from.conn.bus
	if l.held == 0 || l.cut() {
		return
	}
	if l.from.conn.dead {
		l.waiting, l.held = nil, 0
		return
	}
	var lag time.Duration
	if b.Lag != nil {
		lag = b.Lag()
	}
	for ; l.held > 0; l.held-- {
		b.loop.After(lag, l.step)
	}
}

func (l *lane) cut() bool { return l.from.conn != l.to.conn && (l.from.conn.cut || l.to.conn.cut) }

func (l *lane) advance() {
	b := l.from.conn.bus
	b.mu.Lock()
	if len(l.waiting) == 0 { // dropped with the match
		b.mu.Unlock()
		return
	}
	cut := l.cut()
	if cut && !l.to.qos.BestEffort {
		if l.held < cmp.Or(l.from.qos.Depth, serviceDepth) {
			l.held++
		} else {
			l.waiting = l.waiting[1:]
		}
		b.mu.Unlock()
		return
	}
	arrive := l.waiting[0]
	l.waiting = l.waiting[1:]
	arrives := !cut && !l.to.closed && !l.to.conn.dead
	b.mu.Unlock()
	if arrives {
		arrive()
	}
}
