//go:build cgo

package fastdds

import (
	"fmt"
	"slices"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
)

// reach is who can reach the participant, in Fast DDS's terms.
type reach struct {
	network.Reach
	servers  []network.Server
	profiles []string
	caveats  []string
}

const otherBuild = "use the rclgo build, which colcon build makes"

// reachOf obeys a node's network settings, or says which it cannot.
func reachOf(id ros.Identity) (r reach, err error) {
	s := id.Network
	r.profiles = s.Profiles
	if r.Reach, err = s.Reach(id.Localhost); err != nil {
		return r, err
	}
	if err := refuseOtherMiddleware(s, r.Loopback); err != nil {
		return r, err
	}
	if r.caveats, err = checkProfiles(s); err != nil || r.Alone {
		return r, err
	}
	if r.servers, err = s.Servers(); err != nil {
		return r, fmt.Errorf("%w; this build reaches no other kind of server: correct it, or %s", err, otherBuild)
	}
	for _, server := range r.servers {
		if r.Loopback && !server.Address.Addr().IsLoopback() {
			r.caveats = append(r.caveats, fmt.Sprintf("ROS_LOCALHOST_ONLY is 1, so the discovery server at %v finds us nobody unless it is on this host", server.Address))
		}
	}
	return r, nil
}

func refuseOtherMiddleware(s network.Settings, loopback bool) error {
	rmw := network.RMW{Name: s.RMW}
	switch {
	case s.Security.On:
		return fmt.Errorf("ROS_SECURITY_ENABLE is true, and this build has no security: %s", otherBuild)
	case s.RMW != "" && !rmw.Cyclone() && !rmw.FastDDS():
		return fmt.Errorf("RMW_IMPLEMENTATION is %q, and this build finds only nodes on Fast DDS and Cyclone DDS: %s", s.RMW, otherBuild)
	case !network.HasUDPv4(s.Vendor[network.BuiltinTransports]):
		return fmt.Errorf("%s is %q, and this build has only UDP over IPv4, so it would not find the nodes that follow it: %s",
			network.BuiltinTransports, s.Vendor[network.BuiltinTransports], otherBuild)
	}
	for _, name := range []string{network.EasyMode, network.EnvironmentFile} {
		if s.Vendor[name] != "" {
			return fmt.Errorf("%s is set, and this build cannot follow it, so it would not find the nodes that do: %s", name, otherBuild)
		}
	}
	if !rmw.Cyclone() {
		return nil
	}
	element, err := s.CycloneLimit(loopback)
	if element != "" {
		err = fmt.Errorf("%s may limit who can reach a node, with <%s>, and this build is on Fast DDS, which cannot follow it: %s; "+
			"or unset it for this node, and give the limit in ROS_LOCALHOST_ONLY or a Fast DDS profile", network.CycloneURI, element, otherBuild)
	}
	return err
}

func checkProfiles(s network.Settings) (caveats []string, err error) {
	p, err := s.Participant()
	if err != nil {
		return nil, err
	}
	if p.Secured {
		return nil, fmt.Errorf("the Fast DDS profile %q asks for security, which this build lacks: %s", p.File, otherBuild)
	}
	var types []string
	for _, t := range p.Transports {
		types = append(types, t.Type)
	}
	if !p.Builtin && !slices.Contains(types, "UDPv4") {
		return nil, fmt.Errorf("the Fast DDS profile %q allows only the transports %q, and this build has only UDPv4, so it would find nobody: %s", p.File, types, otherBuild)
	}
	for _, typ := range types {
		if typ != "UDPv4" && typ != "SHM" {
			caveats = append(caveats, fmt.Sprintf("the Fast DDS profile %q has the transport %q, which this build lacks, so nodes that only it reaches will not be found: %s", p.File, typ, otherBuild))
		}
	}
	return caveats, nil
}

// Limits implements ros.Limited.
func (t *transport) Limits() ros.Limits { return ros.Limits{Caveats: t.caveats} }
