package rosargs_test

import (
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
)

func noEnv(string) string { return "" }

func parse(line string) (*rosargs.Args, error) {
	return rosargs.Parse("bt", strings.Fields(line), noEnv)
}

func mustParse(t *testing.T, line string) *rosargs.Args {
	t.Helper()
	args, err := parse(line)
	require.NoError(t, err)
	return args
}

func TestSplit(t *testing.T) {
	own, rest, bare := rosargs.Split(strings.Fields("sim __ns:=/r1 --ros-args -p a:=1 -- --fast -- x bt:scan:=y --ros-args --ros-args -r b:=c"))
	assert.Equal(t, []string{"sim", "--fast", "--", "x"}, own)
	assert.Equal(t, []string{"-r", "__ns:=/r1", "-p", "a:=1", "-r", "bt:scan:=y", "-r", "b:=c"}, rest)
	assert.Equal(t, []string{"__ns", "scan"}, bare)
}

func TestRemaps(t *testing.T) {
	args := mustParse(t, "-r other:__node:=no -r bt:__ns:=/no -r boss:__ns:=/a/b/ --remap bt:__name:=boss -r __node:=no "+
		"-r scan:=/front/scan -r boss:~/goal:=goal -r bt:x:=no -r rostopic://t:=u -r boss:rosservice:///s:=v")
	assert.Equal(t, ros.Identity{Name: "boss", Namespace: "/a/b"}, args.Identity)
	assert.Equal(t, []ros.Remap{{From: "scan", To: "/front/scan"}, {From: "~/goal", To: "goal"}, {From: "t", To: "u"}, {From: "/s", To: "v"}}, args.Remaps)
	assert.Equal(t, "/bt", mustParse(t, "-r __ns:=/").Identity.FullName())
}

func TestLogLevel(t *testing.T) {
	for line, want := range map[string]slog.Level{
		"":                                   slog.LevelInfo,
		"--log-level warn --log-level DEBUG": slog.LevelDebug,
		"--log-level bt:=error --log-level debug":                slog.LevelError,
		"--log-level rcl:=debug --log-level b:=debug":            slog.LevelInfo,
		"-r __ns:=/a --log-level a:=warn --log-level bt:=debug":  slog.LevelWarn,
		"-r __ns:=/a --log-level a.bt:=warn --log-level a:=info": slog.LevelWarn,
	} {
		assert.Equal(t, want, mustParse(t, line).LogLevel, line)
	}
}

func TestOtherFlagsOfRcl(t *testing.T) {
	args := mustParse(t, "-e /x --enclave /y --log-config-file f --disable-external-lib-logs --disable-stdout-logs --disable-rosout-logs --enable-rosout-logs")
	assert.Equal(t, "/y", args.Identity.Network.Security.Enclave)
	assert.True(t, args.NoConsole)
	assert.False(t, args.NoRosout)
}

func TestValuesAreTypedAsByRcl(t *testing.T) {
	for text, want := range map[string]any{
		"true": true, "Off": false, "y": true, "tRue": "tRue", "'true'": "true", "''": "", "!!str 5": "5",
		"-5": int64(-5), "010": int64(8), "0x1F": int64(31), "09": 9.0, "0b1": "0b1", "0o7": "0o7", "1_000": "1_000",
		"1e3": 1000.0, ".5": 0.5, "-.inf": math.Inf(-1), "99999999999999999999": 1e20, "1e999": "1e999",
		"1;2;0": "1;2;0", "~": "~", "2024-01-01": "2024-01-01", "a:=b": "a:=b", "http://x/y": "http://x/y",
		"[1, 2]": []int64{1, 2}, "[1, 2.5]": []float64{1, 2.5}, "[on, no]": []bool{true, false},
		"[a, '1']": []string{"a", "1"}, "[]": []string{},
	} {
		args, err := rosargs.Parse("bt", []string{"-p", "v:=" + text}, noEnv)
		require.NoError(t, err, text)
		assert.Equal(t, want, args.Overrides[0].Value, text)
	}
}

func TestBadArguments(t *testing.T) {
	for line, want := range map[string]string{
		"-p":                 "-p needs a value",
		"-p a=1":             "name:=value",
		"-p a:=":             "empty string",
		"-p a:=1 b:=2":       "put -p before each parameter",
		"-p a:={goal}":       "-p a: the value reads as a YAML mapping",
		"-p a:=[1":           "is not a YAML value",
		"-p a:=#1":           "is not a YAML value",
		"-p a:=[1,x]":        `mixed types: "x"`,
		"-p a:=[[1]]":        "item 1 is not a plain value",
		"--param-file x":     `"--param-file" is not a ROS argument`,
		"--params-file /no/": "--params-file: open /no/",
		"-r a":               "from:=to",
		"-r __ns:=robot":     "must start with /",
		"-r __node:=a/b":     "not a node name",
		"-r __nom:=a":        "special names",
		"-r a:=1b":           "not a ROS name",
		"--log-level loud":   "the levels are",
	} {
		_, err := parse(line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestEnvironment(t *testing.T) {
	read := func(domain, localhost string) (*rosargs.Args, error) {
		env := map[string]string{"ROS_DOMAIN_ID": domain, "ROS_LOCALHOST_ONLY": localhost}
		return rosargs.Parse("bt", nil, func(name string) string { return env[name] })
	}
	args, err := read("232", "1")
	require.NoError(t, err)
	assert.Equal(t, ros.Identity{Name: "bt", Namespace: "/", Domain: 232, Localhost: true}, args.Identity)
	for _, domain := range []string{"233", "-1", "x", "010"} {
		_, err = read(domain, "0")
		assert.ErrorContains(t, err, "ROS_DOMAIN_ID", domain)
	}
	_, err = read("", "true")
	assert.ErrorContains(t, err, "ROS_LOCALHOST_ONLY")
}
