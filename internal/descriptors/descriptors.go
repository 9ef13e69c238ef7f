// Package descriptors keeps this process's open files from its children. It imports nothing of the project.
package descriptors

import (
	"os"
	"strconv"
	"syscall"
)

// Keep keeps the next child from inheriting the sockets that DDS libraries open, and so their ports.
func Keep() {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc there is no telling which there are
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
