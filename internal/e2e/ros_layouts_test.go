//go:build cgo && integration

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/rosmsg"
)

func needHashes(t *testing.T) { need(t, "type_description_interfaces") }

// Each package installs the hashes of its types beside their definitions.
func TestROSHashesAreThoseInstalled(t *testing.T) {
	needHashes(t)
	sourced, checked, builtIn := rosmsg.FromEnv(), 0, 0
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		files, err := filepath.Glob(filepath.Join(prefix, "share/*/[msa]*/*.json"))
		require.NoError(t, err)
		for _, file := range files {
			var installed struct {
				Hashes []struct {
					Name string `json:"type_name"`
					Hash string `json:"hash_string"`
				} `json:"type_hashes"`
			}
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &installed))
			for _, want := range installed.Hashes {
				if typ, err := sourced.Message(want.Name); err == nil { // not services, actions and their events
					checked++
					assert.Equal(t, want.Hash, typ.Hash(), want.Name)
				}
				if typ, err := rosmsg.Embedded().Message(want.Name); err == nil && os.Getenv("ROS_DISTRO") == "jazzy" {
					builtIn++
					assert.True(t, slices.ContainsFunc(append(typ.Layouts(), typ), func(l *rosmsg.Type) bool { return l.Hash() == want.Hash }), want.Name)
				}
			}
		}
	}
	require.Positive(t, checked)
	t.Logf("%d comparisons with installed definitions, and %d with built-in ones", checked, builtIn)
}

func TestROSAnotherDefinitionIsRefusedByName(t *testing.T) {
	needHashes(t)
	asInstalled(t, func(_ *testing.T, h *rosWorld) { refusesOtherDefinitions(h.world, h.executor) })
}

func TestROSBesideAnExecutorThatHasNoROS(t *testing.T) {
	under(t, []string{"fastdds"}, func(t *testing.T, h *rosWorld) {
		program, err := filepath.Abs(actionServers["rclpy"])
		require.NoError(t, err)
		server := start(t, h.command(program))
		command := slices.Concat(unsourced, []string{"LD_LIBRARY_PATH=", h.program, "--ros-args"}, h.loneLeaf())
		executor := start(t, h.command("env", command...))
		server.awaitOutput("started")
		h.lists([]string{"node", "info", "/bt_executor"}, "/bt_executor/status", "/navigate_to_pose: nav2_msgs/action/NavigateToPose")
		log := h.echo("/bt_executor/behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog")
		until(t, "the log to show a halt", func() bool {
			h.trigger("/bt_executor/pause")
			h.trigger("/bt_executor/resume")
			return strings.Contains(log.output(), "current_status: IDLE")
		})
		assert.Contains(t, log.output(), "node_name: NavigateToGoal")
		server.awaitOutput("cancelled")
		assert.NotRegexp(t, "WARN|ERROR", executor.output())
	})
}
