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
	Publisher
	Name string // resolved
	Type *rosmsg.Type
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
	publisher, err := n.transport.Advertise(topic)
	if err != nil {
		return nil, fmt.Errorf("publish on %s: %w", topic.Name, err)
	}
	return &TopicWriter{Publisher: publisher, Name: topic.Name, Type: typ}, nil
}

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

// Subscribe calls receive with each message. One that cannot be decoded is logged and dropped.
// To read a topic whose publisher's QoS is not known, use Follow.
func (n *Node) Subscribe(name, typeName string, qos QoS, receive func(rosmsg.Message)) (Endpoint, error) {
	topic, typ, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return n.subscribe(topic, func(s Sample) {
		message, err := typ.Decode(s.Data)
		if err != nil {
			n.dropped("message", topic.Name, err)
			return
		}
		receive(message)
	})
}

// SubscribeOffLoop calls receive with each message's bytes, on a goroutine of the transport.
// It must not block, and may still be called just after Close.
func (n *Node) SubscribeOffLoop(name, typeName string, qos QoS, receive func(data []byte)) (Endpoint, error) {
	topic, _, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return n.subscribeOffLoop(topic, func(s Sample) { receive(s.Data) })
}

func (n *Node) subscribeOffLoop(topic Topic, receive func(Sample)) (Endpoint, error) {
	source, err := n.transport.Subscribe(topic, receive)
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", topic.Name, err)
	}
	return source, nil
}

func (n *Node) subscribe(topic Topic, receive func(Sample)) (Endpoint, error) {
	in := newInbox(n.Loop, topic.QoS.Depth, receive)
	source, err := n.subscribeOffLoop(topic, in.put)
	if err != nil {
		return nil, err
	}
	return in.feeding(source), nil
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
