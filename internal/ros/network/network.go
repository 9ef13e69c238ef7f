// Package network reads the settings that decide who can reach a node: ROS's discovery and security
// variables, and the middlewares' own. A transport obeys each one that narrows this, or refuses to
// start. The package imports nothing else of this project.
package network

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Range is a value of ROS_AUTOMATIC_DISCOVERY_RANGE.
type Range string

// The ranges. Under Localhost a node looks only on its host and at its static peers, but answers anyone.
const (
	Subnet        Range = ""
	Localhost     Range = "LOCALHOST"
	Off           Range = "OFF"
	SystemDefault Range = "SYSTEM_DEFAULT"
)

// The middlewares' own variables.
const (
	DiscoveryServer   = "ROS_DISCOVERY_SERVER"
	EasyMode          = "ROS2_EASY_MODE"
	BuiltinTransports = "FASTDDS_BUILTIN_TRANSPORTS"
	EnvironmentFile   = "FASTDDS_ENVIRONMENT_FILE"
	CycloneURI        = "CYCLONEDDS_URI"
)

// VendorVariables lists them, and ProfileVariables those that name a Fast DDS profile: 3.x's, then 2.x's.
var (
	VendorVariables  = []string{DiscoveryServer, EasyMode, BuiltinTransports, EnvironmentFile, CycloneURI}
	ProfileVariables = []string{"FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"}
)

// Settings is what a node was told. The zero value is ROS's default: anyone on the subnet.
type Settings struct {
	Range     Range
	Peers     []string          // the hosts of ROS_STATIC_PEERS
	RMW       string            // RMW_IMPLEMENTATION
	Vendor    map[string]string // those of VendorVariables that are set
	Profiles  []string          // Fast DDS's XML files, in the order of loading
	Ambiguity string            // why it is not clear which of those is meant, if it is not
	Security  Security
}

// Security is what SROS2 was told.
type Security struct {
	Enclave string // from --enclave
	On      bool   // it is enforced, or is enabled and has keys
}

// Read takes the settings from the environment and the working folder. The warnings are for the user.
func Read(getenv func(string) string, enclave string) (s Settings, warnings []string, err error) {
	s.RMW = strings.TrimSpace(getenv("RMW_IMPLEMENTATION"))
	switch text := getenv("ROS_AUTOMATIC_DISCOVERY_RANGE"); Range(text) {
	case "SUBNET":
	case Subnet, Localhost, SystemDefault:
		s.Range = Range(text)
	case Off:
		s.Range = Off
		warnings = append(warnings, "ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so no other node will be found")
	default:
		s.Range = Localhost
		warnings = append(warnings, fmt.Sprintf("ROS_AUTOMATIC_DISCOVERY_RANGE is %q, which ROS takes as LOCALHOST: write SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT", text))
	}
	if s.Range == Subnet || s.Range == Localhost {
		for peer := range strings.SplitSeq(getenv("ROS_STATIC_PEERS"), ";") {
			if peer = strings.TrimSpace(peer); peer != "" {
				s.Peers = append(s.Peers, peer)
			}
		}
	}
	for _, name := range VendorVariables {
		if value := getenv(name); strings.TrimSpace(value) != "" {
			if s.Vendor == nil {
				s.Vendor = map[string]string{}
			}
			s.Vendor[name] = value
		}
	}
	if s.Profiles, s.Ambiguity, err = findProfiles(getenv); err != nil {
		return s, nil, err
	}
	var warning string
	if s.Security, warning = readSecurity(getenv, enclave); warning != "" {
		warnings = append(warnings, warning)
	}
	return s, warnings, nil
}

// readSecurity goes as rcl does, so that the node is as secure as those beside it.
func readSecurity(getenv func(string) string, enclave string) (s Security, warning string) {
	s.Enclave = enclave
	enable, strategy := getenv("ROS_SECURITY_ENABLE"), getenv("ROS_SECURITY_STRATEGY")
	if enable != "true" {
		if enable != "" && !strings.EqualFold(enable, "false") && enable != "0" {
			warning = fmt.Sprintf("ROS_SECURITY_ENABLE is %q, and ROS takes only \"true\": running without security", enable)
		}
		return s, warning
	}
	keystore := getenv("ROS_SECURITY_KEYSTORE")
	keys := filepath.Join(keystore, "enclaves", cmp.Or(getenv("ROS_SECURITY_ENCLAVE_OVERRIDE"), enclave))
	_, err := os.Stat(filepath.Join(keys, "cert.pem"))
	if s.On = strategy == "Enforce" || keystore != "" && !os.IsNotExist(err); !s.On {
		warning = fmt.Sprintf("there are no keys in %q, and ROS_SECURITY_STRATEGY is not \"Enforce\": running without security", keys)
	}
	return s, warning
}
