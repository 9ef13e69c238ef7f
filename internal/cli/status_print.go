package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
)

// nodeStatus is one executor's answer to status.
type nodeStatus struct {
	node string
	*story.Status
}

// statusJSON has the keys that docs/service.md promises.
type statusJSON struct {
	Node        string           `json:"node"`
	State       string           `json:"state"`
	StateReason string           `json:"state_reason"`
	Tree        string           `json:"tree"`
	TreeStatus  string           `json:"tree_status"`
	TreeReason  string           `json:"tree_reason"`
	Running     []story.Activity `json:"running"`
	Goals       []story.Activity `json:"goals"`
	Orders      []story.Order    `json:"orders"`
	Problems    []string         `json:"problems"`
	LastStop    *stopJSON        `json:"last_stop"`
}

type stopJSON struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// printStatuses fails if a tree has met an error.
func printStatuses(out io.Writer, found []nodeStatus, asJSON bool) error {
	if asJSON {
		var all []statusJSON
		for _, s := range found {
			all = append(all, s.forJSON())
		}
		if err := printJSON(out, all); err != nil {
			return err
		}
	} else {
		for i, s := range found {
			if i > 0 {
				fmt.Fprintln(out)
			}
			fmt.Fprintf(out, "%-11s%s\n", "Node", printable.Line(s.node))
			s.Print(out, time.Since(s.Stop.Time))
		}
	}
	if slices.ContainsFunc(found, func(s nodeStatus) bool { return s.State == story.Faulted }) {
		return errReported
	}
	return nil
}

func (s nodeStatus) forJSON() statusJSON {
	j := statusJSON{
		Node: s.node, State: s.State, StateReason: s.StateReason, Tree: s.Tree, TreeStatus: s.Result, TreeReason: s.Reason,
		Running: neverNull(s.Running), Goals: neverNull(s.Goals), Orders: neverNull(s.Orders), Problems: neverNull(s.Problems),
	}
	if s.Stop.Text != "" {
		j.LastStop = &stopJSON{s.Stop.Time.UTC(), s.Stop.Text}
	}
	return j
}

func neverNull[T any](list []T) []T { return append([]T{}, list...) }
