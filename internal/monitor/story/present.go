package story

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
)

// This file works out a Status from a story's entries.

// Status is what the executor was doing when it told the latest entry.
func (s *Summary) Status() *Status {
	status := new(Status)
	if state := cmp.Or(s.stall, s.state.Entry); state != nil {
		status.State = state.State
		_, status.StateReason, _ = strings.Cut(state.Text, ": ")
	}
	if s.stop.Entry != nil {
		if status.Stop = s.stop.AsStop(); s.stop.place < s.tree.place {
			status.Stop.UID = 0
		}
	}
	if len(s.nodes) > 0 {
		status.Tree, status.Result = s.tree.Tree.ID, bt.Idle.String()
		if root := s.nodes[0]; root.Entry != nil {
			status.Result, status.Reason = root.Change.To, s.reason(1)
		}
	}
	if status.State != Gone && status.State != Unresponsive {
		status.Running = s.working()
		if s.sample != nil {
			for _, problem := range s.sample.Sample.AllProblems() {
				status.Problems = append(status.Problems, problem.String())
			}
		}
	}
	status.Goals = s.openGoals(len(status.Running) > 0 || len(s.nodes) == 0 && status.State == Running)
	return status
}

func (s *Summary) reason(uid int) string {
	if reason, sampled := s.reasons[uid]; sampled {
		return reason
	}
	return s.nodes[uid-1].Change.Reason
}

// working lists the ends of the running paths: leaves, or a node such as Delay that itself waits.
func (s *Summary) working() (ends []Activity) {
	uids, parents := slices.Sorted(maps.Keys(s.running)), map[int]bool{}
	for _, uid := range uids {
		parents[s.tree.Tree.Nodes[uid-1].Parent] = true
	}
	for _, uid := range uids {
		if !parents[uid] {
			ends = append(ends, Activity{s.tree.Tree.Nodes[uid-1].Name, s.reason(uid)})
		}
	}
	return ends
}

// openGoals takes whether any leaf can want one. No cancel is asked of a server that is out of reach.
func (s *Summary) openGoals(anyWanted bool) (open []Activity) {
	var goals []*Goal
	accepted, unwanted := map[string]bool{}, map[string]bool{}
	for _, step := range s.goals {
		g := step.Goal
		if _, seen := accepted[g.ID]; !seen {
			goals = append(goals, g)
		}
		accepted[g.ID] = accepted[g.ID] || g.Step == ledger.Accepted || g.Step == ledger.Adopted
		unwanted[g.ID] = unwanted[g.ID] || g.Step != ledger.Sent && g.Step != ledger.Accepted
	}
	for _, g := range goals {
		name := ledger.GoalName(g.ID, g.Owner, g.Action)
		open = append(open, Activity{name, GoalWait(accepted[g.ID], anyWanted && !unwanted[g.ID])})
	}
	return open
}
