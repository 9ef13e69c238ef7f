package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNodeReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/nodes.md")
	require.NoError(t, err)
	out, _ := withoutROS(t, "nodes", "--markdown")
	assert.Equal(t, out, string(page), "run make docs")
}

func TestNodesListsPorts(t *testing.T) {
	out, status := withoutROS(t, "nodes")
	assert.Zero(t, status)
	assert.Regexp(t, `\n  ReactiveFallback +A priority list.*\n  ReactiveSequence `, out)
	assert.NotContains(t, out, "(input")

	out, _ = withoutROS(t, "nodes", "NavigateToGoal", "Spin", "IsObstacleNear")
	assert.Equal(t, 1, strings.Count(out, "accept_timeout"))
	assert.Regexp(t, `(?s)spin_dist.*Another name for CheckObstacle.*max_age="1".*accept_timeout`, out)

	out, _ = withoutROS(t, "nodes", "CheckObstacle")
	assert.Contains(t, out, "distance (input, double, default 0.5)")
	assert.NotContains(t, out, "ReactiveFallback")

	out, status = withoutROS(t, "nodes", "CheckObstacel")
	assert.Equal(t, 1, status)
	assert.Contains(t, out, `did you mean "CheckObstacle"?`)
}

func TestALeafOfAFileIsAnAliasOnlyWhileItAddsNothing(t *testing.T) {
	inFolderWith(t, map[string]string{"a.yaml": `nodes:
  Turn: {extends: Spin}
  Blocked: {extends: IsObstacleNear}
  Patient: {extends: Spin, set: {accept_timeout: 60}, ports: {pause: retry_delay}}
  CheckEmergency: {extends: CheckEmergency, set: {topic: button}}`})
	out, _ := withoutROS(t, "nodes", "--nodes", "a.yaml")
	assert.Regexp(t, `Turn +Another name for Spin`, out)
	assert.Regexp(t, `Blocked +Another name for CheckObstacle`, out)
	assert.Regexp(t, `IsEmergencyDetected +Succeeds`, out, "it keeps the old topic")

	out, _ = withoutROS(t, "nodes", "--nodes", "a.yaml", "Patient")
	assert.Regexp(t, `(?s)pause \(input, seconds, default 1\).*without retry_delay;.*accept_timeout="60"`, out)
}

func TestThePaletteHasTheLeavesOfAFile(t *testing.T) {
	out, status := withoutROS(t, "nodes", "--palette", "--nodes", "../../config/examples/dock.yaml")
	require.Zero(t, status, out)
	palette := etree.NewDocument()
	require.NoError(t, palette.ReadFromString(out))
	assert.NotNil(t, palette.FindElement(`/root/TreeNodesModel/Action[@ID='Dock']/input_port[@name='dock_id']`))
	assert.NotNil(t, palette.FindElement(`//Condition[@ID='CheckBattery']`))
	assert.Nil(t, palette.FindElement(`//*[@ID='Sequence']`), "Groot2 has it already")
}
