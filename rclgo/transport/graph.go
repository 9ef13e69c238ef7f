package transport

// #include "shim.h"
import "C"

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"bt_executor/internal/ros"
)

type watch struct {
	base
	role    ros.Role
	name    string
	changed func([]ros.Peer)
	known   []ros.Peer
}

// Watch implements ros.Transport.
func (t *transport) Watch(role ros.Role, name string, changed func([]ros.Peer)) (ros.Endpoint, error) {
	return asEndpoint(add(t, name, func(c base) (*watch, error) {
		return &watch{base: c, role: role, name: name, changed: changed}, nil
	}))
}

func (w *watch) poll(_ time.Time, graph bool) (never time.Time) {
	if !graph {
		return never
	}
	found, err := tryRclgo(w.read)
	if err != nil {
		return never
	}
	var peers []ros.Peer
	for _, p := range found {
		peer := ros.Peer{ID: ros.GID(p.EndpointGID[:]), Type: p.TopicType, QoS: ros.QoS{
			BestEffort: p.QosProfile.Reliability == rclgo.ReliabilityBestEffort,
			Latched:    p.QosProfile.Durability == rclgo.DurabilityTransientLocal,
		}}
		if w.role == ros.Servers {
			peer.Type = serviceOf.Replace(peer.Type)
		}
		peer.Own = p.NodeName == w.t.identity.Name && p.NodeNamespace == w.t.identity.Namespace
		peers = append(peers, peer)
	}
	slices.SortFunc(peers, func(a, b ros.Peer) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	if !slices.Equal(peers, w.known) {
		w.known = peers
		w.emit(func() { w.changed(slices.Clone(peers)) })
	}
	return never
}

// serviceOf turns the DDS type of a request or reply into its service's ROS type.
var serviceOf = strings.NewReplacer("::dds_::", "/", "::", "/", "_Request_", "", "_Response_", "")

func (w *watch) read() ([]rclgo.TopicEndpointInfo, error) {
	switch w.role {
	case ros.Subscribers:
		return w.t.node.GetSubscriptionsInfoByTopic(w.name, true)
	case ros.Servers:
		return w.t.node.GetPublishersInfoByTopic(replyTopic(w.name), false)
	}
	return w.t.node.GetPublishersInfoByTopic(w.name, true)
}

const announcementDepth = 64

// announcements is a subscription to the RMWs' own topic, whose name rcl would not let through.
type announcements struct{ subscription }

// Announcements implements ros.Transport.
func (t *transport) Announcements(receive func(ros.Sample)) (ros.Endpoint, error) {
	const name = "ros_discovery_info"
	return asEndpoint(add(t, name, func(c base) (*announcements, error) {
		a := &announcements{subscription{base: c, receive: receive}}
		if !t.onDDS() {
			return a, nil
		}
		typ, err := loadMessageType("rmw_dds_common/msg/ParticipantEntitiesInfo")
		if err != nil {
			return nil, err
		}
		qos := rawQoS(announcementDepth)
		qos.durability = C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
		a.rmw, err = t.subscribeRaw(name, typ, qos)
		if err == nil {
			err = a.listen()
		}
		if err != nil {
			a.free()
		}
		return a, err
	}))
}

func (*announcements) join(*waitSet) {}

func (a *announcements) free() {
	if a.rmw != nil {
		a.stopListening()
		a.t.err = errors.Join(a.t.err, try(func() C.int { return C.rmw_destroy_subscription(C.rcl_node_get_rmw_handle(a.t.rclNode), a.rmw) }))
	}
}
