//go:build cgo

package e2e

import (
	"bytes"
	bin "encoding/binary"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// sniffer keeps the UDP packets that the far side puts on the link.
type sniffer struct {
	mu      sync.Mutex
	packets [][]byte // from the IPv4 header on
}

func (l *link) sniff() *sniffer {
	wire, err := net.InterfaceByName("wire")
	require.NoError(l.t, err)
	ipv4 := bin.NativeEndian.Uint16(bin.BigEndian.AppendUint16(nil, unix.ETH_P_IP))
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	require.NoError(l.t, err)
	socket := os.NewFile(uintptr(fd), "wire")
	l.t.Cleanup(func() { _ = socket.Close() })
	require.NoError(l.t, unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: ipv4, Ifindex: wire.Index}))
	s := &sniffer{}
	go func() {
		for packet := make([]byte, 1<<16); ; {
			n, err := socket.Read(packet)
			if err != nil {
				return
			}
			if packet[9] == unix.IPPROTO_UDP {
				s.mu.Lock()
				s.packets = append(s.packets, slices.Clone(packet[:n]))
				s.mu.Unlock()
			}
		}
	}()
	return s
}

func (s *sniffer) count(matches func(packet []byte) bool) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, packet := range s.packets {
		if matches(packet) {
			n++
		}
	}
	return n
}

func (s *sniffer) all() int { return s.count(func([]byte) bool { return true }) }

func (s *sniffer) multicast() int {
	return s.count(func(packet []byte) bool { return netip.AddrFrom4([4]byte(packet[16:])).IsMulticast() })
}

func (s *sniffer) containing(text string) int {
	return s.count(func(packet []byte) bool { return bytes.Contains(packet, []byte(text)) })
}
