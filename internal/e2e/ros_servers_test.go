//go:build cgo && integration

package e2e

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/simrobot"
)

// actionServers serve navigate_to_pose, and are the judges. Each says "asked", waits for a line on
// its input, says "started", and runs until 0.3 s after a cancel, when it says "cancelled".
// A goal that is asked for while another has not ended gets an "overlap".
var actionServers = map[string]string{
	"rclpy":  "testdata/servers/server.py",
	"rclcpp": "../../.tools/servers/server", // built by `make integration`
}

type actionServer struct {
	*process
	said *follower
	gate io.Writer
}

func (s *actionServer) accept() {
	_, err := fmt.Fprintln(s.gate)
	require.NoError(s.t, err)
	s.said.next("started")
}

// againstEachServer runs body, which says how many goals it caused, and then checks that the server is alive and idle.
func againstEachServer(t *testing.T, body func(*rosWorld, *base, *actionServer) int) {
	t.Parallel()
	for library, path := range actionServers {
		t.Run(library, func(t *testing.T) {
			everyWay(t, func(t *testing.T, h *rosWorld) {
				program, err := filepath.Abs(path)
				require.NoError(t, err)
				cmd := h.command(program)
				gate, err := cmd.StdinPipe()
				require.NoError(t, err)
				p := start(t, cmd)
				t.Cleanup(func() { _ = gate.Close() })
				p.awaitOutput("ready")
				goals := body(h, h.base(simrobot.Open()), &actionServer{process: p, said: &follower{from: p}, gate: gate})

				time.Sleep(time.Second) // for a stray goal to show, or the server to die of a client that left
				for word, want := range map[string]int{"asked": goals, "started": goals, "cancelled": goals, "overlap": 0} {
					assert.Equal(t, want, strings.Count(p.output(), word+"\n"), word)
				}
				select {
				case <-p.exited:
					t.Error("the server died")
				default:
					t.Logf("%d goals started, %d were cancelled", goals, strings.Count(p.output(), "cancelled\n"))
				}
			})
		})
	}
}

func TestROSHaltBeforeTheAccept(t *testing.T) {
	const halts = 30
	againstEachServer(t, func(h *rosWorld, base *base, server *actionServer) int {
		executor := h.executor(append(mission, "--log-level", "debug")...).follow()
		for range halts {
			base.setEmergency(false)
			server.said.next("asked")
			base.setEmergency(true)
			executor.next("asked to cancel")
			server.accept()
			server.said.next("cancelled")
		}
		return halts
	})
}

func TestROSHandoverOnASlowServer(t *testing.T) {
	const handovers = 20
	againstEachServer(t, func(h *rosWorld, base *base, server *actionServer) int {
		executor := h.executor(h.fickleMission()...)
		for i := range handovers + 1 {
			base.setCharge([]float64{0.9, 0.1}[i%2])
			server.said.next("asked")
			server.accept()
		}
		executor.signal(syscall.SIGINT)
		assert.Zero(h.t, executor.exitCode())
		return handovers + 1
	})
}

func TestROSKilledExecutor(t *testing.T) {
	kills := sized(4, 20)
	againstEachServer(t, func(h *rosWorld, _ *base, server *actionServer) int {
		for i := range kills {
			executor := h.executor(mission...)
			server.said.next("asked")
			if i%2 == 0 {
				server.accept()
				time.Sleep(200 * time.Millisecond)
				executor.signal(syscall.SIGKILL)
			} else {
				executor.signal(syscall.SIGKILL)
				server.accept()
			}
			server.said.next("cancelled")
			executor.exitCode() // which also waits for the guardian
		}
		return kills
	})
}

func TestROSAReloadChangesAnActionsType(t *testing.T) {
	const rounds = 2
	againstEachServer(t, func(h *rosWorld, _ *base, server *actionServer) int {
		use := func(typeName string) {
			h.write("tree.xml", `<RosAction action="navigate_to_pose" type="nav2_msgs/action/`+typeName+`" wait_for_server="0"/>`)
		}
		use("Spin")
		h.executor("-p", "tree:=tree.xml").awaitOutput("the executor is running")
		for range rounds {
			use("NavigateToPose")
			assert.Contains(h.t, h.trigger("/bt_executor/reload"), "success=True")
			server.said.next("asked")
			server.accept()
			use("Spin")
			assert.Contains(h.t, h.trigger("/bt_executor/reload"), "success=True")
			server.said.next("cancelled")
		}
		return rounds
	})
}
