//go:build cgo

package fastdds

import (
	"encoding/binary"
	"maps"
	"slices"

	"bt_executor/internal/ros"
)

// graph is our node's entry in the ROS graph, and what we know of the others.
type graph struct {
	node      ros.Identity
	announcer *writer

	writers, readers map[guid]ddsTopic
	watches          map[*watch]struct{}
	hashWatches      map[*hashWatch]struct{}
}

var announcements = ddsTopic{
	name: "ros_discovery_info",
	typ:  "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
	hash: "RIHS01_91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e", // from Iron on
	qos:  ros.QoS{Latched: true, Depth: 2},                                          // one for each size of gid
}

// gidSizes gives the length of a gid. Iron shortened it, and began to announce type hashes. The wrong
// length hides the node, or breaks `ros2 node list` altogether, so each reader gets the one that it expects.
var gidSizes = map[audience]int{toNotHashed: 24, toHashed: 16}

func (t *transport) joinGraph(id ros.Identity) (err error) {
	t.graph = graph{
		node:        id,
		hashWatches: map[*hashWatch]struct{}{},
		writers:     map[guid]ddsTopic{},
		readers:     map[guid]ddsTopic{},
		watches:     map[*watch]struct{}{},
	}
	t.graph.announcer, err = t.newWriter(announcements, selectiveWriter)
	t.announce()
	return err
}

// announce tells the graph which endpoints are our node's.
func (t *transport) announce() {
	g := &t.graph
	if t.closed || g.announcer == nil {
		return
	}
	writers := slices.DeleteFunc(slices.Collect(maps.Keys(t.writers)), func(w guid) bool { return w == g.announcer.raw.guid })
	g.publish(t.participant.guid, slices.Collect(maps.Keys(t.readers)), writers)
}

func (g *graph) publish(participant guid, readers, writers []guid) {
	for _, to := range []audience{toNotHashed, toHashed} {
		_ = g.announcer.write(g.entitiesInfo(gidSizes[to], participant, readers, writers), to, sampleID{}) // the next change repeats it
	}
}

// entitiesInfo encodes an rmw_dds_common/msg/ParticipantEntitiesInfo with one node.
func (g *graph) entitiesInfo(gidSize int, participant guid, readers, writers []guid) []byte {
	out := []byte{0, 1, 0, 0}
	count := func(n int) {
		out = append(out, make([]byte, -len(out)&3)...)
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	gid := func(id guid) {
		out = append(append(out, id[:]...), make([]byte, gidSize-len(id))...)
	}
	gid(participant)
	count(1)
	for _, text := range []string{g.node.Namespace, g.node.Name} {
		count(len(text) + 1)
		out = append(append(out, text...), 0)
	}
	for _, ids := range [][]guid{readers, writers} {
		count(len(ids))
		for _, id := range ids {
			gid(id)
		}
	}
	return out
}
