package transport

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"unsafe"

	"bt_executor/internal/ros"
)

// hashWatch follows the type hashes at the other end of an endpoint. rcl announces our own.
// It is nil where there is nothing to follow.
type hashWatch struct {
	t      *transport
	hashes *ros.Hashes
	typ    string
	// The topics, if any, whose readers and whose writers are at the other end.
	writes, reads string
	known         map[ros.GID]string
}

func (t *transport) watchHashes(hashes *ros.Hashes, typ, writes, reads string) *hashWatch {
	if hashes == nil || C.BT_SINCE_IRON == 0 {
		return nil
	}
	return &hashWatch{t: t, hashes: hashes, typ: typ, writes: writes, reads: reads}
}

// refresh reads the graph, and reports any change.
func (w *hashWatch) refresh() {
	if w == nil {
		return
	}
	peers := map[ros.GID]string{}
	w.list(w.writes, true, peers)
	w.list(w.reads, false, peers)
	if !maps.Equal(peers, w.known) {
		w.known = peers
		w.hashes.Peers(peers)
	}
}

func (w *hashWatch) list(topic string, readers bool, peers map[ros.GID]string) {
	if topic == "" {
		return
	}
	ddsName := !strings.HasPrefix(topic, "/")
	var found C.rmw_topic_endpoint_info_array_t
	if try(func() C.int {
		return withCString(topic, func(name *C.char) C.int {
			return C.bt_endpoints(w.t.rclNode, name, C.bool(ddsName), C.bool(readers), &found)
		})
	}) != nil {
		return // the node is closed, or the RMW has no such names
	}
	defer C.bt_endpoints_free(&found)
	for _, e := range unsafe.Slice(found.info_array, found.size) {
		if typ := C.GoString(e.topic_type); typ == w.typ || serviceOf.Replace(typ) == w.typ {
			var value [32]byte
			id := *(*ros.GID)(unsafe.Pointer(&e.endpoint_gid))
			if peers[id] = ""; C.bt_type_hash(&e, (*C.uint8_t)(&value[0])) {
				peers[id] = fmt.Sprintf("RIHS01_%x", value)
			}
		}
	}
}

// accepts reports whether a message is from a publisher whose type is ours, as far as can be told.
// The graph may lag behind the message, or have lost its publisher already.
func (w *hashWatch) accepts(from writer) bool {
	if w == nil {
		return true
	}
	hash, listed := w.known[from.id]
	if !listed && w.t.rmw.FastDDS() { // whose graph has a publisher before it is matched
		w.refresh()
		hash = w.known[from.id]
	}
	hash = cmp.Or(hash, from.hash)
	return hash == "" || hash == w.hashes.Own[0]
}
