package holds_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/executor/holds"
	"bt_executor/internal/ros"
	"bt_executor/internal/rosactions/conditions/estop"
)

// sample is what testdata/version1.json holds. That file must never be changed.
var sample = holds.Holds{
	Paused: "~/pause was called", LeftTo: "someone else sent a goal to /navigate_to_pose",
	Stops: map[string]*estop.Memory{"/emergency_stop": {
		Pressed: []ros.GID{{1, 0x0f, 14: 1, 3}}, Lost: []ros.GID{{1, 0x10, 14: 2, 3}}, Others: []ros.GID{{1, 0x0f, 14: 3, 3}},
	}},
}

func TestVersion1Opens(t *testing.T) { assert.Equal(t, sample, holds.Read("testdata/version1.json")) }

func TestTheLatestHoldsAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "node.holds.json")
	assert.Zero(t, holds.Read(path))
	k := holds.NewKeeper(path)
	for _, last := range []holds.Holds{sample, {}} {
		for range 100 {
			k.Keep(holds.Holds{Paused: "earlier"}, func(error) {})
		}
		k.Keep(last, func(err error) { assert.NoError(t, err) })
		k.Flush(time.Minute)
		assert.Equal(t, last, holds.Read(path))
	}
	assert.NoFileExists(t, path)
}

func TestAFileThatCannotBeReadIsAPause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "node.holds.json")
	for _, text := range []string{"", `{"bt_executor_holds":1,"stops":{"/e`, `{"bt_executor_holds":2}`, `{}`, `{"bt_executor_holds":1,"stops":{"/e":{"pressed":["1"]}}}`} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		assert.Contains(t, holds.Read(path).Paused, "cannot be read", text)
	}
}

func TestAFolderThatCannotBeMadeIsTrouble(t *testing.T) {
	k := holds.NewKeeper("testdata/version1.json/node.holds.json")
	k.Keep(sample, func(error) {})
	k.Flush(time.Minute)
	assert.ErrorContains(t, k.Trouble(), "a restart would not know what holds the robot")
}
