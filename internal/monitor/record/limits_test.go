package record_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
)

func TestALineThatWouldGrowTooMuchIsSkipped(t *testing.T) {
	for _, list := range []string{`"tree":{"nodes":[{}`, `"tree":{"NODES":[0`, `"tree":{"id":"attrs","nodes":[[]`, `"recap":{"entries":[{}`, `"sample":{"values":[{}`} {
		item := list[strings.Index(list, "[")+1:]
		line := `{"kind":"note",` + list + strings.Repeat(","+item, 300_000) + "]}}\n"
		path := saved(t, []byte(header+line+`{"kind":"note"}`))
		var entries []*story.Entry
		var warnings []string
		assert.Less(t, alloctest.Bytes(func() { entries, warnings, _ = read(path) }), 12<<20, list)
		require.Len(t, warnings, 1, list)
		assert.Regexp(t, `saved.jsonl:2: .* its lists would take more than \d MiB of memory, which is the limit`, warnings[0])
		assert.Len(t, entries, 2, "the next line is read")
	}
}

func TestTheShortestItemsThatCanBeRecordedAreRead(t *testing.T) {
	const count = 20_000
	nodes := slices.Repeat([]story.Node{{Parent: 1}}, count)
	nodes[0].Parent = 0
	for _, e := range []*story.Entry{
		{Kind: story.KindTree, Tree: &story.Tree{Nodes: nodes}},
		{Kind: story.KindTree, Tree: &story.Tree{Nodes: []story.Node{{Attrs: make([][2]string, 3*count)}}}},
		{Kind: story.KindSample, Sample: &story.Sample{Reached: make([][2]int, 3*count)}},
		{Kind: story.KindSample, Sample: &story.Sample{Values: make([]story.Value, count)}},
		{Kind: story.KindSample, Sample: &story.Sample{Map: &story.Map{Obstacles: make([]story.Obstacle, count)}}},
		{Kind: story.KindNote, Text: strings.Repeat(`"[{,\`, count)},
	} {
		entries, warnings, err := read(saved(t, append([]byte(header), must(json.Marshal(e))...)))
		require.NoError(t, err)
		require.Empty(t, warnings)
		assert.True(t, assert.ObjectsAreEqual(e, entries[1]))
	}
}

func TestReloadsOfALargeTreeStayWithinTheBound(t *testing.T) {
	const fileBytes, files = 4096, 8
	for nodes, kept := range map[int]bool{10: true, 60: true, 150: true, 1000: false} {
		dir, r := t.TempDir(), &run{warnings: make(chan string, 100)}
		r.Recorder = record.Start(&r.Feed, record.Options{
			Place: record.In(dir, "/bt"), FileBytes: fileBytes, Files: files, Dropped: &r.dropped, Warn: func(text string) { r.warnings <- text },
		})
		tree := &story.Tree{ID: "Main", Nodes: slices.Repeat([]story.Node{{Parent: 1}}, nodes)}
		tree.Nodes[0].Parent = 0
		for range 5 {
			r.Tell(&story.Entry{Time: start, Kind: story.KindTree, Level: story.Info, Text: "loaded", Tree: tree})
			for uid := range min(nodes, 100) {
				r.Tell(&story.Entry{Time: start, Kind: story.KindChange, UID: uid + 1, Change: &story.Change{From: "IDLE", To: "RUNNING"}})
			}
		}
		r.Tell(&story.Entry{Time: start.Add(time.Second), Kind: story.KindState, State: story.Finalized, Stop: true, Text: "the end"})
		r.end(t)

		var total int64
		for _, file := range must(filepath.Glob(filepath.Join(dir, "*"))) {
			total += must(os.Stat(file)).Size()
			entries, warnings, err := read(file)
			require.NoError(t, err)
			assert.Empty(t, warnings)
			assert.Equal(t, kept, slices.ContainsFunc(append(entries[0].Recap.Entries, entries[1]), func(e *story.Entry) bool { return e.Tree != nil }), nodes)
		}
		assert.LessOrEqual(t, total, int64(fileBytes*files), nodes)
		assert.Zero(t, r.dropped.Load())
		assert.Contains(t, printed(t, dir), "Last stop, at 00:00:01.000: the end")
		if assert.Equal(t, kept, len(r.warnings) == 0); !kept {
			assert.Contains(t, <-r.warnings, "loaded; the recording leaves out its nodes")
		}
	}
}

func TestAnEntryThatIsTooLongIsCountedAsDropped(t *testing.T) {
	dir := t.TempDir()
	r := newRun(dir, "/bt")
	r.Tell(&story.Entry{Time: start, Kind: story.KindSample, Sample: &story.Sample{Values: slices.Repeat([]story.Value{{Key: "k", Type: "int"}}, 1000)}})
	r.say(1)
	r.end(t)
	entries, _, _ := read(dir)
	assert.Len(t, entries, 3)
	assert.EqualValues(t, 1, r.dropped.Load())
}
