package transport

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"bt_executor/internal/ros"
)

// maxWriters bounds the handles whose writers are remembered.
const maxWriters = 1024

// writer is a message's publisher.
type writer struct {
	id   ros.GID // as the graph lists it
	hash string  // of its type, if the middleware tells
}

// publisherOf names a message's publisher. Cyclone's RMW gives a handle in place
// of the GID, which only Cyclone itself can look up, and only while the writer is there.
func (t *transport) publisherOf(subscription *C.rmw_subscription_t, info *C.rmw_message_info_t) writer {
	given := *(*ros.GID)(unsafe.Pointer(&info.publisher_gid.data))
	w := writer{id: given}
	if !t.rmw.Cyclone() {
		return w
	}
	if known, ok := t.writers[given]; ok {
		return known
	}
	if userData := C.bt_cyclone_writer(cycloneCalls(), subscription, C.uint64_t(binary.NativeEndian.Uint64(given[:])), (*C.uint8_t)(&w.id[0])); userData != nil {
		w.hash = ros.HashIn(C.GoString(userData))
		C.free(unsafe.Pointer(userData))
	}
	if len(t.writers) == maxWriters {
		clear(t.writers)
	}
	t.writers[given] = w
	return w
}

var cycloneCalls = sync.OnceValue(func() C.bt_cyclone {
	find := func(name string) unsafe.Pointer { return rmwSymbol("rmw_cyclonedds_cpp", name) }
	return C.bt_cyclone{
		describe: find("dds_get_matched_publication_data"), user_data: find("dds_qget_userdata"), release: find("dds_builtintopic_free_endpoint"),
	}
})
