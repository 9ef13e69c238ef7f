package network

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	xmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// Cyclone takes its elements in any case. These keep out other hosts, or nodes on this one too.
	hostLimit = regexp.MustCompile(`(?i)<(NetworkInterface\w*)\b|<(AllowMulticast)>\s*false|<(DontRoute)>\s*true`)
	nodeLimit = regexp.MustCompile(`(?i)<(Security)\b|<(Tag)>\s*[^<\s]|<(Transport)>\s*(?:tcp|udp6|raweth)`)
)

// CycloneLimit names an element of CYCLONEDDS_URI that narrows who can reach a node, or is "".
// A node that stays on loopback is within every limit on hosts.
func (s Settings) CycloneLimit(loopback bool) (element string, err error) {
	var config strings.Builder
	for entry := range strings.SplitSeq(s.Vendor[CycloneURI], ",") {
		// Each entry is a file, or XML, which may itself have commas.
		text := []byte(entry)
		if file := strings.TrimSpace(entry); file != "" && !strings.ContainsAny(file, "<>") {
			if text, err = os.ReadFile(strings.TrimPrefix(file, "file://")); err != nil {
				return "", fmt.Errorf("%s: %w", CycloneURI, err)
			}
		}
		config.Write(text)
	}
	text := xmlComment.ReplaceAllString(config.String(), "")
	found := nodeLimit.FindStringSubmatch(text)
	if found == nil && !loopback {
		found = hostLimit.FindStringSubmatch(text)
	}
	if found == nil {
		return "", nil
	}
	return strings.Join(found[1:], ""), nil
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
