package executor

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor/story"
)

// This file hands the place of a main tree on to the one that replaces it.

// maxAfresh bounds the list of what starts afresh.
const maxAfresh = 10

// left is the place of the last main tree, while none is shown.
type left struct {
	id    string
	place *bt.Place
}

// placeFor returns the place that a main tree has or is to take, or nil.
func (e *Executor) placeFor(main *mainTree, of func(*bt.Tree) *bt.Place) *bt.Place {
	switch {
	case e.shown == main.Tree:
		return of(main.Tree)
	case e.resets:
	case e.shown != nil && e.shown.ID() == main.ID():
		return of(e.shown)
	case e.shown == nil && e.left.id == main.ID():
		return e.left.place
	}
	return nil
}

// handOn is for the moment before another tree is shown: the main tree, or none.
func (e *Executor) handOn(tree *bt.Tree) {
	if tree == nil {
		e.left = left{e.shown.ID(), e.shown.Place()}
		return
	}
	if place := e.placeFor(e.main, (*bt.Tree).Place); place != nil {
		e.tellAfresh(tree.Root(), tree.Resume(place))
	}
	e.left, e.resets = left{}, false
}

func (e *Executor) tellAfresh(n *bt.Node, afresh []string) {
	if len(afresh) > 0 {
		e.monitor.Note(story.Warn, n, startsAfresh(afresh))
	}
}

// whatIsKept says what a main tree that has been loaded would make of the place.
func (e *Executor) whatIsKept(main *mainTree) string {
	afresh := []string{main.ID()}
	if place := e.placeFor(main, (*bt.Tree).Place); place != nil {
		afresh = main.WouldRestart(place)
	}
	for _, o := range e.queue {
		if o.place != nil && e.main != nil && e.main.digests[o.id] != main.digests[o.id] {
			afresh = append(afresh, "an interrupted order for "+o.id+", where that tree has been edited")
		}
	}
	if len(afresh) == 0 {
		return "nothing starts afresh"
	}
	return startsAfresh(afresh)
}

func startsAfresh(list []string) string {
	if len(list) > maxAfresh {
		list = append(list[:maxAfresh-1], fmt.Sprintf("and %d more", len(list)-maxAfresh+1))
	}
	return "starts afresh: " + strings.Join(list, "; ")
}
