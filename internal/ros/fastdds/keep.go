package fastdds

// #include <stdint.h>
import "C"

import (
	"bytes"
	"runtime/cgo"
	"unsafe"
)

// btKeep copies a payload, on a thread of Fast DDS. Whoever takes the event deletes the handle.
//
//export btKeep
func btKeep(payload unsafe.Pointer, size C.uint32_t) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(bytes.Clone(unsafe.Slice((*byte)(payload), size))))
}
