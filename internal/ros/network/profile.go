package network

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// The profiles that Fast DDS takes from the working folder.
const folderProfile3, folderProfile2 = "DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"

// findProfiles lists the files that one Fast DDS release or another would load: first the one that a variable
// names, then the one in the working folder. Where releases would load different ones, it says so.
func findProfiles(getenv func(string) string) (paths []string, ambiguity string, err error) {
	named := []string{getenv(ProfileVariables[0]), getenv(ProfileVariables[1])}
	inFolder := slices.DeleteFunc([]string{folderProfile3, folderProfile2}, func(name string) bool {
		_, err := os.Stat(name)
		return err != nil || strings.HasPrefix(getenv("SKIP_DEFAULT_XML_FILE"), "1")
	})
	for _, names := range [][]string{named, inFolder} {
		var found []string
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
			path, err := filepath.Abs(name)
			if err != nil {
				return nil, "", err
			}
			found = append(found, path)
		}
		if found = slices.Compact(found); len(found) > 1 {
			ambiguity = fmt.Sprintf("there are two Fast DDS profiles, %q for Fast DDS 3 and %q for Fast DDS 2: keep one, which serves both", found[0], found[1])
		}
		paths = append(paths, found...)
	}
	return slices.Compact(paths), ambiguity, nil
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

// xmlComment is cut out before parsing, since the middlewares take comments that XML forbids, such as a rule of dashes.
var xmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// Loopback reports whether every one of its transports stays on this host.
func (p Participant) Loopback() bool { return !p.Builtin && !p.leadsOut() }

func (p Participant) leadsOut() bool {
	return slices.ContainsFunc(p.Transports, func(t Transport) bool { return !t.Loopback() })
}

// Participant reads the Profiles. One that cannot be read is an error: Fast DDS would go on without it.
func (s Settings) Participant() (Participant, error) {
	p, described := Participant{Builtin: true}, map[string]Transport{}
	if s.Ambiguity != "" {
		return p, errors.New(s.Ambiguity)
	}
	for _, path := range s.Profiles {
		doc := etree.NewDocument()
		doc.ReadSettings.Permissive = true
		text, err := os.ReadFile(path)
		if err == nil {
			err = doc.ReadFromBytes(xmlComment.ReplaceAll(text, nil))
		}
		if err != nil || doc.Root() == nil {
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
