package network

import "net/netip"

// Reach is how a DDS participant listens, and whom it greets.
type Reach struct {
	Loopback  bool // it uses no other interface
	Multicast bool
	Alone     bool         // it greets nobody, and ignores everybody
	Peers     []netip.Addr // hosts that it greets directly
}

// PortsPerHost is how many participants' ports are greeted on each of the Peers.
const PortsPerHost = 64

// Reach gives the discovery range and the static peers the meaning that they have from Iron on.
// As there, ROS_LOCALHOST_ONLY goes before both; but it still means loopback alone, as in Humble.
func (s Settings) Reach(localhostOnly bool) (r Reach, err error) {
	// Some nodes do not listen to multicast on loopback.
	thisHost := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	switch {
	case s.Range == Off:
		return Reach{Loopback: true, Alone: true}, nil
	case localhostOnly:
		return Reach{Loopback: true, Multicast: true, Peers: []netip.Addr{thisHost}}, nil
	}
	r.Peers, err = s.peerAddresses()
	if r.Multicast = s.Range != Localhost; !r.Multicast {
		r.Peers = append(r.Peers, thisHost)
	}
	return r, err
}
