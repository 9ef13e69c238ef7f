package network

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, enclave string, variables ...string) (Settings, string) {
	env := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	s, warnings, err := Read(func(name string) string { return env[name] }, enclave)
	require.NoError(t, err)
	return s, strings.Join(warnings, "\n")
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestARangeThatIsMisspelledIsTheNarrowOne(t *testing.T) {
	s, warning := read(t, "", "ROS_AUTOMATIC_DISCOVERY_RANGE=subnet", "ROS_STATIC_PEERS= 10.0.0.1 ;;10.0.0.2")
	assert.Equal(t, Settings{Range: Localhost, Peers: []string{"10.0.0.1", "10.0.0.2"}}, s)
	assert.Contains(t, warning, "takes as LOCALHOST")

	s, warning = read(t, "", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET")
	assert.Zero(t, s)
	assert.Empty(t, warning)
}

func TestSecurityIsOnWhereRclWouldHaveItSo(t *testing.T) {
	keys := t.TempDir()
	write(t, filepath.Join(keys, "enclaves/robot/cert.pem"), "")
	keystore := "ROS_SECURITY_KEYSTORE=" + keys
	for _, c := range []struct {
		enclave   string
		variables []string
		on        bool
		warning   string
	}{
		{"", []string{"ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce"}, true, ""},
		{"/robot", []string{"ROS_SECURITY_ENABLE=true", keystore}, true, ""},
		{"", []string{"ROS_SECURITY_ENABLE=true", keystore, "ROS_SECURITY_ENCLAVE_OVERRIDE=/robot"}, true, ""},
		{"/other", []string{"ROS_SECURITY_ENABLE=true", keystore}, false, "there are no keys"},
		{"/robot", []string{"ROS_SECURITY_ENABLE=True", keystore}, false, `ROS takes only "true"`},
		{"/robot", []string{"ROS_SECURITY_ENABLE=false", "ROS_SECURITY_STRATEGY=Enforce", keystore}, false, ""},
	} {
		s, warning := read(t, c.enclave, c.variables...)
		assert.Equal(t, Security{c.enclave, c.on}, s.Security, c.variables)
		assert.Contains(t, warning, c.warning)
		assert.Equal(t, c.warning == "", warning == "", warning)
	}
}

func TestServers(t *testing.T) {
	servers := func(list string) ([]Server, error) {
		return Settings{Vendor: map[string]string{DiscoveryServer: list}}.Servers()
	}
	got, err := servers(";10.0.0.1;; UDPv4:[10.0.0.2]:11888;localhost:1;")
	require.NoError(t, err)
	assert.Equal(t, []Server{
		{1, netip.MustParseAddrPort("10.0.0.1:11811")}, {3, netip.MustParseAddrPort("10.0.0.2:11888")}, {4, netip.MustParseAddrPort("127.0.0.1:1")},
	}, got)
	for _, list := range []string{"10.0.0.1:70000", "10.0.0.1,10.0.0.2", "[::1]:11811", "TCPv4:[10.0.0.1]"} {
		_, err := servers(list)
		assert.ErrorContains(t, err, list)
	}
}

func TestCycloneLimit(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "c.xml"), "<CycloneDDS><!-- <Security> --><AllowMulticast>false</AllowMulticast></CycloneDDS>")
	for uri, want := range map[string][2]string{
		"": {"", ""},
		"<AllowMulticast>spdp,asm</AllowMulticast>,<Tag></Tag>":                                                     {"", ""},
		"<Discovery/>, file://" + file:                                                                              {"AllowMulticast", ""},
		"<AllowMulticast>spdp,asm,ssm</AllowMulticast>,<Tracing><Category>a,b,c</Category></Tracing>":               {"", ""},
		`<Interfaces><NetworkInterface autodetermine="true" priority="default" multicast="default" /></Interfaces>`: {"", ""},
		`<Interfaces><NetworkInterface name="eth1"/></Interfaces>`:                                                  {"NetworkInterface", ""},
		"<AllowMulticast>${MULTICAST}</AllowMulticast>":                                                             {"AllowMulticast", ""},
		"<Gen><Allow>false</></>":                                                                                   {"Gen", "Gen"},
		"<discovery><tag>mine</tag></discovery>":                                                                    {"tag", "tag"},
	} {
		for i, loopback := range []bool{false, true} {
			got, err := Settings{Vendor: map[string]string{CycloneURI: uri}}.CycloneLimit(loopback)
			require.NoError(t, err)
			assert.Equal(t, want[i], got, uri)
		}
	}
}

func TestProfilesAreFoundUnderEitherName(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	here := write(t, filepath.Join(dir, "DEFAULT_FASTDDS_PROFILES.xml"), "")
	for _, variable := range ProfileVariables {
		s, _ := read(t, "", variable+"=mine.xml")
		assert.Equal(t, []string{filepath.Join(dir, "mine.xml"), here}, s.Profiles)
	}
	s, _ := read(t, "", "SKIP_DEFAULT_XML_FILE=1")
	assert.Empty(t, s.Profiles)

	s, _ = read(t, "", ProfileVariables[0]+"=a.xml", ProfileVariables[1]+"=b.xml")
	_, err := s.Participant()
	assert.ErrorContains(t, err, "there are two Fast DDS profiles")
}

