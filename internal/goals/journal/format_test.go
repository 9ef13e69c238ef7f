package journal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/nav2"
)

// sample is a file of the first release. It must never be changed.
func sample(t *testing.T) (text string, open []goals.Record) {
	data, err := os.ReadFile("testdata/version1.jsonl")
	require.NoError(t, err)
	return string(data), []goals.Record{{
		ID:    uuid.MustParse("a682ee66-cb93-434f-8050-6b710300da06"),
		Route: goals.Route{Action: "/navigate_to_pose", Habits: nav2.Habits{Inner: []string{"/follow_path", "/spin", "/backup"}, Peers: []string{"/navigate_through_poses"}}},
		Owner: "NavigateToGoal", Resource: "base", Accepted: true, AcceptTimeout: 10 * time.Second,
		Time: time.Date(2026, time.December, 25, 20, 40, 1, 219905077, time.UTC),
	}}
}

// leave puts a dead run's file in a new directory.
func leave(t *testing.T, name, text string) (dir, path string) {
	dir = t.TempDir()
	path = filepath.Join(dir, "domain-0", name)
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return dir, path
}

func TestVersion1Opens(t *testing.T) {
	text, open := sample(t)
	for name, text := range map[string]string{
		"as written":         text,
		"saved on Windows":   "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n",
		"no last newline":    strings.TrimSpace(text),
		"after a power cut":  text + strings.Repeat("\x00", 300),
		"with a torn ending": text + `{"ended":"a682ee66-cb93-434f-8050-6b710300da06"`,
		"with unknown keys":  strings.ReplaceAll(text, `"owner"`, `"new":1,"owner"`) + `{"note":"x"}` + "\n",
	} {
		dir, path := leave(t, "old.jsonl", text)
		r := start(t, dir)
		assert.Equal(t, open, r.recovered, name)
		assert.Empty(t, r.logged(), name)
		assert.NoFileExists(t, path, name)
	}
}

func TestAFileCutAnywhereKeepsItsWholeLines(t *testing.T) {
	text, _ := sample(t)
	openAfter := []int{0, 0, 1, 0, 1, 1} // so many lines
	for cut := strings.Index(text, "\n"); cut < len(text); cut++ {
		c, err := decode(strings.NewReader(text[:cut]))
		require.NoError(t, err)
		require.Zero(t, c.damaged)
		require.Len(t, c.open, openAfter[strings.Count(text[:cut+1], "\n")], "cut at %d", cut)
	}
}

func TestDamagedLinesCostOnlyThemselves(t *testing.T) {
	text, open := sample(t)
	dir, _ := leave(t, "old.jsonl", strings.Replace(text, "\n", `
{"open":{"id":
{"open":{"action":"/would_cancel_every_goal"}}
{"open":{"id":"11111111-1111-4111-8111-111111111111","action":"relative"}}
{"open":{"id":"22222222-2222-4222-8222-222222222222","action":"/spin","inner":["/no name"]}}
`, 1))
	r := start(t, dir)
	assert.Equal(t, open, r.recovered)
	assert.Contains(t, r.logged(), "old.jsonl: 4")
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	text, _ := sample(t)
	for want, text := range map[string]string{
		"of version 2":       strings.Replace(text, `:1,"namespace":"/"`, `:2,"namespace":["/"]`, 1),
		"a journal's header": "someone's notes\n",
		"over 4 MB":          text + strings.Repeat("\n", maxSize),
	} {
		dir, path := leave(t, "other.jsonl", text)
		r := start(t, dir)
		r.end()
		assert.Empty(t, r.recovered, want)
		assert.Contains(t, r.logged(), path)
		assert.Contains(t, r.logged(), want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, text == string(after), want)
	}
}

func TestADeadRunsDraftIsRemovedOnceItIsOld(t *testing.T) {
	dir, path := leave(t, "old.jsonl.new", "{")
	start(t, dir)
	assert.FileExists(t, path)
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*draftAge)))
	start(t, dir)
	assert.NoFileExists(t, path)
}
