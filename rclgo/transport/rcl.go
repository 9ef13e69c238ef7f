package transport

/*
#cgo LDFLAGS: -lrcl -lrmw -lrmw_implementation -lrcutils -ldl
#include "shim.h"
*/
import "C"

import (
	"errors"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"bt_executor/internal/ros"
)

// handle reads the C pointer in a private field of one of rclgo's objects. The
// names are those of the commit in go.mod.
func handle[T any](object any, field string) *T {
	return (*T)(reflect.ValueOf(object).Elem().FieldByName(field).UnsafePointer())
}

// try runs a call into rcl or rmw. They keep an error's text per thread, and
// complain on stderr if it is not cleared before the next.
func try(call func() C.int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if call() == C.RCL_RET_OK {
		return nil
	}
	text := C.rcutils_get_error_string()
	C.rcutils_reset_error()
	return errors.New(C.GoString(&text.str[0]))
}

// tryRclgo is try for a call through rclgo, whose errors end in a stack dump.
func tryRclgo[T any](call func() (T, error)) (T, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	result, err := call()
	if err != nil {
		C.rcutils_reset_error()
		text, _, _ := strings.Cut(err.Error(), "\ngoroutine ")
		err = errors.New(strings.Join(strings.Fields(text), " "))
	}
	return result, err
}

// doRclgo is tryRclgo for a call with no result.
func doRclgo(call func() error) error {
	_, err := tryRclgo(func() (struct{}, error) { return struct{}{}, call() })
	return err
}

// withCString lends s to C.
func withCString[T any](s string, use func(*C.char) T) T {
	c := C.CString(s)
	defer C.free(unsafe.Pointer(c))
	return use(c)
}

func cBytes(data []byte) (*C.uint8_t, C.size_t) {
	return (*C.uint8_t)(unsafe.SliceData(data)), C.size_t(len(data))
}

// fillBytes gives fill an empty serialized message, and returns a copy of what it put there.
func fillBytes(fill func(*C.rmw_serialized_message_t) C.int) ([]byte, error) {
	buffer := C.bt_borrow(nil, 0)
	err := try(func() C.int { return fill(&buffer) })
	defer C.free(unsafe.Pointer(buffer.buffer))
	return ros.CopyPayload(unsafe.Slice((*byte)(buffer.buffer), buffer.buffer_length)), err
}

// takeBytes takes a subscription's next message, if it has one.
func takeBytes(subscription *C.rmw_subscription_t) (data []byte, info C.rmw_message_info_t, ok bool) {
	var taken C.bool
	data, err := fillBytes(func(buffer *C.rmw_serialized_message_t) C.int {
		return C.rmw_take_serialized_message_with_info(subscription, buffer, &taken, &info, nil)
	})
	return data, info, err == nil && bool(taken)
}

// allAcked reports, without waiting, whether every reliable reader has all that was published.
func allAcked(publisher *C.rmw_publisher_t) bool {
	return try(func() C.int { return C.rmw_publisher_wait_for_all_acked(publisher, C.rmw_time_t{}) }) == nil
}
