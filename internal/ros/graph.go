package ros

import (
	"bytes"
	"fmt"
	"slices"
)

// announcementBacklog is how many announcements may wait for the loop.
const announcementBacklog = 256

// Watch calls changed with everyone who has a role under a resolved name, as Transport.Watch does.
func (n *Node) Watch(role Role, name string, changed func([]Peer)) (Endpoint, error) {
	in := newInbox(n.Loop, 1, changed)
	source, err := n.transport.Watch(role, name, func(peers []Peer) { in.put(peers, 0) })
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", name, err)
	}
	return in.feeding(source), nil
}

// Lists reports whether an endpoint is among peers.
func Lists(peers []Peer, id GID) bool {
	return slices.ContainsFunc(peers, func(p Peer) bool { return p.ID == id })
}

// Announcement is a node's own list of its publishers. Discovery does not tell one that
// was closed from one whose process was killed, but only the first is dropped from this list.
type Announcement Sample

// Drops reports whether the announcement speaks for a publisher's node and, if so, whether it leaves the publisher out.
func (a Announcement) Drops(publisher GID) (dropped, speaks bool) {
	speaks = a.Publisher.SameNode(publisher)
	return speaks && !bytes.Contains(a.Data, publisher[:]), speaks
}

// Announcements calls receive with every node's announcements.
func (n *Node) Announcements(receive func(Announcement)) (Endpoint, error) {
	in := newInbox(n.Loop, announcementBacklog, func(s Sample) { receive(Announcement(s)) })
	source, err := n.transport.Announcements(func(s Sample) { in.put(s, len(s.Data)) })
	if err != nil {
		return nil, fmt.Errorf("follow the ROS graph: %w", err)
	}
	return in.feeding(source), nil
}

// otherType returns the type that servers have, if none has the wanted one.
func otherType(servers []Peer, wanted string) string {
	if len(servers) == 0 || slices.ContainsFunc(servers, func(p Peer) bool { return p.Type == wanted }) {
		return ""
	}
	return servers[0].Type
}

func mismatch(name, served, wanted string) error {
	if served == "" {
		return nil
	}
	return fmt.Errorf("%s is served as %s, not %s", name, served, wanted)
}
