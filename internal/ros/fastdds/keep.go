package fastdds

// #include <stdint.h>
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"bt_executor/internal/ros"
)

// btKeep copies a payload, on a thread of Fast DDS. Whoever takes the event deletes the handle.
//
//export btKeep
func btKeep(payload unsafe.Pointer, size C.uint32_t) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(ros.CopyPayload(unsafe.Slice((*byte)(payload), size))))
}
