package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

// Endings is a set of the ways in which a node's run can end.
type Endings uint8

// The ways.
const (
	Succeeded Endings = 1 << iota
	Failed
	Halted
)

func (e Endings) names() (names []string) {
	for i, name := range []string{"success", "failure", "halt"} {
		if e&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// String lists them, as in "failure, halt".
func (e Endings) String() string { return strings.Join(e.names(), ", ") }

// Reach says what became of a node of a tree file. A tree that has an error is a single one, which nothing reaches.
type Reach struct {
	File           string
	Line           int
	Name           string
	Tree           string // the ID, if it is that tree's top node
	Under          int    // how many nodes of its tree are
	Broken         bool
	Reached        bool
	Possible, Seen Endings

	id reachID
}

// reachID is the same for every use of one element, in any scenario.
type reachID struct {
	file, tree string
	index      int // depth first
}

// reach lists the nodes of every tree that was loaded. A reload's file adds only trees with new IDs:
// the others stand for an edit of what is counted already. The navigator's files stand each for itself.
func (r *run) reach() (all []Reach) {
	played := r.played()
	counted := map[string]bool{}
	for _, file := range r.files {
		d, outcomes := r.documents[file], btxml.Outcomes{}
		for _, id := range d.TreeIDs() {
			if counted[id] && !r.navigates {
				continue
			}
			counted[id] = true
			root, err := d.Root(id)
			if err != nil {
				all = append(all, Reach{File: d.Files()[0], Tree: id, Broken: true, Possible: Succeeded, id: reachID{absolute(file), id, -1}})
				continue
			}
			first, index := len(all), 0
			walk(root, func(e *bt.Element) {
				n := Reach{File: e.File, Line: e.Line, Name: e.Name, Under: counts(e) - 1, Possible: endingsOf(outcomes.Of(e)), id: r.reachID(file, root, id, index)}
				n.Reached, n.Seen = played[n.id].Reached, played[n.id].Seen
				if index++; !e.Spec.Slot {
					all = append(all, n)
				}
			})
			if first < len(all) {
				all[first].Tree = id
			}
		}
	}
	return all
}

// counts returns how many nodes, at and under e, coverage counts. An Orders only keeps a place.
func counts(top *bt.Element) (n int) {
	walk(top, func(e *bt.Element) {
		if !e.Spec.Slot {
			n++
		}
	})
	return n
}

func endingsOf(results bt.Results) (endings Endings) {
	for status, ending := range map[bt.Status]Endings{bt.Success: Succeeded, bt.Failure: Failed, bt.Running: Halted} {
		if results.Has(status) {
			endings |= ending
		}
	}
	return endings
}

func absolute(file string) string {
	if path, err := filepath.Abs(file); err == nil {
		return path
	}
	return file
}

func (r *run) reachID(file string, root *bt.Element, tree string, index int) reachID {
	if file == "" && root.File == r.documents[""].Files()[0] { // which is on no disk
		return reachID{root.File, tree, index}
	}
	return reachID{absolute(root.File), tree, index}
}

// played joins what the roles of each element did.
func (r *run) played() map[reachID]Reach {
	played, next := map[reachID]Reach{}, map[*bt.Instance]int{}
	for _, n := range r.roles {
		in := n.Instance()
		id := r.reachID(n.tree.file, in.Root.Element(), in.ID, next[in])
		next[in]++
		played[id] = Reach{Reached: played[id].Reached || n.reached, Seen: played[id].Seen | n.seen}
	}
	return played
}

// Coverage is what several scenarios did together, by file and line.
type Coverage []Reach

// Cover joins the results.
func Cover(results []*Result) (all Coverage) {
	places := map[reachID]int{}
	for _, result := range results {
		for _, n := range result.Nodes {
			if i, known := places[n.id]; known {
				all[i].Reached, all[i].Seen = all[i].Reached || n.Reached, all[i].Seen|n.Seen
			} else {
				places[n.id], all = len(all), append(all, n)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Reach) int { return cmp.Or(cmp.Compare(a.id.file, b.id.file), cmp.Compare(a.Line, b.Line)) })
	return all
}

// Unreached lists the nodes that no scenario ticked, without those under them, and counts them all.
func (c Coverage) Unreached() (tops []Reach, count int) {
	for i := 0; i < len(c); i++ {
		if n := c[i]; !n.Reached {
			tops, count, i = append(tops, n), count+1+n.Under, i+n.Under
		}
	}
	return tops, count
}

// Endings counts the successes, failures and halts that the nodes can have, and those that they had.
func (c Coverage) Endings() (seen, possible int) {
	for _, n := range c {
		seen, possible = seen+len((n.Seen&n.Possible).names()), possible+len(n.Possible.names())
	}
	return seen, possible
}
