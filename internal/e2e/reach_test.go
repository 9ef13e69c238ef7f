//go:build cgo

package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/network"
)

// discoveryServer makes a participant the first discovery server, on the near side.
const discoveryServer = `<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="server" is_default_profile="true"><rtps>
  <prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix>
  <builtin>
    <discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
    <metatrafficUnicastLocatorList><locator><udpv4><address>192.0.2.1</address><port>11811</port></udpv4></locator></metatrafficUnicastLocatorList>
  </builtin>
</rtps></participant></profiles>`

// reachCase is some settings for the executor on the far side, and what may then cross the link.
type reachCase struct {
	settings []string
	// Whose robot it must drive: the near side's, which has nearSettings, or that on its own host, which has its settings.
	near, own    bool
	nearSettings []string
	multicast    bool
}

var reachCases = map[string]reachCase{
	"default":        {near: true, multicast: true},
	"localhost_only": {settings: []string{"ROS_LOCALHOST_ONLY=1", "ROS_STATIC_PEERS=192.0.2.1"}, own: true},
	"localhost":      {settings: []string{"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"}, own: true},
	"off":            {settings: []string{"ROS_AUTOMATIC_DISCOVERY_RANGE=OFF", "ROS_STATIC_PEERS=192.0.2.1"}},
	"static_peer": {
		settings: []string{"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST", "ROS_STATIC_PEERS=192.0.2.1"},
		near:     true, nearSettings: []string{"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"},
	},
	"discovery_server": {
		settings: []string{"ROS_DISCOVERY_SERVER=192.0.2.1:11811"},
		near:     true, nearSettings: []string{"ROS_DISCOVERY_SERVER=192.0.2.1"},
	},
}

func TestWhoCanReachTheExecutor(t *testing.T) {
	t.Parallel()
	for name, c := range reachCases {
		t.Run(name, func(t *testing.T) { overALink(t, func(l *link) { c.judge(l, binary) }) })
	}
}

// with starts a program on a side, with more in its environment.
func (l *link) with(s side, settings []string, command ...string) *process {
	return start(l.t, l.on(s, slices.Concat([]string{"env"}, settings, command)...))
}

// judge goes by the robots' own words, and by the packets of the executor and its guardian.
// The robots are on the Fast DDS build, which talks to both RMWs.
func (c reachCase) judge(l *link, program string, rmw ...string) {
	near, far := l.sides[0], l.sides[1]
	packets := l.sniff()
	l.write("server.xml", discoveryServer)
	l.with(near, []string{"FASTRTPS_DEFAULT_PROFILES_FILE=server.xml"}, binary, "sim", "--ros-args", "-r", "__ns:=/server").awaitOutput("ready")
	nearRobot := l.with(near, c.nearSettings, binary, "sim")
	nearRobot.awaitOutput("ready")
	robot := nearRobot
	if !c.near {
		settings := c.settings
		if !c.own {
			settings = []string{"ROS_LOCALHOST_ONLY=1"}
		}
		robot = l.with(far, settings, binary, "sim")
		robot.awaitOutput("ready")
	}
	executor := l.with(far, slices.Concat(c.settings, rmw), append([]string{program, "--ros-args"}, l.loneLeaf()...)...)
	if c.near || c.own {
		robot.awaitOutput(" accepted")
	} else {
		executor.awaitOutput("no other node will be found")
	}
	time.Sleep(3500 * time.Millisecond) // for everyone to have announced themselves again
	executor.signal(syscall.SIGKILL)
	if c.near || c.own {
		robot.awaitOutput(" cancelled")
	} else {
		assert.NotContains(l.t, robot.output(), " accepted")
	}

	l.t.Logf("%d packets crossed the link, %d of them multicast", packets.all(), packets.multicast())
	assert.Equal(l.t, c.near, packets.all() > 0)
	assert.Equal(l.t, c.multicast, packets.multicast() > 0)
	if !c.near {
		assert.NotContains(l.t, nearRobot.output(), " accepted")
	}
}

// Under ROS_LOCALHOST_ONLY, Jazzy's nodes have the range LOCALHOST, and give only their outward address.
func TestFromLoopbackARobotOnThisHostIsFound(t *testing.T) {
	overALink(t, func(l *link) {
		packets, host := l.sniff(), l.sides[1]
		robot := l.with(host, []string{"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"}, binary, "sim")
		l.with(host, []string{"ROS_LOCALHOST_ONLY=1"}, append([]string{binary, "--ros-args"}, l.loneLeaf()...)...)
		robot.awaitOutput(" accepted")
		assert.Zero(t, packets.all())
	})
}

func TestARefusedSettingSendsNothing(t *testing.T) {
	overALink(t, func(l *link) {
		packets := l.sniff()
		l.write("typo.xml", `<profiles><participant profile_name="p" is_default_profile="true"><rtps><useBuiltInTransports/></rtps></participant></profiles>`)
		for want, settings := range map[string][]string{
			"this build has no security: use the rclgo build": {"ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce"},
			"finds only nodes on Fast DDS and Cyclone DDS":    {"RMW_IMPLEMENTATION=rmw_zenoh_cpp"},
			"cannot use the Fast DDS profile":                 {"FASTRTPS_DEFAULT_PROFILES_FILE=typo.xml"},
		} {
			executor := l.with(l.sides[1], settings, binary)
			assert.Equal(t, 2, executor.exitCode())
			assert.Contains(t, executor.output(), want)
		}
		assert.Zero(t, packets.all())
	})
}

// The rclgo build cannot tell whether Fast DDS took its profile, but this build can.
func TestFastDDSTakesTheProfileOfTheRclgoBuild(t *testing.T) {
	w := newWorld(t)
	rmw := network.RMW{Name: "rmw_fastrtps_cpp", FastDDS3: strings.Contains(os.Getenv("CGO_CXXFLAGS"), "BT_FASTDDS3")}
	w.env = []string{"FASTRTPS_DEFAULT_PROFILES_FILE=ours.xml"}
	for _, settings := range []network.Settings{{}, {Range: network.Off}, {Range: network.Localhost}, {Peers: []string{"127.0.0.2"}}} {
		_, _, err := settings.Environment(rmw, false, func(profile string) (string, error) {
			w.write("ours.xml", profile)
			return "ours.xml", nil
		})
		require.NoError(t, err)
		robot := w.run("sim")
		robot.awaitOutput("the robot is ready")
		assert.NotContains(t, robot.output(), "XMLPARSER")
	}
}
