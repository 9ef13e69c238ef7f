package groot2

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

const transitionSize = 9

// appendTransition writes 48 bits of microseconds, the UID and the new status.
func appendTransition(b []byte, since time.Duration, uid int, status bt.Status) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(max(since.Microseconds(), 0)))
	b = binary.LittleEndian.AppendUint16(b[:len(b)-2], uint16(uid))
	return append(b, byte(status))
}

// shown is a status as BehaviorTree.CPP reports it: there, a skipped node stays idle.
func shown(status bt.Status) bt.Status {
	if status == bt.Skipped {
		return bt.Idle
	}
	return status
}

// steps returns the statuses that Groot2 hears of for a change.
func steps(from, to bt.Status) []bt.Status {
	return slices.Compact(story.Steps(shown(from), shown(to)))[1:]
}

// Export gathers a story's transitions for a .btlog, the file that Groot2 replays.
// Such a file holds one tree, so the transitions of each different tree are kept apart.
type Export struct {
	trees   []*exported
	known   map[[sha256.Size]byte]*exported // by the hash of their JSON
	current *exported
	latest  time.Time
}

type exported struct {
	*story.Tree
	start       time.Time
	statuses    []bt.Status // by UID-1
	transitions []byte
}

// Add takes the next entry, which has passed its Check.
func (x *Export) Add(e *story.Entry) {
	x.latest = e.Time
	switch e.Kind {
	case story.KindTree:
		x.load(e.Tree, nil)
	case story.KindChange:
		if _, to, _ := e.Change.Statuses(); x.current != nil && e.UID >= 1 && e.UID <= len(x.current.Nodes) {
			x.current.move(e.Time, e.UID, to)
		}
	case story.KindRecap:
		var tree *story.Tree
		statuses := map[int]bt.Status{}
		for _, earlier := range e.Recap.Entries {
			switch earlier.Kind {
			case story.KindTree:
				tree = earlier.Tree
				clear(statuses)
			case story.KindChange:
				_, statuses[earlier.UID], _ = earlier.Change.Statuses()
			}
		}
		x.load(tree, statuses)
	}
}

// load makes tree the current one, with the given statuses by UID.
func (x *Export) load(tree *story.Tree, statuses map[int]bt.Status) {
	if x.current = nil; tree == nil {
		return
	}
	text, _ := json.Marshal(tree) // texts and numbers always encode
	hash := sha256.Sum256(text)
	if x.known == nil {
		x.known = map[[sha256.Size]byte]*exported{}
	}
	if x.current = x.known[hash]; x.current == nil {
		x.current = &exported{Tree: tree, start: x.latest, statuses: make([]bt.Status, len(tree.Nodes))}
		x.trees, x.known[hash] = append(x.trees, x.current), x.current
	}
	for i, status := range x.current.statuses {
		if status != statuses[i+1] {
			x.current.move(x.latest, i+1, statuses[i+1])
		}
	}
}

func (t *exported) move(at time.Time, uid int, to bt.Status) {
	for _, status := range steps(t.statuses[uid-1], to) {
		t.transitions = appendTransition(t.transitions, at.Sub(t.start), uid, status)
	}
	t.statuses[uid-1] = to
}

// File returns the .btlog of the nth different tree, counted from 1. With 0 there must be only one.
func (x *Export) File(n int) ([]byte, error) {
	switch {
	case len(x.trees) == 0:
		return nil, errors.New("the recording holds no tree")
	case n == 0 && len(x.trees) == 1:
		n = 1
	case n < 1 || n > len(x.trees):
		var list strings.Builder
		for i, t := range x.trees {
			fmt.Fprintf(&list, "\n  --tree %d  %q, %d nodes, from %s", i+1, t.ID, len(t.Nodes), t.start.Format(time.DateTime))
		}
		return nil, errors.New("a .btlog holds one tree; choose one of the recording's:" + list.String())
	}
	t := x.trees[n-1]
	xml, err := treeXML(t.Tree)
	if err != nil {
		return nil, err
	}
	file := binary.LittleEndian.AppendUint32([]byte("BTCPP4-FileLogger2\x01"), uint32(len(xml)))
	file = binary.LittleEndian.AppendUint64(append(file, xml...), uint64(t.start.UnixMicro()))
	return append(file, t.transitions...), nil
}
