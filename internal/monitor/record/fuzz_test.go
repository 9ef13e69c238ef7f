package record

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/monitor/groot2"
	"bt_executor/internal/monitor/story"
)

// Each line after the header is read, or else warned of with its place, in memory that goes with its length. What is
// read can be printed without a control character, exported, and recorded again; and its recap fits any limit.
func FuzzRecording(f *testing.F) {
	sample, err := os.ReadFile("testdata/version1.jsonl")
	require.NoError(f, err)
	header, lines, _ := bytes.Cut(sample, []byte("\n"))
	for line := range bytes.Lines(lines) {
		if len(line) < 1000 {
			f.Add(line)
		}
	}
	const tree = `{"kind":"tree","tree":{"id":"M","nodes":[{"type":"SubTree","subtree":"S","path":"s"},{"parent":1,"type":"A","attrs":[["a","<"]]}],"types":[{"name":"A","kind":"Action","ports":[{"name":"a"}]}]}}`
	const change = `{"time":"2027-01-01T10:00:00+02:00","kind":"change","uid":2,"stop":true,"text":"a\u001b","change":{"from":"IDLE","to":"RUNNING"}}`
	f.Add([]byte(tree + "\r\n" + change + "\n\n" + `{"kind":"recap","recap":{"dropped":2,"entries":[` + tree + "," + change + "]}}"))
	f.Fuzz(func(t *testing.T, lines []byte) {
		var entries []*story.Entry
		read, warnings, file := 0, 0, bytes.Join([][]byte{header, lines}, []byte("\n"))
		require.Less(t, alloctest.Bytes(func() {
			r, err := newReader("f", bytes.NewReader(file), func(text string) {
				require.Regexp(t, `^f:\d+: `, text)
				warnings++
			})
			require.NoError(t, err)
			times := timeline{take: func(e *story.Entry) error { entries = append(entries, e); return nil }}
			require.NoError(t, r.each(func(e *story.Entry) error { read++; return times.add(e) }))
		}), 8<<20+5000*len(lines))
		unread := -read - warnings
		for line := range bytes.Lines(lines) {
			unread += min(1, len(bytes.TrimSpace(line)))
		}
		require.Zero(t, unread)

		var text strings.Builder
		var export groot2.Export
		var summary story.Summary
		printer := Printer{Out: &text, All: true}
		for _, e := range entries {
			require.NoError(t, printer.Print(e))
			export.Add(e)
			summary.Add(e)
			summary.Status().Print(&text, 0)
			if line, err := json.Marshal(e); err == nil {
				_, err = parse(line)
				require.NoError(t, err)
			}
		}
		require.NoError(t, printer.End())
		require.False(t, strings.ContainsFunc(text.String(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }), "%q", &text)
		if btlog, err := export.File(1); err == nil {
			require.True(t, bytes.HasPrefix(btlog, []byte("BTCPP4")))
		}
		for _, limit := range []int{200, 600} {
			recap, err := encode(summary.Recap(0), limit)
			require.NoError(t, err)
			require.LessOrEqual(t, len(recap), limit)
		}
	})
}
