package transport

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"bt_executor/internal/ros"
)

// maxWriters bounds the handles whose GIDs are remembered.
const maxWriters = 1024

// publisherOf returns the GID under which the graph lists a message's publisher. Cyclone's RMW
// gives a handle in its place, which only Cyclone itself can look up, and only while the writer is there.
func (t *transport) publisherOf(subscription *C.rmw_subscription_t, info *C.rmw_message_info_t) ros.GID {
	id := *(*ros.GID)(unsafe.Pointer(&info.publisher_gid.data))
	if t.middleware != cycloneDDS {
		return id
	}
	handle := binary.NativeEndian.Uint64(id[:])
	if known, ok := t.writers[handle]; ok {
		return known
	}
	if describe, release := cycloneCalls(); describe != nil && release != nil {
		C.bt_cyclone_writer(describe, release, subscription, C.uint64_t(handle), (*C.uint8_t)(&id[0]))
	}
	if len(t.writers) == maxWriters {
		clear(t.writers)
	}
	t.writers[handle] = id
	return id
}

var cycloneCalls = sync.OnceValues(func() (describe, release unsafe.Pointer) {
	library := withCString("librmw_cyclonedds_cpp.so", func(c *C.char) unsafe.Pointer { return C.dlopen(c, C.RTLD_NOW|C.RTLD_NOLOAD) })
	find := func(name string) unsafe.Pointer {
		return withCString(name, func(c *C.char) unsafe.Pointer { return C.dlsym(library, c) })
	}
	return find("dds_get_matched_publication_data"), find("dds_builtintopic_free_endpoint")
})
