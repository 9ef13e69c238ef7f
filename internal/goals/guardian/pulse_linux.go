package guardian

import (
	"os"

	"golang.org/x/sys/unix"
)

// memoryFile returns a file that is on no disk.
func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("bt_executor pulse", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "pulse"), nil
}
