//go:build cgo

package fastdds

import (
	"encoding/binary"
	"maps"
	"os"
	"slices"

	"bt_executor/internal/ros"
)

// graph is our node's entry in the ROS graph, and what we know of the others.
type graph struct {
	node      ros.Identity
	gidSize   int
	announcer *writer

	writers, readers map[guid]ddsTopic
	watches          map[*watch]struct{}
}

var announcements = ddsTopic{
	name: "ros_discovery_info",
	typ:  "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
	qos:  ros.QoS{Latched: true, Depth: 1},
}

// gidSize is the length of a gid in a ROS release. Iron shortened it, and the
// wrong length hides the node, or breaks `ros2 node list` altogether.
func gidSize(distro string) int {
	if distro >= "iron" {
		return 16
	}
	return 24
}

func (t *transport) joinGraph(id ros.Identity) (err error) {
	t.graph = graph{
		node:    id,
		gidSize: gidSize(os.Getenv("ROS_DISTRO")),
		writers: map[guid]ddsTopic{},
		readers: map[guid]ddsTopic{},
		watches: map[*watch]struct{}{},
	}
	t.graph.announcer, err = t.newWriter(announcements, false)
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
	info := g.entitiesInfo(t.participant.guid, slices.Collect(maps.Keys(t.readers)), writers)
	_ = g.announcer.write(info, toEveryone, sampleID{}) // the next change repeats it
}

func (g *graph) sayGoodbye(participant guid) {
	_ = g.announcer.write(g.entitiesInfo(participant, nil, nil), toEveryone, sampleID{}) // without it, peers take us for killed
}

// entitiesInfo encodes an rmw_dds_common/msg/ParticipantEntitiesInfo with one node.
func (g *graph) entitiesInfo(participant guid, readers, writers []guid) []byte {
	out := []byte{0, 1, 0, 0}
	count := func(n int) {
		out = append(out, make([]byte, -len(out)&3)...)
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	gid := func(id guid) {
		out = append(append(out, id[:]...), make([]byte, g.gidSize-len(id))...)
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
