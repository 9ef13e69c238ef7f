package network

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// findProfiles lists the files that one Fast DDS release or another would load.
func findProfiles(getenv func(string) string) (paths []string, err error) {
	var names []string
	for _, variable := range ProfileVariables {
		if name := getenv(variable); name != "" {
			names = append(names, name)
			break
		}
	}
	for _, name := range []string{"DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"} {
		if _, err := os.Stat(name); err == nil && !strings.HasPrefix(getenv("SKIP_DEFAULT_XML_FILE"), "1") {
			names = append(names, name)
			break
		}
	}
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return slices.Compact(paths), nil
}

// Participant is what Fast DDS profiles say of the default participant.
type Participant struct {
	File       string // which of them describes it; empty if none does
	Builtin    bool   // it keeps the built-in transports: UDP on every interface, and shared memory
	Transports []Transport
	Secured    bool
}

// Transport is a transport that a profile adds.
type Transport struct {
	Type       string   // such as UDPv4, TCPv4 or SHM
	Interfaces []string // empty for all
}

// Loopback reports whether the transport stays on this host.
func (t Transport) Loopback() bool {
	outward := func(name string) bool { return name != "lo" && name != "::1" && !strings.HasPrefix(name, "127.") }
	return t.Type == "SHM" || len(t.Interfaces) > 0 && !slices.ContainsFunc(t.Interfaces, outward)
}

// Participant reads the Profiles. One that cannot be read is an error: Fast DDS would go on without it.
func (s Settings) Participant() (Participant, error) {
	p, described := Participant{Builtin: true}, map[string]Transport{}
	for _, path := range s.Profiles {
		doc := etree.NewDocument()
		doc.ReadSettings.Permissive = true
		if err := doc.ReadFromFile(path); err != nil || doc.Root() == nil {
			return p, fmt.Errorf("cannot read the Fast DDS profile %q: %w", path, cmp.Or(err, errors.New("it holds no XML")))
		}
		for _, e := range doc.FindElements("//transport_descriptor") {
			described[textAt(e, "transport_id")] = readTransport(e)
		}
		for _, e := range doc.FindElements("//participant[@is_default_profile='true']/rtps") {
			p = readParticipant(e, described)
			p.File = path
		}
	}
	return p, nil
}

func readTransport(e *etree.Element) Transport {
	t := Transport{Type: textAt(e, "type")}
	for _, listed := range e.FindElements("interfaceWhiteList/*") {
		t.Interfaces = append(t.Interfaces, strings.TrimSpace(listed.Text()))
	}
	for _, listed := range e.FindElements("interfaces/allowlist/interface") {
		t.Interfaces = append(t.Interfaces, listed.SelectAttrValue("name", ""))
	}
	return t
}

func readParticipant(rtps *etree.Element, described map[string]Transport) Participant {
	p := Participant{Builtin: !slices.Contains([]string{"false", "False", "FALSE", "0"}, textAt(rtps, "useBuiltinTransports"))}
	if preset := textAt(rtps, "builtinTransports"); p.Builtin && !HasUDPv4(preset) {
		p.Builtin, p.Transports = false, []Transport{{Type: preset}}
	}
	for _, id := range rtps.FindElements("userTransports/transport_id") {
		p.Transports = append(p.Transports, described[strings.TrimSpace(id.Text())])
	}
	for _, name := range rtps.FindElements("propertiesPolicy//name") {
		p.Secured = p.Secured || strings.HasPrefix(strings.TrimSpace(name.Text()), "dds.sec.")
	}
	return p
}

// HasUDPv4 reports whether a set of built-in transports, as FASTDDS_BUILTIN_TRANSPORTS names it, carries data on UDP over IPv4.
func HasUDPv4(preset string) bool {
	name, _, _ := strings.Cut(preset, "?")
	return name == "" || name == "DEFAULT" || name == "UDPv4"
}

func textAt(e *etree.Element, path string) string {
	if found := e.FindElement(path); found != nil {
		return strings.TrimSpace(found.Text())
	}
	return ""
}
