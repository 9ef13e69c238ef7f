package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"bt_executor/internal/monitor/story"
)

// This file keeps each line within its limit.

// withoutHugeTree leaves out a tree that would crowd all else out of a recap. What its nodes do is still told in words.
func (r *Recorder) withoutHugeTree(e *story.Entry) *story.Entry {
	switch limit := r.opts.longestLine() / 8 * 7; {
	case e.Recap != nil:
		entries := slices.Clone(e.Recap.Entries)
		for i := range entries {
			entries[i] = r.withoutHugeTree(entries[i])
		}
		return withEntries(e, entries)
	case e.Tree != nil && length(e, limit) > limit:
		bare := *e
		bare.Tree, bare.Level = nil, story.Warn
		bare.Text += fmt.Sprintf("; the recording leaves out its nodes, which take more than %d MiB", limit>>20)
		r.opts.Warn(bare.Text)
		return &bare
	}
	return e
}

func withEntries(recap *story.Entry, entries []*story.Entry) *story.Entry {
	e := *recap
	e.Recap = &story.Recap{Entries: entries, Dropped: recap.Recap.Dropped}
	return &e
}

var errEntryTooLong = errors.New("an entry is too long for a line")

// encode returns a line of at most limit bytes.
func encode(e *story.Entry, limit int) ([]byte, error) {
	switch {
	case e.Recap != nil:
		e = abridge(e, limit)
	case e.Sample != nil && length(e, limit) > limit:
		return nil, errEntryTooLong
	}
	line, err := json.Marshal(e)
	if err == nil && len(line) > limit {
		return nil, errEntryTooLong
	}
	return line, err
}

// abridge keeps what fits of a recap: first the tree, the state and the stops, then what is notable, then the rest; of each, the newest.
func abridge(recap *story.Entry, limit int) *story.Entry {
	rank := func(e *story.Entry) int {
		switch {
		case e.Tree != nil || e.Kind == story.KindState || e.Stop:
			return 0
		case e.Notable():
			return 1
		}
		return 2
	}
	all := recap.Recap.Entries
	room, kept := limit-length(withEntries(recap, nil), limit), make([]*story.Entry, len(all))
	for wanted := range 3 {
		for i, e := range slices.Backward(all) {
			if rank(e) != wanted {
				continue
			}
			if size := length(e, room) + len(","); size <= room {
				kept[i], room = e, room-size
			}
		}
	}
	return withEntries(recap, slices.DeleteFunc(kept, func(e *story.Entry) bool { return e == nil }))
}

// length is at least that of an entry's line, and stops counting once past limit. It never holds all of a long line.
func length(e *story.Entry, limit int) int {
	switch rest := *e; {
	case e.Tree != nil:
		rest.Tree = &story.Tree{ID: e.Tree.ID, Types: e.Tree.Types}
		return listLength(&rest, e.Tree.Nodes, limit)
	case e.Sample != nil && len(e.Sample.Values) > 0:
		sample := *e.Sample
		rest.Sample, sample.Values = &sample, sample.Values[:1]
		return listLength(&rest, e.Sample.Values[1:], limit)
	}
	return listLength[any](e, nil, limit)
}

// listLength is the length of an entry, and of items that belong in it.
func listLength[T any](e *story.Entry, items []T, limit int) int {
	var count counter
	encoder := json.NewEncoder(&count) // its line breaks stand for the commas
	err := encoder.Encode(e)
	for i := 0; i < len(items) && err == nil && int(count) <= limit; i++ {
		err = encoder.Encode(&items[i])
	}
	if err != nil {
		return limit + 1
	}
	return int(count)
}

type counter int

func (c *counter) Write(b []byte) (int, error) {
	*c += counter(len(b))
	return len(b), nil
}
