//go:build cgo

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// isolatedEnv marks a test binary that has been started in a new network namespace.
const isolatedEnv = "BT_E2E_ISOLATED"

// link is a veth pair between two network namespaces that are joined to nothing else. The test
// and the robot are in the near one, the executor and its guardian in the far one.
type link struct {
	*world
	sides [2]side // near and far
}

type side struct {
	enter   []string // put before a command, runs it there
	address string
}

// overALink runs the calling test again in a namespace of its own, and there calls body.
// Both namespaces end with their processes.
func overALink(t *testing.T, body func(*link)) {
	if os.Getenv(isolatedEnv) != "" {
		body(newLink(t))
		return
	}
	t.Parallel()
	isolated := func(command ...string) *exec.Cmd {
		return exec.Command("unshare", append([]string{"--map-root-user", "--net"}, command...)...)
	}
	path := "PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin"
	if out, err := isolated("env", path, "sh", "-c", "ip link add type veth && nft add table ip t").CombinedOutput(); err != nil {
		t.Skipf("NOT TESTED: this needs iproute2, nftables and the right to make user and network namespaces: %v: %s", err, out)
	}
	out, err := isolated("env", path, isolatedEnv+"=1", "BT_EXECUTOR="+binary,
		os.Args[0], "-test.v", "-test.timeout=1h", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$").CombinedOutput()
	t.Logf("in its namespace:\n%s", regexp.MustCompile(`(?m)^ *(=== .*|--- .*|PASS|FAIL)\n`).ReplaceAll(out, nil))
	require.NoError(t, err)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
}

func newLink(t *testing.T) *link {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		require.Zero(t, i.Flags&net.FlagUp, "%s is up, so this is no new network namespace", i.Name)
	}
	l := &link{world: newWorld(t)}
	l.wired = true
	holder := start(t, exec.Command("unshare", "--net", "sh", "-c", "echo made; exec sleep infinity"))
	holder.awaitOutput("made")
	pid := strconv.Itoa(holder.cmd.Process.Pid)
	l.sides = [2]side{{[]string{"env"}, "192.0.2.1"}, {[]string{"nsenter", "--net", "--target", pid}, "192.0.2.2"}}
	l.sh(l.sides[0], "ip link add name wire type veth peer name wire netns "+pid)
	for _, s := range l.sides {
		l.sh(s, "ip link set lo up; ip address add "+s.address+"/24 dev wire; ip link set wire up; ip route add default dev wire")
		// Before reassembly, so that each fragment takes its chance.
		l.sh(s, "nft 'add table ip link; add chain ip link in { type filter hook prerouting priority -450; }'")
	}
	// An interface is not running at once, and DDS would leave it out.
	for _, s := range l.sides {
		l.sh(s, "for _ in $(seq 300); do ip link show wire | grep -q 'state UP' && exit; sleep 0.1; done; exit 1")
	}
	return l
}

func (l *link) on(s side, command ...string) *exec.Cmd {
	return l.command(s.enter[0], append(s.enter[1:len(s.enter):len(s.enter)], command...)...)
}

func (l *link) sh(s side, script string) string {
	out, err := l.on(s, "sh", "-ec", script).CombinedOutput()
	require.NoError(l.t, err, "%s: %s", script, out)
	return string(out)
}

func (l *link) farExecutor(rosArgs ...string) *process {
	return start(l.t, l.on(l.sides[1], append([]string{binary, "--ros-args"}, rosArgs...)...))
}

// lose has each side drop a share of the packets from the other, without a word to the sender.
func (l *link) lose(percent int) {
	for i, s := range l.sides {
		l.sh(s, fmt.Sprintf("nft 'flush chain ip link in; add rule ip link in ip saddr %s counter numgen random mod 100 >= %d counter drop'",
			l.sides[1-i].address, 100-percent))
	}
}

func (l *link) mend() {
	for _, s := range l.sides {
		l.hear(s)
	}
}

// hear mends the link toward one side.
func (l *link) hear(s side) { l.sh(s, "nft flush chain ip link in") }

// losses counts the packets that have come to a side since the last call of lose, and those dropped.
func (l *link) losses(s side) (came, dropped int) {
	counters := regexp.MustCompile(`packets (\d+)`).FindAllStringSubmatch(l.sh(s, "nft list chain ip link in"), -1)
	require.Len(l.t, counters, 2)
	came, _ = strconv.Atoi(counters[0][1])
	dropped, _ = strconv.Atoi(counters[1][1])
	return came, dropped
}
