package rosmsg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"
	"unicode/utf16"
)

const headerSize = 4

// ErrTruncated means that the bytes ended before the message did.
var ErrTruncated = errors.New("the message is truncated")

// Reader reads CDR values in order, skipping padding. The first error sticks:
// later reads return zero, so a caller may check Err once, at the end. Only
// String, WString and a Float32s that must grow its slice allocate.
type Reader struct {
	body      []byte // after the header, from where alignment is counted
	pos       int
	bigEndian bool
	swapped   [8]byte
	err       error
}

// NewReader starts at the first field of a payload that has its 4-byte header.
func NewReader(payload []byte) *Reader {
	r := new(Reader)
	r.start(payload)
	return r
}

func (r *Reader) start(payload []byte) {
	switch {
	case len(payload) < headerSize:
		r.fail(ErrTruncated)
	case payload[0] != 0 || payload[1] > 1:
		r.fail(fmt.Errorf("encapsulation %02x %02x is not plain CDR", payload[0], payload[1]))
	default:
		r.body, r.bigEndian = payload[headerSize:], payload[1] == 0
	}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.body, r.pos = nil, 0
}

// take returns n bytes from the next multiple of align, or nil.
func (r *Reader) take(align, n int) []byte {
	start := (r.pos + align - 1) &^ (align - 1)
	if n < 0 || n > len(r.body)-start {
		r.fail(ErrTruncated)
		return nil
	}
	r.pos = start + n
	return r.body[start:r.pos:r.pos]
}

// Raw returns the next n bytes, which share the payload's memory, or nil after an error.
func (r *Reader) Raw(n int) []byte { return r.take(1, n) }

// word returns the bytes of a number of this size, the least significant first. They are zeros after an error.
func (r *Reader) word(size int) []byte {
	b := r.take(size, size)
	if b == nil || r.bigEndian {
		r.swapped = [8]byte{}
		slices.Reverse(r.swapped[:copy(r.swapped[:], b)])
		return r.swapped[:]
	}
	return b
}

// Uint8 reads a uint8, byte or char.
func (r *Reader) Uint8() uint8 { return r.word(1)[0] }

// Uint16 reads a uint16.
func (r *Reader) Uint16() uint16 { return binary.LittleEndian.Uint16(r.word(2)) }

// Uint32 reads a uint32.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.word(4)) }

// Uint64 reads a uint64.
func (r *Reader) Uint64() uint64 { return binary.LittleEndian.Uint64(r.word(8)) }

// Bool reads a bool.
func (r *Reader) Bool() bool { return r.Uint8() != 0 }

// Int8 reads an int8.
func (r *Reader) Int8() int8 { return int8(r.Uint8()) }

// Int16 reads an int16.
func (r *Reader) Int16() int16 { return int16(r.Uint16()) }

// Int32 reads an int32.
func (r *Reader) Int32() int32 { return int32(r.Uint32()) }

// Int64 reads an int64.
func (r *Reader) Int64() int64 { return int64(r.Uint64()) }

// Float32 reads a float32.
func (r *Reader) Float32() float32 { return math.Float32frombits(r.Uint32()) }

// Float64 reads a float64.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.Uint64()) }

// Count reads a sequence's length. It fails if the bytes that are left cannot
// hold that many elements of minElementSize, so the result is safe to allocate.
func (r *Reader) Count(minElementSize int) int {
	n := r.Uint32()
	if !r.holds(uint64(n), minElementSize) {
		return 0
	}
	return int(n)
}

func (r *Reader) holds(n uint64, minElementSize int) bool {
	if n*uint64(max(minElementSize, 1)) > uint64(len(r.body)-r.pos) {
		r.fail(ErrTruncated)
	}
	return r.err == nil
}

// RawString reads a string without copying it: the result shares the payload's memory.
func (r *Reader) RawString() []byte {
	b := r.Raw(r.Count(1))
	if len(b) == 0 {
		return nil
	}
	if b[len(b)-1] != 0 {
		r.fail(errors.New("a string does not end with NUL"))
		return nil
	}
	return b[:len(b)-1]
}

// String reads a string.
func (r *Reader) String() string { return string(r.RawString()) }

// Time reads a builtin_interfaces/Time, as the time since its epoch.
func (r *Reader) Time() time.Duration {
	return time.Duration(r.Int32())*time.Second + time.Duration(r.Uint32())
}

// Frame reads a frame's name as RawString does, less a leading slash, which TF ignores.
func (r *Reader) Frame() []byte { return bytes.TrimPrefix(r.RawString(), []byte("/")) }

// Header reads a std_msgs/Header.
func (r *Reader) Header() (stamp time.Duration, frame []byte) { return r.Time(), r.Frame() }

// WString reads a wstring, which has four bytes for each UTF-16 unit.
func (r *Reader) WString() string {
	units := make([]uint16, r.Count(4))
	for i := range units {
		units[i] = uint16(r.Uint32())
	}
	return string(utf16.Decode(units))
}

// Float32s reads a float32 sequence, with its count, and appends it to dst.
func (r *Reader) Float32s(dst []float32) []float32 {
	n, old := r.Count(4), len(dst)
	dst = slices.Grow(dst, n)[:old+n]
	r.fillFloat32s(dst[old:])
	return dst
}

func (r *Reader) fillFloat32s(dst []float32) {
	b := r.take(4, 4*len(dst))
	for i := 0; i < len(dst) && len(b) >= 4; i, b = i+1, b[4:] {
		u := binary.LittleEndian.Uint32(b)
		if r.bigEndian {
			u = bits.ReverseBytes32(u)
		}
		dst[i] = math.Float32frombits(u)
	}
}

func (r *Reader) fillBytes(dst []byte) { copy(dst, r.Raw(len(dst))) }
