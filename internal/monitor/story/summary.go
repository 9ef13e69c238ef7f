package story

import (
	"cmp"
	"maps"
	"slices"

	"bt_executor/internal/bt"
)

// recentEntries is how much of the past a recap holds, counted in goal steps and sentences above Detail.
const recentEntries = 200

// Summary keeps the few entries that lead to the present, however long the story. The zero Summary is empty.
type Summary struct {
	count             uint64
	latest            *Entry
	stall             *Entry // a guardian's word that the executor is unresponsive, until that speaks again
	tree, state, stop numbered
	nodes             []numbered   // by UID-1: the latest change
	running           map[int]bool // the UIDs whose latest change was a start
	goals             []numbered   // every step of the open goals
	recent            []numbered

	sample  *Entry // the latest
	values  map[[2]string]Value
	reasons map[int]string
}

// numbered is an entry with its place in the story. Times cannot order them: a tick is one moment.
type numbered struct {
	*Entry
	place uint64
}

// Add takes the next entry.
func (s *Summary) Add(e *Entry) {
	s.count++
	n := numbered{e, s.count}
	if e.Kind == KindChange || e.Kind == KindSample || e.Kind == KindState {
		s.stall = nil
	}
	switch e.Kind {
	case KindRecap:
		*s = Summary{}
		for _, earlier := range e.Recap.Entries {
			s.Add(earlier)
		}
	case KindTree:
		s.forgetTree()
		s.tree, s.nodes, s.running, s.sample, s.values, s.reasons = n, nil, map[int]bool{}, nil, nil, nil
		if e.Tree != nil {
			s.nodes = make([]numbered, len(e.Tree.Nodes))
		}
	case KindChange:
		if e.UID >= 1 && e.UID <= len(s.nodes) {
			s.nodes[e.UID-1] = n
			delete(s.reasons, e.UID)
			if s.running[e.UID] = true; e.Change.To != bt.Running.String() {
				delete(s.running, e.UID)
			}
		}
	case KindGoal:
		if s.goals = append(s.goals, n); e.Goal.Over() {
			s.goals = slices.DeleteFunc(s.goals, func(step numbered) bool { return step.Goal.ID == e.Goal.ID })
		}
	case KindState:
		if e.State == Unresponsive {
			s.stall = e
		} else {
			s.state = n
		}
	case KindSample:
		s.addSample(e)
	}
	if s.latest = e; e.Stop {
		s.stop = n
	}
	if e.Goal != nil && e.Goal.Superseded() { // or a minute's updates would crowd out all else
		s.recent = slices.DeleteFunc(s.recent, func(step numbered) bool { return step.Goal != nil && step.Goal.ID == e.Goal.ID })
	} else if e.Notable() {
		s.recent = append(s.recent, n)
		s.recent = s.recent[max(0, len(s.recent)-recentEntries):]
	}
}

// forgetTree keeps only the words of the entry that told of the last tree, or every reload would add a whole tree to a recap.
func (s *Summary) forgetTree() {
	if i := slices.Index(s.recent, s.tree); i >= 0 {
		told := *s.tree.Entry
		told.Tree, s.recent[i].Entry = nil, &told
	}
}

func (s *Summary) addSample(e *Entry) {
	if s.sample == nil {
		s.values, s.reasons = map[[2]string]Value{}, map[int]string{}
	}
	s.sample = e
	maps.Copy(s.reasons, e.Sample.Reasons)
	for _, v := range e.Sample.Values {
		if key := [2]string{v.Board, v.Key}; v.Type == "" {
			delete(s.values, key)
		} else {
			s.values[key] = v
		}
	}
}

// clone is much quicker than a recap, which has to sort.
func (s *Summary) clone() Summary {
	c := *s
	c.nodes, c.goals, c.recent, c.values, c.reasons = slices.Clone(s.nodes), slices.Clone(s.goals), slices.Clone(s.recent), maps.Clone(s.values), maps.Clone(s.reasons)
	c.running = maps.Clone(s.running)
	return c
}

// Recap returns an entry that can stand for all that were added.
func (s *Summary) Recap(dropped uint64) *Entry {
	kept := slices.Concat([]numbered{s.tree, s.state, s.stop}, s.nodes, s.goals, s.recent)
	kept = slices.DeleteFunc(kept, func(n numbered) bool { return n.Entry == nil })
	slices.SortFunc(kept, func(a, b numbered) int { return cmp.Compare(a.place, b.place) })
	recap := &Recap{Entries: []*Entry{}, Dropped: dropped}
	for _, n := range slices.Compact(kept) {
		recap.Entries = append(recap.Entries, n.Entry)
	}
	if s.sample != nil {
		entry, sample := *s.sample, *s.sample.Sample
		sample.Reasons = maps.Clone(s.reasons)
		sample.Values = slices.SortedFunc(maps.Values(s.values), func(a, b Value) int {
			return cmp.Or(cmp.Compare(a.Board, b.Board), cmp.Compare(a.Key, b.Key))
		})
		entry.Sample = &sample
		recap.Entries = append(recap.Entries, &entry)
	}
	latest := cmp.Or(s.latest, new(Entry))
	return &Entry{Time: latest.Time, Uptime: latest.Uptime, Kind: KindRecap, Recap: recap}
}
