package network

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// cycloneText joins the XML of CYCLONEDDS_URI, which lists files and XML with commas between them.
func (s Settings) cycloneText() (string, error) {
	var config strings.Builder
	inValue := false // whose own commas these are
	for entry := range strings.SplitSeq(s.Vendor[CycloneURI], ",") {
		if entry = strings.TrimSpace(entry); inValue || entry == "" || strings.HasPrefix(entry, "<") {
			inValue = entry != "" && !strings.HasSuffix(entry, ">")
			config.WriteString(entry + " ")
			continue
		}
		text, err := os.ReadFile(strings.TrimPrefix(entry, "file://"))
		if err != nil {
			return "", fmt.Errorf("%s: %w", CycloneURI, err)
		}
		config.Write(text)
	}
	return xmlComment.ReplaceAllString(config.String(), ""), nil
}

// These match the start of an element: its name, its attributes and its text. Cyclone takes them in any case.
var (
	cycloneElement = regexp.MustCompile(`<(\w+)[^>]*>[^<]*`)
	cycloneTuning  = regexp.MustCompile(`(?is)<(Internal|Tracing|Sizing|Threads|Compatibility|SharedMemory)>.*?</(Internal|Tracing|Sizing|Threads|Compatibility|SharedMemory)>`)
	// What limits nothing.
	cycloneOpen = regexp.MustCompile(`(?i)^<(` +
		`(CycloneDDS|Domain|General|Discovery|Interfaces|Peers?|(MaxAuto)?ParticipantIndex|Max\w*MessageSize|FragmentSize|` +
		`EnableMulticastLoopback|SPDPInterval|LeaseDuration|EntityAutoNaming)\b.*|` +
		`NetworkInterface(\s+(autodetermine=.true.|priority=\S+|multicast=.(default|true).))*\s*/?>|` +
		`NetworkInterfaceAddress> ?auto|AllowMulticast> ?(default|true|spdp|asm|ssm)[\w ]*|DontRoute> ?false|Transport> ?(default|udp)|Tag/?>)$`)
	// What limits only the hosts.
	cycloneHosts = regexp.MustCompile(`(?i)^<(NetworkInterface\w*|AllowMulticast|DontRoute|MulticastTimeToLive)\b`)
)

// CycloneLimit names an element of CYCLONEDDS_URI that may narrow who can reach a node, or is "".
// That is any but those known not to. A node that stays on loopback is within every limit on hosts.
func (s Settings) CycloneLimit(loopback bool) (element string, err error) {
	text, err := s.cycloneText()
	for _, found := range cycloneElement.FindAllStringSubmatch(cycloneTuning.ReplaceAllString(text, ""), -1) {
		start := strings.Join(strings.Fields(found[0]), " ")
		if !cycloneOpen.MatchString(start) && (!loopback || !cycloneHosts.MatchString(start)) {
			return found[1], nil
		}
	}
	return "", err
}

// cycloneConfig is the end of a CYCLONEDDS_URI that keeps a node within reach, where rcl cannot.
func (r Reach) cycloneConfig() string {
	var general, discovery string
	if !r.Multicast {
		general = "<AllowMulticast>false</AllowMulticast>"
	}
	if r.Alone { // it takes only nodes with the same tag
		discovery = "<ParticipantIndex>none</ParticipantIndex><Tag>" + rand.Text() + "</Tag>"
	}
	if len(r.Peers) > 0 {
		discovery = fmt.Sprintf("<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>%d</MaxAutoParticipantIndex><Peers>", PortsPerHost)
		for _, peer := range r.Peers {
			discovery += fmt.Sprintf(`<Peer address="%v"/>`, peer)
		}
		discovery += "</Peers>"
	}
	if general+discovery == "" {
		return ""
	}
	return ",<CycloneDDS><Domain><General>" + general + "</General><Discovery>" + discovery + "</Discovery></Domain></CycloneDDS>"
}
