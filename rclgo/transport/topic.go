package transport

// #include "shim.h"
import "C"

import (
	"fmt"
	"sync"
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"bt_executor/internal/ros"
)

func qosProfile(qos ros.QoS) rclgo.QosProfile {
	profile := rclgo.NewDefaultQosProfile()
	profile.Depth = max(qos.Depth, 1)
	if qos.BestEffort {
		profile.Reliability = rclgo.ReliabilityBestEffort
	}
	if qos.Latched {
		profile.Durability = rclgo.DurabilityTransientLocal
	}
	return profile
}

// rawQoS is for an endpoint under a DDS name. It is made below rcl, which would put a slash before that.
func rawQoS(depth C.size_t) C.rmw_qos_profile_t {
	return C.rmw_qos_profile_t{
		history:                         C.RMW_QOS_POLICY_HISTORY_KEEP_LAST,
		depth:                           depth,
		reliability:                     C.RMW_QOS_POLICY_RELIABILITY_RELIABLE,
		durability:                      C.RMW_QOS_POLICY_DURABILITY_VOLATILE,
		avoid_ros_namespace_conventions: true,
	}
}

func (t *transport) subscribeRaw(ddsName string, typ *messageType, qos C.rmw_qos_profile_t) (s *C.rmw_subscription_t, err error) {
	err = try(func() C.int {
		return withCString(ddsName, func(name *C.char) C.int {
			options := C.rmw_get_default_subscription_options()
			if s = C.rmw_create_subscription(C.rcl_node_get_rmw_handle(t.rclNode), typ.rmw(), name, &qos, &options); s == nil {
				return C.RMW_RET_ERROR
			}
			return C.RMW_RET_OK
		})
	})
	return s, err
}

type publisher struct {
	base
	typ       *messageType
	publisher *rclgo.Publisher
}

// Advertise implements ros.Transport.
func (t *transport) Advertise(topic ros.Topic) (ros.Publisher, error) {
	p, err := add(t, topic.Name, func(c base) (*publisher, error) {
		typ, err := loadMessageType(topic.Type)
		if err != nil {
			return nil, err
		}
		p, err := tryRclgo(func() (*rclgo.Publisher, error) {
			return t.node.NewPublisher(topic.Name, typ, &rclgo.PublisherOptions{Qos: qosProfile(topic.QoS)})
		})
		c.hashes = t.watchHashes(topic.Hashes, topic.Type, topic.Name, "")
		return &publisher{c, typ, p}, err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *publisher) Publish(data []byte) error {
	p.t.mu.Lock()
	defer p.t.mu.Unlock()
	err := p.typ.check(data)
	if !p.open() {
		err = errClosed
	}
	if err == nil {
		err = doRclgo(func() error { return p.publisher.PublishSerialized(data) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.publisher.TopicName, err)
	}
	return nil
}

func (p *publisher) Subscribers() int {
	p.t.mu.Lock()
	defer p.t.mu.Unlock()
	if !p.open() {
		return 0
	}
	n, _ := tryRclgo(p.publisher.GetSubscriptionCount) // fails only for a closed publisher
	return n
}

func (p *publisher) settled(time.Time) bool {
	return allAcked(C.rcl_publisher_get_rmw_handle(handle[C.rcl_publisher_t](p.publisher, "rcl_publisher_t")))
}

func (p *publisher) free() { p.t.release(p.publisher) }

type subscription struct {
	base
	subscription *rclgo.Subscription
	rcl          *C.rcl_subscription_t
	rmw          *C.rmw_subscription_t
	receive      func(ros.Sample)
	bell         *bell // nil if it is in the wait set

	taking sync.Mutex // after the transport's lock, if with it
	deaf   bool       // it is being freed
}

// Subscribe implements ros.Transport.
func (t *transport) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	return asEndpoint(add(t, topic.Name, func(c base) (*subscription, error) {
		typ, err := loadMessageType(topic.Type)
		if err != nil {
			return nil, err
		}
		s, err := tryRclgo(func() (*rclgo.Subscription, error) {
			return t.node.NewSubscription(topic.Name, typ, &rclgo.SubscriptionOptions{Qos: qosProfile(topic.QoS)}, nil)
		})
		if err != nil {
			return nil, err
		}
		c.hashes = t.watchHashes(topic.Hashes, topic.Type, "", topic.Name)
		sub := &subscription{base: c, subscription: s, rcl: handle[C.rcl_subscription_t](s, "rcl_subscription_t"), receive: receive}
		sub.rmw = C.rcl_subscription_get_rmw_handle(sub.rcl)
		_ = sub.listen() // or else it joins the wait set
		return sub, nil
	}))
}

func (s *subscription) join(w *waitSet) {
	if s.bell == nil {
		w.subscriptions = append(w.subscriptions, s)
	}
}

func (s *subscription) free() {
	s.stopListening()
	s.t.release(s.subscription)
}

func (s *subscription) take() {
	if data, info, taken := takeBytes(s.rmw); taken {
		if sample, ok := s.sample(data, &info); ok {
			s.emit(func() { s.receive(sample) })
		}
	}
}

// sample describes a message that has been taken, and reports whether it is to be handed on.
func (s *subscription) sample(data []byte, info *C.rmw_message_info_t) (ros.Sample, bool) {
	if !s.open() {
		return ros.Sample{}, false
	}
	from := s.t.publisherOf(s.rmw, info)
	return ros.Sample{Data: data, Stamp: int64(info.source_timestamp), Publisher: from.id}, s.hashes.accepts(from)
}
