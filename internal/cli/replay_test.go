package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleRecording = "../monitor/record/testdata/version1.jsonl"

func replayed(args ...string) (status int, output string) {
	var out strings.Builder
	return Run(Transport{}, append([]string{"replay"}, args...), nil, &out, &out), out.String()
}

func TestReplayPrintsTheStory(t *testing.T) {
	status, short := replayed(sampleRecording)
	assert.Zero(t, status)
	assert.Contains(t, short, "NavigateToGoal halted: CheckObstacle succeeded (0.32 m < 0.5 m); goal ended 37 ms later")
	assert.NotContains(t, short, "{goal}")
	_, all := replayed("--all", sampleRecording)
	assert.Contains(t, all, "{goal} = 7;3;0")
}

func TestReplayExportsForGroot2(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.btlog")
	status, output := replayed("--btlog", path, sampleRecording)
	require.Zero(t, status, output)
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(file), "BTCPP4-FileLogger2\x01"))
	assert.Contains(t, string(file), `<CheckObstacle name="CheckObstacle" _uid="3"`)
}

func TestReplayRefusesMistakes(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ROS_HOME", dir)
	for want, args := range map[string][]string{
		"nothing has been recorded in": {},
		"no such file":                 {"--page", "missing.jsonl"},
		"is not a recording":           {"replay.go"},
		"give both":                    {"--tree", "1", sampleRecording},
		"to end in .btlog":             {"--btlog", filepath.Join(dir, "first.jsonl"), sampleRecording},
		`--tree 1  "Mission"`:          {"--btlog", filepath.Join(dir, "run.btlog"), "--tree", "2", sampleRecording},
	} {
		status, output := replayed(args...)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, want)
	}
	written, _ := os.ReadDir(dir)
	assert.Empty(t, written)
}

func TestReplayServesThePageUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	cmd := (&app{}).replayCommand()
	cmd.SetArgs([]string{"--page", sampleRecording})
	cmd.SetOut(out)
	go func() { out.CloseWithError(cmd.ExecuteContext(ctx)) }()

	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	response, err := http.Get(strings.Split(strings.Fields(line)[1], "#")[0] + "story")
	require.NoError(t, err)
	defer response.Body.Close()
	told, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(told), "goal ended 37 ms later")

	interrupt()
	_, err = io.ReadAll(printed)
	assert.NoError(t, err)
}

// twoRuns fills $ROS_HOME with the sample, and the start of it as another node's run on the next day.
func twoRuns(t *testing.T) {
	home := t.TempDir()
	t.Setenv("ROS_HOME", home)
	whole, err := os.ReadFile(sampleRecording)
	require.NoError(t, err)
	start, _, _ := strings.Cut(string(whole), `{"time":"2026-12-25T20:41:52.486`)
	for name, content := range map[string]string{
		"domain-7/z-000001-20261225T204150Z.jsonl": string(whole),
		"domain-0/a-000001-20261226T204150Z.jsonl": strings.NewReplacer("2026-12-25", "2026-12-26", `"/bt_executor"`, `"/a\u202e\u001b"`, "CheckObstacle", `Check\u202e`).Replace(start),
	} {
		path := filepath.Join(home, "bt_executor/recordings", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func TestReplayListsAndChoosesRuns(t *testing.T) {
	twoRuns(t)
	_, list := replayed("--list")
	assert.Regexp(t, `^Run 1 of /bt_executor in domain-7, 2026-12-25 20:41:\d+ to 20:42:05, shut down\n  Last stop, at 20:42:05: NavigateToGoal halted.*\n`+
		`Run 2 of /a\\u202e\\x1b in domain-0, 2026-12-26 .*, broken off\n  Last stop, .* the executor is gone.*\n$`, list)
	_, latest := replayed()
	assert.Regexp(t, `^Run 2 of`, latest)
	assert.Contains(t, latest, `halted: Check\u202e succeeded`)
	_, first := replayed("--run", "1")
	assert.Regexp(t, `^Run 1 of`, first)
	assert.NotContains(t, first, "Run 2")
	status, output := replayed("--run", "3")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "from 1 to 2")
}

func TestReplayGoesToAMoment(t *testing.T) {
	twoRuns(t)
	_, output := replayed("--at", "2026-12-25 20:41:51")
	assert.Contains(t, output, `goal ended 37 ms later

At 2026-12-25 20:41:51:
State      running
Tree       Mission SUCCESS
Now        Nothing is running. The tree succeeded: CheckObstacle succeeded (0.32 m < 0.5 m)
Last stop  1s ago: NavigateToGoal halted: CheckObstacle succeeded (0.32 m < 0.5 m); goal ended 37 ms later
`)
	_, output = replayed("--at", "2026-12-26 03:00")
	assert.Contains(t, output, "Now        The executor has shut down\n")
	status, output := replayed("--at", "2026-12-24 03:00")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "the recording starts at 2026-12-25")
}
