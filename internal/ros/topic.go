package ros

import (
	"fmt"

	"bt_executor/internal/ros/rosmsg"
)

// The usual qualities of service.
var (
	Reliable   = QoS{Depth: 10}
	SensorData = QoS{BestEffort: true, Depth: 5}
	Latched    = QoS{Latched: true, Depth: 1}
)

// TopicWriter publishes messages of one type.
type TopicWriter struct {
	Name string // resolved
	Type *rosmsg.Type

	publisher *fitting[Publisher]
}

// Advertise creates a publisher.
func (n *Node) Advertise(name, typeName string, qos QoS) (*TopicWriter, error) {
	topic, typ, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return n.advertise(topic, typ)
}

func (n *Node) advertise(topic Topic, typ *rosmsg.Type) (*TopicWriter, error) {
	publisher := &fitting[Publisher]{node: n, name: topic.Name, typ: typ.Name, parts: []*rosmsg.Type{typ}}
	publisher.open = func(f *fit[Publisher]) (Publisher, error) {
		topic.Hashes = &f.hashes
		return n.transport.Advertise(topic)
	}
	if err := publisher.start(); err != nil {
		return nil, fmt.Errorf("publish on %s: %w", topic.Name, err)
	}
	return &TopicWriter{Name: topic.Name, Type: typ, publisher: publisher}, nil
}

// Publish sends an encoded message. It fails if every subscriber would misread it. If only some
// would, it is sent: one odd listener must not keep a stop from the base.
func (w *TopicWriter) Publish(data []byte) error {
	f := w.publisher.current.Load()
	if _, refused := f.refusals(); refused > 0 && refused == len(*f.peers.Load()) {
		return fmt.Errorf("%w: its subscribers' %s has other fields than ours", errRefused, w.Type.Name)
	}
	data, err := f.outgoing(w.Type, data)
	if err != nil {
		return err
	}
	return f.endpoint.Publish(data)
}

// Subscribers counts the subscriptions that a message published now would reach.
func (w *TopicWriter) Subscribers() int { return w.publisher.current.Load().endpoint.Subscribers() }

// Close stops publishing.
func (w *TopicWriter) Close() error { return w.publisher.Close() }

// Write encodes and publishes a message.
func (w *TopicWriter) Write(message rosmsg.Message) error {
	data, err := w.Type.Encode(message)
	if err == nil {
		err = w.Publish(data)
	}
	if err != nil {
		return fmt.Errorf("publish on %s: %w", w.Name, err)
	}
	return nil
}

func (n *Node) topic(name, typeName string, qos QoS) (Topic, *rosmsg.Type, error) {
	full, err := n.Resolve(name)
	if err != nil {
		return Topic{}, nil, err
	}
	typ, err := n.Types.Message(typeName)
	if err != nil {
		return Topic{}, nil, err
	}
	return Topic{Name: full, Type: typ.Name, QoS: qos}, typ, nil
}

func (n *Node) dropped(what, name string, err error) {
	n.Log.Warn(fmt.Sprintf("dropped a %s on %s that does not fit its definition: %v", what, name, err))
}
