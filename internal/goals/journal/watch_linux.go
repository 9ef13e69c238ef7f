package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

// watchRemoval calls removed, on another goroutine, when a file may have been deleted or moved.
// Where the kernel will not watch it, or a folder above it is moved, that is left to the next look.
func watchRemoval(path string, removed func()) (stop func()) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return func() {}
	}
	events := os.NewFile(uintptr(fd), "journal events")
	// While a file is open, its deletion shows only as a change in its count of links.
	_, _ = unix.InotifyAddWatch(fd, path, unix.IN_ATTRIB|unix.IN_MOVE_SELF)
	go func() {
		var event [unix.SizeofInotifyEvent]byte
		for _, err := events.Read(event[:]); err == nil; _, err = events.Read(event[:]) {
			removed()
		}
	}()
	return func() { go events.Close() } // which takes the kernel some milliseconds
}
