package monitor

import (
	"maps"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// board follows the keys that one blackboard owns. A remapped key shows once, where it lives.
type board struct {
	*bt.Blackboard
	path string
	told map[string]toldValue
}

type toldValue struct {
	version uint64
	story.Value
}

func boardsOf(tree *bt.Tree) []*board {
	if tree == nil {
		return nil
	}
	var boards []*board
	seen := map[*bt.Blackboard]bool{}
	for _, instance := range tree.Instances() {
		if !seen[instance.Blackboard] {
			seen[instance.Blackboard] = true
			boards = append(boards, &board{instance.Blackboard, instance.Path, map[string]toldValue{}})
		}
	}
	return boards
}

// appendChanges adds the values that differ from those last told. Only keys that were written are put into words.
func (b *board) appendChanges(values []story.Value) []story.Value {
	for _, key := range slices.Sorted(maps.Keys(b.told)) {
		if b.Get(key).IsNone() {
			delete(b.told, key)
			values = append(values, story.Value{Board: b.path, Key: key})
		}
	}
	for _, entry := range b.Entries() {
		told, version := b.told[entry.Key], b.Cell(entry.Key).Version()
		if owner, _ := b.Owner(entry.Key); owner != b.Blackboard || told.version == version {
			continue
		}
		v := story.Value{Board: b.path, Key: entry.Key, Type: entry.Value.Kind().String(), Text: clip(entry.Value.Brief())}
		if v != told.Value {
			values = append(values, v)
		}
		b.told[entry.Key] = toldValue{version, v}
	}
	return values
}
