package ros

import (
	"fmt"

	"bt_executor/internal/ros/rosmsg"
)

// Subscription brings a topic's messages to the loop.
type Subscription struct {
	source *fitting[Endpoint]
	inbox  *inbox[Sample]
	held   bool
	holder *fit[Endpoint] // the one that has been told so
}

// Subscribe calls receive with each message. One that cannot be decoded is logged and dropped.
// To read a topic whose publisher's QoS is not known, use Follow.
func (n *Node) Subscribe(name, typeName string, qos QoS, receive func(rosmsg.Message)) (Endpoint, error) {
	topic, typ, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return asEndpoint(n.subscribe(topic, func(s Sample) {
		message, err := typ.Decode(s.Data)
		if err != nil {
			n.dropped("message", topic.Name, err)
			return
		}
		receive(message)
	}))
}

// SubscribeRaw calls receive with each message, undecoded.
func (n *Node) SubscribeRaw(name, typeName string, qos QoS, receive func(Sample)) (*Subscription, error) {
	topic, _, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return n.subscribe(topic, receive)
}

// SubscribeOffLoop calls receive with each message's bytes, on a goroutine of the transport.
// It must not block, and may still be called just after Close.
func (n *Node) SubscribeOffLoop(name, typeName string, qos QoS, receive func(data []byte)) (Endpoint, error) {
	topic, _, err := n.topic(name, typeName, qos)
	if err != nil {
		return nil, err
	}
	return asEndpoint(n.subscribeOffLoop(topic, func(s Sample) { receive(s.Data) }))
}

// Hold keeps the newest messages back until Collect, if the transport can, or with false lets them come again.
// It is for a topic that is read only now and then: to wake the process for a message costs more than to read it.
func (s *Subscription) Hold(on bool) {
	current := s.source.current.Load()
	if holder, can := current.endpoint.(Holder); can && (on != s.held || current != s.holder) {
		s.held, s.holder = on, current
		holder.Hold(on)
	}
}

// Collect hands on what is being kept back, before it returns.
func (s *Subscription) Collect() {
	holder, can := s.source.current.Load().endpoint.(Holder)
	if !can || !s.held {
		return
	}
	s.Hold(true) // the endpoint may be a new one
	s.inbox.drain(holder.Collect)
}

// Close ends the subscription.
func (s *Subscription) Close() error { return s.inbox.feeding(s.source).Close() }

func (n *Node) subscribe(topic Topic, receive func(Sample)) (*Subscription, error) {
	in := newInbox(n.Loop, topic.QoS.Depth, receive)
	source, err := n.subscribeOffLoop(topic, func(s Sample) { in.put(s, len(s.Data)) })
	if err != nil {
		return nil, err
	}
	return &Subscription{source: source, inbox: in}, nil
}

func (n *Node) subscribeOffLoop(topic Topic, receive func(Sample)) (*fitting[Endpoint], error) {
	typ, err := n.Types.Message(topic.Type)
	if err != nil {
		return nil, err
	}
	source := &fitting[Endpoint]{node: n, name: topic.Name, typ: typ.Name, parts: []*rosmsg.Type{typ}}
	source.open = func(f *fit[Endpoint]) (Endpoint, error) {
		topic.Hashes = &f.hashes
		return n.transport.Subscribe(topic, func(s Sample) {
			if !f.refuses((*f.peers.Load())[s.Publisher]) {
				s.Data = f.received(typ, s.Data)
				receive(s)
			}
		})
	}
	if err := source.start(); err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", topic.Name, err)
	}
	return source, nil
}

// asEndpoint keeps a nil pointer from becoming an interface that is not nil.
func asEndpoint[E Endpoint](e E, err error) (Endpoint, error) {
	if err != nil {
		return nil, err
	}
	return e, nil
}
