//go:build cgo

package fastdds

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/ros"
)

// guid names a DDS endpoint: its participant's prefix, then an entity id.
type guid [16]byte

type prefix [12]byte

func (g guid) prefix() prefix { return prefix(g[:]) }

// cyclone reads the vendor id with which a GUID starts.
func (g guid) cyclone() bool { return g[0] == 0x01 && g[1] == 0x10 }

type sampleID struct {
	guid guid
	seq  int64
}

// ddsTopic is a topic as DDS names it.
type ddsTopic struct {
	name, typ string
	hash      string // of its type, if one is announced
	qos       ros.QoS
}

const (
	topicPrefix = "rt"
	// A service's replies, and the end of their type's name.
	replyPrefix, replySuffix, responseSuffix = "rr", "Reply", "_Response"
	// maxName is where Fast DDS would cut a topic or type name short.
	maxName = 255
	// serviceDepth is ROS's 10, for each of the two forms of a request or reply.
	serviceDepth = 20
)

func newDDSTopic(start, name, end, typ, typeEnd, hash string, qos ros.QoS) (ddsTopic, error) {
	parts := strings.Split(typ, "/")
	if len(parts) != 3 || slices.Contains(parts, "") {
		return ddsTopic{}, fmt.Errorf("%s: the type %q is not of the form package/kind/Name", name, typ)
	}
	if !strings.HasPrefix(name, "/") {
		return ddsTopic{}, fmt.Errorf("the name %q does not start with a slash", name)
	}
	t := ddsTopic{start + name + end, parts[0] + "::" + parts[1] + "::dds_::" + parts[2] + typeEnd + "_", hash, qos}
	if len(t.name) > maxName || len(t.typ) > maxName {
		return ddsTopic{}, fmt.Errorf("%s: the name or its type is too long: DDS allows %d bytes, affixes included", name, maxName)
	}
	return t, nil
}

func messageTopic(t ros.Topic) (ddsTopic, error) {
	return newDDSTopic(topicPrefix, t.Name, "", t.Type, "", ownHash(t.Hashes, 0), t.QoS)
}

func serviceTopics(s ros.Service) (requests, replies ddsTopic, err error) {
	qos := ros.QoS{Depth: serviceDepth}
	if requests, err = newDDSTopic("rq", s.Name, "Request", s.Type, "_Request", ownHash(s.Hashes, 0), qos); err == nil {
		replies, err = newDDSTopic(replyPrefix, s.Name, replySuffix, s.Type, responseSuffix, ownHash(s.Hashes, 1), qos)
	}
	return requests, replies, err
}

// rosType gives the ROS name of a DDS type.
func rosType(typ string) string {
	return strings.ReplaceAll(strings.Replace(strings.TrimSuffix(typ, "_"), "::dds_::", "::", 1), "::", "/")
}

const cdrHeaderSize = 4

func checkPayload(data []byte) error {
	if len(data) <= cdrHeaderSize {
		return fmt.Errorf("%d bytes are too few for a CDR message", len(data))
	}
	return nil
}

// callTag is what Cyclone puts between the CDR header and a request, and echoes
// in the reply. Fast DDS pairs the two outside the payload.
type callTag struct {
	client uint64
	seq    int64
}

const callTagSize = 16

// byteOrder is the one that a payload's CDR header announces.
func byteOrder(data []byte) binary.ByteOrder {
	if data[1]&1 == 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// insert returns a copy of data with the tag in it.
func (tag callTag) insert(data []byte) []byte {
	var raw [callTagSize]byte
	byteOrder(data).PutUint64(raw[:], tag.client)
	byteOrder(data).PutUint64(raw[8:], uint64(tag.seq))
	return slices.Concat(data[:cdrHeaderSize], raw[:], data[cdrHeaderSize:])
}

// cutTag returns the tag and a copy of data without it.
func cutTag(data []byte) (tag callTag, rest []byte, ok bool) {
	if len(data) < cdrHeaderSize+callTagSize {
		return callTag{}, nil, false
	}
	raw := data[cdrHeaderSize:]
	tag = callTag{byteOrder(data).Uint64(raw), int64(byteOrder(data).Uint64(raw[8:]))}
	return tag, slices.Concat(data[:cdrHeaderSize], raw[callTagSize:]), true
}
