package ros

import (
	"bytes"
	"math/bits"
	"sync"
)

// A point cloud is more than the rest of the heap, so as garbage each would cost a collection, and those delay reactions.

// bigPayload is the size from which decoding could keep the loop for more than a tenth of a millisecond or so.
const bigPayload = 8 << 10

// spares holds recycled payloads, by the number of bits in their length.
var spares [bits.UintSize]sync.Pool

// Big reports whether a payload is one to decode away from the loop.
func Big(payload []byte) bool { return len(payload) > bigPayload }

// CopyPayload is how a transport takes bytes from its middleware. Any goroutine may call it.
func CopyPayload(payload []byte) []byte {
	if !Big(payload) {
		return bytes.Clone(payload)
	}
	if spare, _ := spares[bits.Len(uint(len(payload)))].Get().(*[]byte); spare != nil && cap(*spare) >= len(payload) {
		return append((*spare)[:0], payload...)
	}
	return bytes.Clone(payload)
}

// Recycle lets a later message overwrite a received payload. Nothing may refer to it any more.
func Recycle(payload []byte) {
	if Big(payload) {
		spare := payload
		spares[bits.Len(uint(len(payload)))].Put(&spare)
	}
}
