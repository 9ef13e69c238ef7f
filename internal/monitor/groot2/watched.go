package groot2

import (
	"cmp"
	"encoding/binary"
	"sync"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/monitor/story"
)

const (
	maxTransitions = 1000
	// wasStatus is added to the last status of a node that is idle again.
	wasStatus = 10
)

// watched is the tree that a Server shows.
type watched struct {
	tree   *bt.Tree
	nodes  []*bt.Node
	id     uuid.UUID // a new one tells Groot2 that the tree is another
	xml    encoder
	halted []bool // by UID-1

	recording   bool
	since       time.Time
	transitions []byte
}

// SetTree shows another tree, or with nil none. The nodes are those described, which a graft may have changed since.
func (w *watched) SetTree(tree *bt.Tree, nodes []*bt.Node, described *story.Tree) {
	w.tree, w.nodes, w.id, w.xml, w.halted, w.transitions = tree, nodes, uuid.New(), nil, nil, nil
	if tree != nil {
		w.xml = sync.OnceValues(func() ([]byte, error) { return treeXML(described) })
		w.halted = make([]bool, len(described.Nodes))
	}
}

// Changed takes an entry that tells of a change in the tree.
func (w *watched) Changed(e *story.Entry) {
	w.halted[e.UID-1] = e.Change.Halted
	if !w.recording {
		return
	}
	from, to, _ := e.Change.Statuses() // the engine's own
	for _, status := range steps(from, to) {
		w.transitions = appendTransition(w.transitions, e.Time.Sub(w.since), e.UID, status)
	}
	w.transitions = w.transitions[max(0, len(w.transitions)-maxTransitions*transitionSize):]
}

func (w *watched) takeTransitions() []byte {
	taken := w.transitions
	w.transitions = nil
	return taken
}

func (w *watched) statuses() []byte {
	b := make([]byte, 0, 3*len(w.halted))
	for i, n := range w.nodes {
		status := shown(n.Status())
		switch {
		case status != bt.Idle:
		case w.halted[i]:
			status = wasStatus + bt.Running
		case shown(n.Last()) != bt.Idle:
			status = wasStatus + n.Last()
		}
		b = append(binary.LittleEndian.AppendUint16(b, uint16(i+1)), byte(status))
	}
	return b
}

// blackboards copies the named instances' own values. It returns nil if no name is known.
func (w *watched) blackboards(names []string) map[string]map[string]any {
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	boards := map[string]map[string]any{}
	for _, instance := range w.tree.Instances() {
		if name := cmp.Or(instance.Path, instance.ID); wanted[name] {
			boards[name] = ownValues(instance.Blackboard)
		}
	}
	if len(boards) == 0 {
		return nil
	}
	return boards
}

func ownValues(board *bt.Blackboard) map[string]any {
	values := map[string]any{}
	for _, entry := range board.Entries() {
		switch owner, _ := board.Owner(entry.Key); {
		case owner != board:
		case entry.Value.Kind() == script.Other: // it may not leave the loop, and may be as large as a path
			values[entry.Key] = entry.Value.Brief()
		default:
			values[entry.Key] = entry.Value.Any()
		}
	}
	if len(values) == 0 {
		return nil // as BehaviorTree.CPP does
	}
	return values
}
