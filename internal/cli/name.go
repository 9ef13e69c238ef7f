package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"bt_executor/internal/executor"
	"bt_executor/internal/ros"
)

// nameWait is how long a namesake that is on its way out may take.
const nameWait = time.Second

// reserveName refuses a namesake on this machine before it can send anything; the executor finds those on others.
// The kernel frees an abstract socket's name with its process, however that ends.
func reserveName(id ros.Identity) (release func(), err error) {
	address := fmt.Sprintf("@bt_executor/%d/%x", id.Domain, sha256.Sum256([]byte(id.FullName())))
	for deadline := time.Now().Add(nameWait); time.Now().Before(deadline); time.Sleep(nameWait / 50) {
		socket, err := net.ListenPacket("unixgram", address)
		if err == nil {
			return func() { _ = socket.Close() }, nil
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			return func() {}, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", id.FullName(), executor.ErrNamesake)
}
