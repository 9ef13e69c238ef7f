package fastdds

// #cgo CXXFLAGS: -std=c++14 -g0 -O1 -Wno-deprecated-declarations
// #cgo LDFLAGS: -lfastrtps -lfastcdr
// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"fmt"
	"net/netip"
	"unsafe"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
)

// The kinds of event; shim.h says what each means.
const (
	eventSample      = C.BT_SAMPLE
	eventMatched     = C.BT_MATCHED
	eventUnmatched   = C.BT_UNMATCHED
	eventHeartbeat   = C.BT_HEARTBEAT
	eventAck         = C.BT_ACK
	eventHello       = C.BT_HELLO
	eventWriterFound = C.BT_WRITER_FOUND
	eventReaderFound = C.BT_READER_FOUND
	eventGone        = C.BT_GONE
	eventGoodbye     = C.BT_GOODBYE
)

// audience says which readers get a sample from a writer that is not plain.
type audience C.bt_audience

const (
	toEveryone   audience = C.BT_EVERYONE
	toCyclone    audience = C.BT_CYCLONE
	toNotCyclone audience = C.BT_NOT_CYCLONE
	toHashed     audience = C.BT_HASHED
	toNotHashed  audience = C.BT_NOT_HASHED
)

// writerKind is what a writer is for; shim.h says what each means.
type writerKind C.bt_writer_kind

const (
	plainWriter     writerKind = C.BT_PLAIN
	selectiveWriter writerKind = C.BT_SELECTIVE
	urgentWriter    writerKind = C.BT_URGENT
)

func goGUID(g C.bt_guid) guid { return *(*guid)(unsafe.Pointer(&g)) }
func cGUID(g guid) C.bt_guid  { return *(*C.bt_guid)(unsafe.Pointer(&g)) }

// cTopic lends a topic to C, until free is called.
func cTopic(t ddsTopic) (topic C.bt_topic, free func()) {
	topic = C.bt_topic{
		name: C.CString(t.name), _type: C.CString(t.typ), user_data: C.CString(ros.UserData(t.hash)),
		qos: C.bt_qos{best_effort: C.bool(t.qos.BestEffort), latched: C.bool(t.qos.Latched)},
	}
	return topic, func() {
		for _, text := range []*C.char{topic.name, topic._type, topic.user_data} {
			C.free(unsafe.Pointer(text))
		}
	}
}

type participant struct {
	c    *C.bt_participant
	guid guid
}

func cAddress(ip netip.Addr, port uint16, id uint8) C.bt_address {
	bytes := ip.As4()
	return C.bt_address{ip: *(*[4]C.uint8_t)(unsafe.Pointer(&bytes)), port: C.uint16_t(port), id: C.uint8_t(id)}
}

func newParticipant(q queue, domain int, r reach) (participant, error) {
	for _, path := range r.profiles {
		name := C.CString(path)
		defer C.free(unsafe.Pointer(name))
		if !C.bt_load_profile(name) {
			return participant{}, fmt.Errorf("cannot use the Fast DDS profile %q: Fast DDS has logged what is wrong with it", path)
		}
	}
	var peers, servers []C.bt_address
	for _, peer := range r.Peers {
		peers = append(peers, cAddress(peer, 0, 0))
	}
	for _, server := range r.servers {
		servers = append(servers, cAddress(server.Address.Addr(), server.Address.Port(), server.ID))
	}
	var g C.bt_guid
	c := C.bt_participant_new(q.c, C.bt_network{
		domain: C.uint32_t(domain), profile: len(r.profiles) > 0, ports_per_host: network.PortsPerHost,
		loopback: C.bool(r.Loopback), multicast: C.bool(r.Multicast), alone: C.bool(r.Alone),
		peers: unsafe.SliceData(peers), peer_count: C.size_t(len(peers)),
		servers: unsafe.SliceData(servers), server_count: C.size_t(len(servers)),
	}, &g)
	if c == nil {
		return participant{}, fmt.Errorf("cannot join ROS domain %d: Fast DDS could not create a participant; "+
			"check that a network interface is up and that the domain has free UDP ports", domain)
	}
	return participant{c, goGUID(g)}, nil
}

func (p participant) watch(local guid, on bool) { C.bt_watch(p.c, cGUID(local), C.bool(on)) }
func (p participant) free()                     { C.bt_participant_free(p.c) }

type rawWriter struct {
	c    *C.bt_writer
	guid guid
}

func (p participant) newWriter(topic ddsTopic, kind writerKind) (rawWriter, error) {
	described, free := cTopic(topic)
	defer free()
	var g C.bt_guid
	c := C.bt_writer_new(p.c, described, C.uint32_t(max(topic.qos.Depth, 1)), C.bt_writer_kind(kind), &g)
	if c == nil {
		return rawWriter{}, fmt.Errorf("%s: Fast DDS could not create a writer", topic.name)
	}
	return rawWriter{c, goGUID(g)}, nil
}

func (w rawWriter) write(data []byte, to audience, related sampleID) bool {
	id := C.bt_sample_id{guid: cGUID(related.guid), seq: C.int64_t(related.seq)}
	return bool(C.bt_write(w.c, (*C.uint8_t)(unsafe.SliceData(data)), C.uint32_t(len(data)), C.bt_audience(to), id))
}

func (w rawWriter) heartbeat()     { C.bt_heartbeat(w.c) }
func (w rawWriter) allAcked() bool { return bool(C.bt_all_acked(w.c)) }
func (w rawWriter) free()          { C.bt_writer_free(w.c) }

type rawReader struct {
	c    *C.bt_reader
	guid guid
}

func (p participant) newReader(topic ddsTopic, watched bool) (rawReader, error) {
	described, free := cTopic(topic)
	defer free()
	var g C.bt_guid
	c := C.bt_reader_new(p.c, described, C.bool(watched), &g)
	if c == nil {
		return rawReader{}, fmt.Errorf("%s: Fast DDS could not create a reader", topic.name)
	}
	return rawReader{c, goGUID(g)}, nil
}

// hold returns where the samples are held.
func (r rawReader) hold(depth int) eventList {
	return eventList{C.bt_reader_hold(r.c, C.uint32_t(depth))}
}

func (r rawReader) free() { C.bt_reader_free(r.c) }
