package guardian

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"bt_executor/internal/loop"
)

// Pulse is memory in which an executor and its guardian show each other that their loops turn.
// Unlike a message, a heartbeat there wakes nobody.
type Pulse struct {
	epoch time.Time // the same instant to both
	*signs
}

type signs struct {
	beat  atomic.Int64  // the time of the executor's last heartbeat
	looks atomic.Uint64 // how often the guardian has looked at that
}

// NewPulse returns one for both sides to share, when they are in one process. It takes any time on their clock.
func NewPulse(epoch time.Time) Pulse { return Pulse{epoch: epoch, signs: &signs{}} }

// mapPulse returns the Pulse in a file that both processes have open.
func mapPulse(file *os.File) (Pulse, error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(signs{})), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return Pulse{}, os.NewSyscallError("mmap", err)
	}
	return Pulse{epoch: loop.Boot, signs: (*signs)(unsafe.Pointer(&memory[0]))}, nil
}

// sharePulse makes the file for mapPulse.
func sharePulse() (*os.File, Pulse, error) {
	file, err := memoryFile()
	if err != nil {
		return nil, Pulse{}, err
	}
	var pulse Pulse
	if err = file.Truncate(int64(unsafe.Sizeof(signs{}))); err == nil {
		pulse, err = mapPulse(file)
	}
	if err != nil {
		file.Close()
		return nil, Pulse{}, err
	}
	return file, pulse, nil
}

func (p Pulse) beatAt(now time.Time) { p.beat.Store(int64(now.Sub(p.epoch))) }

// look returns the time of the last heartbeat.
func (p Pulse) look() time.Time {
	p.looks.Add(1)
	return p.epoch.Add(time.Duration(p.beat.Load()))
}
