package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// lookupLimit is how long the start may wait for one name.
const lookupLimit = 10 * time.Second

// peerAddresses resolves the static peers, each to its first IPv4 address.
func (s Settings) peerAddresses() (addresses []netip.Addr, err error) {
	for _, host := range s.Peers {
		address, err := resolve(host)
		if err != nil {
			return nil, fmt.Errorf("ROS_STATIC_PEERS, which lists hosts with ; between them: %w", err)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func resolve(host string) (netip.Addr, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupLimit)
	defer cancel()
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", host)
	if err != nil {
		return netip.Addr{}, fmt.Errorf("%q has no IPv4 address: %w", host, err)
	}
	return found[0].Unmap(), nil
}

// Server is a Fast DDS discovery server.
type Server struct {
	ID      uint8 // its place in the list
	Address netip.AddrPort
}

var serverEntry = regexp.MustCompile(`^(?:UDPv4:\[([\w.-]+)\]|([\w.-]+))(?::(\d+))?$`)

// Servers reads ROS_DISCOVERY_SERVER, in which each server must be on UDP over IPv4.
func (s Settings) Servers() (servers []Server, err error) {
	const defaultPort, maxID = 11811, 255
	for id, entry := range strings.Split(s.Vendor[DiscoveryServer], ";") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		parts := serverEntry.FindStringSubmatch(entry)
		if parts == nil || id > maxID {
			return nil, fmt.Errorf("%s has %.80q, which is not HOST or HOST:PORT on UDP over IPv4", DiscoveryServer, entry)
		}
		port := uint64(defaultPort)
		if parts[3] != "" {
			if port, err = strconv.ParseUint(parts[3], 10, 16); err != nil || port == 0 {
				return nil, fmt.Errorf("%s has %.80q, whose port is not from 1 to 65535", DiscoveryServer, entry)
			}
		}
		address, err := resolve(parts[1] + parts[2])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", DiscoveryServer, err)
		}
		servers = append(servers, Server{uint8(id), netip.AddrPortFrom(address, uint16(port))})
	}
	return servers, nil
}
