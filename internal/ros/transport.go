package ros

import (
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"bt_executor/internal/ros/network"
)

// Transport moves serialized messages for one node. It is the only part that
// differs between Fast DDS, rclgo and the in-memory bus; package transporttest
// holds every implementation to this contract.
//
// Names are fully qualified and already remapped. Payloads are CDR with the
// 4-byte header. Bytes handed to a callback belong to the callback; bytes handed
// to the transport are never changed by either side afterwards.
//
// Methods may be called from any goroutine, callbacks included. Callbacks come on
// any goroutine, in order for one endpoint, with no lock of the transport's held, and must not block. A callback may
// still arrive just after its endpoint was closed. Publish, Call, Probe and reply
// never wait for the network.
type Transport interface {
	// Advertise creates a publisher.
	Advertise(topic Topic) (Publisher, error)
	// Subscribe calls receive for each message.
	Subscribe(topic Topic, receive func(Sample)) (Endpoint, error)
	// Watch calls changed with everyone who has a role under a name, whatever
	// their type and QoS: soon if there are any, and again at each change.
	Watch(role Role, name string, changed func([]Peer)) (Endpoint, error)
	// Announcements calls receive with the list of its publishers' GIDs that a node
	// sends, among other bytes, when it closes one. A killed node sends none.
	Announcements(receive func(Sample)) (Endpoint, error)
	// Connect creates a service client. It calls ready(true) when a request would
	// reach a server, again for each further or rediscovered server, and
	// ready(false) when the last one is lost. A killed server can look ready
	// until its lease runs out: Client.Probe is quicker.
	Connect(service Service, ready func(bool)) (Client, error)
	// Serve calls handle for each request. Its reply may be called at any later
	// time, at most once.
	Serve(service Service, handle func(request []byte, reply func(response []byte))) (Endpoint, error)
	// Close closes every endpoint and leaves the graph. It first gives requests
	// that were just sent a short, bounded time to be answered, because an rclcpp
	// action server aborts when the client it is answering disappears; and it gives
	// messages and replies just written the same time to be delivered.
	Close() error
}

// Identity is the node that a Transport stands for in the ROS graph.
type Identity struct {
	Name      string
	Namespace string // absolute, "/" for none
	Domain    int
	Localhost bool // keep all traffic on loopback, whatever Network says
	Network   network.Settings
}

// Dialer opens a Transport. It fails if it cannot keep within the limits of Identity.Network.
type Dialer func(Identity) (Transport, error)

// Limited is a Transport that may fall short of the contract.
type Limited interface {
	Limits() Limits
}

// Limits says how.
type Limits struct {
	// Caveats say, for each network setting that is not served, who will not be found.
	Caveats []string
	// NoAcknowledgments means that only its reply answers a Probe, so a busy server is as quiet as a dead one.
	NoAcknowledgments bool
}

// Topic says what travels under a name, and how.
type Topic struct {
	Name string // "/scan"
	Type string // "sensor_msgs/msg/LaserScan", "nav2_msgs/action/Spin_FeedbackMessage"
	QoS  QoS
	// Hashes may be nil.
	Hashes *Hashes
}

// Hashes are the type hashes at both ends of a topic or a service.
type Hashes struct {
	// Own is announced: the hash of the message, or those of the request and the response.
	Own []string
	// Peers is called with the hash of each endpoint at the other end that has our type's name,
	// or "" where it announces none, when they change. It hears of an endpoint before that one's
	// message or request is handed on, or ready is called for it. It must not call the
	// transport. A transport that cannot read hashes need not call it.
	Peers func(map[GID]string)
}

// hashKey starts a type hash in a DDS endpoint's user data, which is a list of key=value; pairs.
const hashKey = "typehash="

// UserData returns the user data that announces a hash.
func UserData(hash string) string {
	if hash == "" {
		return ""
	}
	return hashKey + hash + ";"
}

// HashIn returns the hash that user data announces, or "".
func HashIn(userData string) string {
	for pair := range strings.SplitSeq(userData, ";") {
		if hash, ok := strings.CutPrefix(pair, hashKey); ok && strings.HasPrefix(hash, "RIHS01_") {
			return hash
		}
	}
	return ""
}

// QoS is the part of a DDS quality of service that decides who matches whom.
// A reliable reader does not match a best-effort writer, nor a latched reader an
// unlatched writer.
type QoS struct {
	BestEffort bool
	Latched    bool // transient local
	Depth      int  // keep last; at least 1, and unknown (0) for a Peer
}

// Service names a service. Its QoS is ROS's default: reliable, volatile, keep last 10.
type Service struct {
	Name string // "/spin/_action/cancel_goal"
	Type string // "action_msgs/srv/CancelGoal", "nav2_msgs/action/Spin_SendGoal"
	// Hashes may be nil.
	Hashes *Hashes
}

// Sample is one received message.
type Sample struct {
	Data []byte
	// Stamp is the publisher's clock when it sent the message, in nanoseconds.
	// Every subscription that receives the message sees the same value.
	Stamp     int64
	Publisher GID
	// Lost counts the messages just before it that came, but that the transport had no room for.
	Lost int
	// Held is how long, at least, it waited for Holder.Collect.
	Held time.Duration
}

// Big reports whether decoding the message could keep the loop for more than a tenth of a millisecond or so.
func (s Sample) Big() bool { return len(s.Data) > 8<<10 }

// Holder is what Subscribe returns if the transport can keep messages back, so that they wake no thread of ours.
type Holder interface {
	Endpoint
	// Hold keeps the newest QoS.Depth messages back from now on or, with false, lets them through again.
	Hold(on bool)
	// Collect hands on what is being kept back, on the caller's goroutine.
	Collect()
}

// GID names an endpoint, alike on every node. Its first 12 bytes name its own node's participant.
type GID [16]byte

// SameNode reports whether two endpoints are of one participant.
func (g GID) SameNode(other GID) bool { return [12]byte(g[:]) == [12]byte(other[:]) }

// MarshalText gives hexadecimal digits, as stored files have it.
func (g GID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, g[:]), nil }

// UnmarshalText undoes MarshalText.
func (g *GID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(g)) {
		return fmt.Errorf("%.40q is not a GID", text)
	}
	_, err := hex.Decode(g[:], text)
	return err
}

// Role is what an endpoint does with a name.
type Role uint8

// The roles that can be watched.
const (
	Publishers Role = iota
	Subscribers
	Servers // of a service
)

// Peer is an endpoint that has been discovered.
type Peer struct {
	ID   GID
	Type string
	QoS  QoS
	Own  bool // it is this node's or, on some transports, a namesake's
}

// Endpoint is anything that a Transport created. Closing it twice is harmless.
type Endpoint interface {
	Close() error
}

// Publisher sends messages on one topic.
type Publisher interface {
	Endpoint
	Publish(data []byte) error
	// Subscribers counts the subscriptions that a message published now would reach.
	Subscribers() int
}

// Client calls one service. A request is sent once; it or its reply may be lost
// without notice. Calling forget releases a call that is no longer waited for.
type Client interface {
	Endpoint
	// Call sends request and calls reply at most once. The response names no Publisher.
	Call(request []byte, reply func(response Sample)) (forget func(), err error)
	// Probe sends a request that does no harm, and calls alive at most once: when
	// it is answered or, sooner, when the server's middleware acknowledges it.
	// So a server that is busy in a callback still shows as alive.
	Probe(request []byte, alive func()) (forget func(), err error)
}