func TestAProfileOnLoopbackIsNotWidened(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "lo.xml"), Reach{Loopback: true}.profile(true)+"<!-- ---- caf\xe9 ---- -->\r\n")
	env, _, err := Settings{Profiles: []string{path}}.Environment(kilted, true, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{path, "SYSTEM_DEFAULT"}, []string{env["FASTDDS_DEFAULT_PROFILES_FILE"], env[rangeVariable]})
}

var (
	humble  = RMW{Name: "rmw_fastrtps_cpp"}
	kilted  = RMW{Name: "rmw_fastrtps_cpp", HasRange: true, FastDDS3: true}
	cyclone = RMW{Name: "rmw_cyclonedds_cpp"}
	zenoh   = RMW{Name: "rmw_zenoh_cpp", HasRange: true}
)

func TestOurProfileKeepsToLoopback(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ours.xml")
	save := func(text string) (string, error) { return write(t, path, text), nil }
	for variable, rmw := range map[string]RMW{"FASTRTPS_DEFAULT_PROFILES_FILE": humble, "FASTDDS_DEFAULT_PROFILES_FILE": kilted} {
		env, _, err := Settings{}.Environment(rmw, true, save)
		require.NoError(t, err)
		assert.Equal(t, "SYSTEM_DEFAULT", env[rangeVariable])
		p, err := Settings{Profiles: []string{env[variable]}}.Participant()
		require.NoError(t, err)
		assert.Equal(t, Participant{File: path, Transports: []Transport{{"UDPv4", []string{"127.0.0.1"}}}}, p)
	}
}

func TestWithoutOurProfileRclKeepsToThisHost(t *testing.T) {
	full := func(string) (string, error) { return "", errors.New("the disk is full") }
	for rmw, want := range map[RMW][2]string{humble: {"1", ""}, kilted: {"", "LOCALHOST"}, zenoh: {"", "LOCALHOST"}} {
		for localhostOnly, s := range map[bool]Settings{true: {Peers: []string{"10.0.0.1"}}, false: {Range: Localhost}} {
			env, caveats, err := s.Environment(rmw, localhostOnly, full)
			require.NoError(t, err)
			assert.Equal(t, want, [2]string{env[localhostOnlyVariable], env[rangeVariable]}, rmw.Name)
			assert.Empty(t, env[peersVariable])
			assert.Equal(t, rmw.FastDDS(), len(caveats) > 0)
		}
	}
}

func TestHumblesCycloneGetsTheRangeInItsConfiguration(t *testing.T) {
	const users = "<AllowMulticast>true</AllowMulticast>"
	s := Settings{Range: Localhost, Peers: []string{"10.0.0.1"}, Vendor: map[string]string{CycloneURI: users}}
	env, _, err := s.Environment(cyclone, false, nil)
	require.NoError(t, err)
	assert.Regexp(t, users+`,.*<AllowMulticast>false.*"10.0.0.1".*"127.0.0.1"`, env[CycloneURI])

	env, _, err = s.Environment(cyclone, true, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"1", cycloneConfig + users}, []string{env[localhostOnlyVariable], env[CycloneURI]})
}

func TestWhatRclWouldIgnoreIsRefused(t *testing.T) {
	udp := write(t, filepath.Join(t.TempDir(), "udp.xml"), "\ufeff"+Reach{Multicast: true}.profile(false))
	for want, c := range map[string]struct {
		Settings
		RMW
	}{
		"is for Fast DDS":                {Settings{Vendor: map[string]string{DiscoveryServer: "127.0.0.1"}}, cyclone},
		"this release's rcl cannot":      {Settings{Range: Off, Vendor: map[string]string{BuiltinTransports: "UDPv4"}}, humble},
		"needs Fast DDS 3":               {Settings{Vendor: map[string]string{EasyMode: "10.0.0.1"}}, humble},
		"lead off loopback":              {Settings{Vendor: map[string]string{DiscoveryServer: "TCPv4:[10.0.0.1]"}}, humble},
		"CYCLONEDDS_URI: open":           {Settings{Vendor: map[string]string{CycloneURI: "file://" + udp + ".gone"}}, cyclone},
		"FASTDDS_ENVIRONMENT_FILE: open": {Settings{Vendor: map[string]string{EnvironmentFile: udp + ".gone"}}, humble},
		"leads off it":                   {Settings{Profiles: []string{udp}}, humble},
		"cannot read":                    {Settings{Profiles: []string{udp + ".gone"}}, kilted},
	} {
		_, _, err := c.Environment(c.RMW, true, nil)
		assert.ErrorContains(t, err, want)
	}
}
