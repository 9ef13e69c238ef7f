package network

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RMW is the middleware under rcl.
type RMW struct {
	Name     string
	HasRange bool // its rcl knows the discovery range and static peers, as from Iron on
	FastDDS3 bool
}

// FastDDS reports whether it is one of Fast DDS's.
func (m RMW) FastDDS() bool { return strings.HasPrefix(m.Name, "rmw_fastrtps") }

// Cyclone reports whether it is Cyclone DDS's.
func (m RMW) Cyclone() bool { return m.Name == "rmw_cyclonedds_cpp" }

// cycloneConfig shortens the second for which destroying a writer waits for a
// dead reader. Endpoints have settled by then. The user's own settings follow it, and win.
const cycloneConfig = "<CycloneDDS><Domain><Internal><WriterLingerDuration>10 ms</WriterLingerDuration></Internal></Domain></CycloneDDS>,"

const (
	localhostOnlyVariable = "ROS_LOCALHOST_ONLY"
	rangeVariable         = "ROS_AUTOMATIC_DISCOVERY_RANGE"
	peersVariable         = "ROS_STATIC_PEERS"
)

// Environment returns the variables under which rcl keeps to the settings, with "" for those that must be
// unset. If Fast DDS is to have a profile of ours, it calls save, which returns the name of a real file:
// Fast DDS resolves that name, and goes on with its defaults if it cannot.
func (s Settings) Environment(m RMW, localhostOnly bool, save func(profile string) (string, error)) (env map[string]string, caveats []string, err error) {
	env = map[string]string{localhostOnlyVariable: "", rangeVariable: "", peersVariable: "", "SKIP_DEFAULT_XML_FILE": "1"}
	for _, name := range VendorVariables {
		env[name] = s.Vendor[name]
	}
	if m.Cyclone() {
		env[CycloneURI] = cycloneConfig + env[CycloneURI]
	}
	if err := s.refuseOn(m, localhostOnly); err != nil {
		return nil, nil, err
	}
	if m.FastDDS() {
		settled, caveat, err := s.setProfile(env, m, localhostOnly, save)
		if settled || err != nil {
			return env, nil, err
		}
		caveats = append(caveats, caveat...)
	}
	if m.Cyclone() && !m.HasRange && (!localhostOnly || s.Range == Off) {
		reach, err := s.Reach(false)
		env[CycloneURI] += reach.cycloneConfig()
		return env, nil, err
	}
	caveat, err := s.setRange(env, m, localhostOnly)
	return env, append(caveats, caveat...), err
}

func (s Settings) refuseOn(m RMW, localhostOnly bool) error {
	for _, name := range []string{DiscoveryServer, EasyMode} {
		if s.Vendor[name] != "" && !m.FastDDS() {
			return fmt.Errorf("%s is for Fast DDS, and %s would look everywhere in spite of it: unset it, or RMW_IMPLEMENTATION", name, m.Name)
		}
	}
	if m.Cyclone() {
		_, err := s.cycloneText() // for a file that is missing, of which rcl says only "error not set"
		return err
	}
	if !m.FastDDS() {
		return nil
	}
	if path := s.Vendor[EnvironmentFile]; path != "" {
		if _, err := os.ReadFile(path); err != nil { // Fast DDS would go on without its discovery servers
			return fmt.Errorf("%s: %w", EnvironmentFile, err)
		}
	}
	if s.Vendor[EasyMode] != "" && (!m.FastDDS3 || localhostOnly) {
		return fmt.Errorf("%s needs Fast DDS 3, and more than loopback: unset it", EasyMode)
	}
	if _, err := s.Servers(); localhostOnly && err != nil {
		return fmt.Errorf("%w, so it would lead off loopback in spite of %s", err, localhostOnlyVariable)
	}
	p, err := s.Participant()
	// Humble's RMW adds a transport on loopback to the profile's own, and takes none away.
	if narrow := localhostOnly || s.Range == Localhost; err == nil && narrow && !m.HasRange && p.leadsOut() {
		return fmt.Errorf("the node is to stay on this host, but a transport in the Fast DDS profile %q leads off it: "+
			"give that one an interfaceWhiteList of 127.0.0.1, or do without the profile", p.File)
	}
	return err
}

// setProfile names the user's profile or, if the user has configured no transport, ours.
// It reports whether that settles the range and the peers. Ours does, since for those the RMW would add shared memory.
func (s Settings) setProfile(env map[string]string, m RMW, localhostOnly bool, save func(string) (string, error)) (settled bool, caveats []string, err error) {
	// A plain client is told only of endpoints that match its own, and so could watch no others.
	env["ROS_SUPER_CLIENT"] = "true"
	if s.Range == Off {
		env[DiscoveryServer], env[EasyMode], env[EnvironmentFile] = "", "", ""
	}
	var path string
	switch {
	case len(s.Profiles) > 0:
		if path = s.Profiles[0]; len(s.Profiles) > 1 {
			if second := s.Profiles[1]; (filepath.Base(second) == folderProfile3) != m.FastDDS3 {
				return false, nil, fmt.Errorf("this release of Fast DDS would not load %q beside %q: keep one", second, path)
			}
			env["SKIP_DEFAULT_XML_FILE"] = ""
		}
		// For the range LOCALHOST, the RMW would add a transport on every interface.
		if p, _ := s.Participant(); p.Loopback() && m.HasRange && s.Range != Off {
			settled, env[rangeVariable] = true, string(SystemDefault)
		}
	case cmp.Or(s.Vendor[BuiltinTransports], s.Vendor[EasyMode]) == "":
		reach, err := s.Reach(localhostOnly)
		if err != nil {
			return false, nil, err
		}
		if env[DiscoveryServer] != "" {
			reach.Peers = nil
		}
		if path, err = save(reach.profile(m.FastDDS3)); err != nil {
			caveats = []string{fmt.Sprintf("cannot write a Fast DDS profile, so shared memory is on, and nodes of other users or containers on this host may not be heard: %v", err)}
		} else {
			settled, env[rangeVariable] = true, string(SystemDefault)
		}
	}
	for _, name := range ProfileVariables {
		env[name] = ""
	}
	if m.FastDDS3 {
		env[ProfileVariables[0]] = path
	} else {
		env[ProfileVariables[1]] = path
	}
	return settled, caveats, nil
}

// setRange leaves the range and the peers to rcl. Humble's knows only ROS_LOCALHOST_ONLY, and Kilted's only the others.
func (s Settings) setRange(env map[string]string, m RMW, localhostOnly bool) (caveats []string, err error) {
	if localhostOnly && s.Range != Off {
		s.Range, s.Peers = Localhost, nil
	}
	switch {
	case m.HasRange:
		env[rangeVariable], env[peersVariable] = string(s.Range), strings.Join(s.Peers, ";")
	case s.Range == Off:
		return nil, errors.New(rangeVariable + " is OFF, which this release's rcl cannot do with this configuration: unset it")
	case s.Range == Localhost:
		env[localhostOnlyVariable] = "1"
	}
	if !m.HasRange && len(s.Peers) > 0 {
		caveats = []string{"this release's rcl has no " + peersVariable + ", so those hosts will not be looked for: list them in the middleware's own configuration"}
	}
	return caveats, nil
}
