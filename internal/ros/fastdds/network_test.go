//go:build cgo

package fastdds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
)

// profileWith describes a participant that has only these transports.
func profileWith(t *testing.T, more string, types ...string) []string {
	var described, used string
	for _, typ := range types {
		described += "<transport_descriptor><transport_id>" + typ + "</transport_id><type>" + typ + "</type></transport_descriptor>"
		used += "<transport_id>" + typ + "</transport_id>"
	}
	path := filepath.Join(t.TempDir(), "profile.xml")
	require.NoError(t, os.WriteFile(path, []byte(`<profiles><transport_descriptors>`+described+`</transport_descriptors>
		<participant profile_name="p" is_default_profile="true"><rtps><userTransports>`+used+`</userTransports>
		<useBuiltinTransports>false</useBuiltinTransports>`+more+`</rtps></participant></profiles>`), 0o644))
	return []string{path}
}

func TestWhatCannotBeObeyedIsRefused(t *testing.T) {
	vendor := func(name, value string) network.Settings {
		return network.Settings{Vendor: map[string]string{name: value}}
	}
	cyclone := vendor(network.CycloneURI, `<General><Interfaces><NetworkInterface name="eth1"/></Interfaces></General>`)
	cyclone.RMW = "rmw_cyclonedds_cpp"
	const secured = "<propertiesPolicy><properties><property><name>dds.sec.auth.plugin</name></property></properties></propertiesPolicy>"
	for want, settings := range map[string]network.Settings{
		"no security: use the rclgo build":      {Security: network.Security{On: true}},
		`RMW_IMPLEMENTATION is "rmw_zenoh_cpp"`: {RMW: "rmw_zenoh_cpp"},
		`FASTDDS_BUILTIN_TRANSPORTS is "LARGE`:  vendor(network.BuiltinTransports, "LARGE_DATA?max_msg_size=1MB"),
		"ROS2_EASY_MODE is set":                 vendor(network.EasyMode, "10.0.0.1"),
		"FASTDDS_ENVIRONMENT_FILE is set":       vendor(network.EnvironmentFile, "env.json"),
		"no other kind of server":               vendor(network.DiscoveryServer, "TCPv4:[10.0.0.1]:42100"),
		"with <NetworkInterface>":               cyclone,
		`only the transports ["TCPv4"]`:         {Profiles: profileWith(t, "", "TCPv4")},
		`only the transports ["SHM"]`:           {Profiles: profileWith(t, "", "SHM")},
		"asks for security":                     {Profiles: profileWith(t, secured, "UDPv4")},
		"cannot read the Fast DDS profile":      {Profiles: []string{"/no/such.xml"}},
	} {
		_, err := reachOf(ros.Identity{Network: settings})
		assert.ErrorContains(t, err, want)
	}
	_, err := reachOf(ros.Identity{Network: cyclone, Localhost: true})
	assert.NoError(t, err, "loopback is narrower than any interface")
}

func TestATransportThatIsLeftOutIsNamed(t *testing.T) {
	r, err := reachOf(ros.Identity{Network: network.Settings{Profiles: profileWith(t, "", "SHM", "UDPv4", "TCPv4")}})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(r.caveats, "\n"), `"TCPv4", which this build lacks`)
	assert.Len(t, r.caveats, 1)
}
