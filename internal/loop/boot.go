package loop

import (
	"time"

	"golang.org/x/sys/unix"
)

// Boot is when the kernel's CLOCK_MONOTONIC read zero. A time since then means the same to C, and to another process.
var Boot = func() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // which every kernel has
	return time.Now().Add(-time.Duration(now.Nano()))
}()
