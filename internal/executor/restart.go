package executor

import (
	"fmt"
	"maps"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

// This file says what the state file holds, and goes on from it at a start.

// restart is what the executor knows of its state file.
type restart struct {
	saver    *saver           // nil without a file
	found    *statefile.State // until a tree has been loaded
	work     string           // see statefile.State
	atStart  map[string]any   // the blackboard parameters
	setAside string           // why the file was
	ended    []*ending        // the orders that have, lately
	workDone bool             // under until=done
}

// currentState returns nil if a start has nothing to go on with. It needs a main tree, or the state that was found.
func (e *Executor) currentState() *statefile.State {
	var orders []statefile.Order
	var ended []statefile.Ended
	for _, o := range e.orders() {
		if o.goal.State() == ros.GoalCanceling {
			ended = append(ended, statefile.Ended{ID: o.goal.ID, Outcome: string(Cancelled), Reason: cancelledReason})
		} else {
			orders = append(orders, o.stored())
		}
	}
	for _, end := range e.ended {
		ended = append(ended, statefile.Ended{ID: end.goal.ID, Outcome: string(end.outcome), Reason: end.reason, Keys: end.keys})
	}
	if e.main == nil {
		s := *e.found
		s.Orders, s.Ended = orders, ended
		return &s
	}
	s := &statefile.State{Node: e.node.Identity().FullName(), Main: e.main.ID(), Work: e.work, Orders: orders, Ended: ended}
	s.Trees = map[string]statefile.Digest{s.Main: e.main.digests[s.Main]}
	for _, o := range orders {
		s.Trees[o.Tree] = e.main.digests[o.Tree]
	}
	if e.workDone && orders == nil {
		return nil
	} else if e.workDone {
		return s
	}
	s.Place.Place = e.placeFor(e.main, (*bt.Tree).PlaceToSave)
	for _, key := range slices.Sorted(maps.Keys(e.supplied)) {
		s.Supplied = append(s.Supplied, bt.Key{Name: key, Value: script.ValueOf(e.supplied[key].value), Over: e.startDigest(key)})
	}
	return s
}

func (e *Executor) startDigest(key string) bt.Digest {
	return bt.DigestOf(script.ValueOf(e.atStart[key]))
}

// wantMain says whether the main tree is to do its own work, now and after a restart.
func (e *Executor) wantMain(wanted bool) {
	switch e.mainWanted, e.work = wanted, ""; {
	case wanted == e.params.Bool("run_main_tree"):
	case wanted:
		e.work = statefile.WorkRuns
	default:
		e.work = statefile.WorkIdles
	}
	e.saver.save(nil)
}

func (o *order) stored() statefile.Order {
	stored := statefile.Order{ID: o.goal.ID, Tree: o.id, KeepTicking: o.keepTicking, Queue: o.queue, Priority: o.priority, Admitted: o.admitted}
	if stored.Place.Place = o.place; o == o.e.order {
		stored.Place.Place = o.graft.PlaceToSave()
	}
	for _, key := range slices.Sorted(maps.Keys(o.given)) {
		stored.Given = append(stored.Given, bt.Key{Name: key, Value: script.ValueOf(o.given[key])})
	}
	return stored
}

// readState serves the file's orders at once, so that their callers find them again.
func (e *Executor) readState(file statefile.File, server *ros.ActionServer) error {
	data, err := file.Read()
	if err != nil {
		return fmt.Errorf("state_file: %w", err)
	}
	if e.saver, e.atStart = newSaver(e, file), e.rootValues(nil); data == nil {
		return nil
	}
	if e.found, err = statefile.Decode(data); err != nil {
		return e.setStateAside(err.Error())
	}
	if e.found.Node != e.node.Identity().FullName() {
		return e.setStateAside("it is that of the node " + e.found.Node)
	}
	for _, stored := range e.found.Ended {
		e.answer(e.noteEnd(ending{server.Restore(stored.ID, nil), Outcome(stored.Outcome), stored.Reason, stored.Keys}), nil)
	}
	for _, stored := range e.found.Orders {
		o := &order{
			e: e, goal: server.Restore(stored.ID, nil), id: stored.Tree, given: map[string]any{},
			keepTicking: stored.KeepTicking, queue: stored.Queue, priority: stored.Priority, admitted: stored.Admitted, place: stored.Place.Place,
		}
		for _, key := range stored.Given {
			o.given[key.Name] = key.Value.Any()
		}
		if o.admitted {
			e.queue = append(e.queue, o)
		} else {
			e.coming = append(e.coming, o)
		}
	}
	return nil
}

func (e *Executor) setStateAside(why string) error {
	name, err := e.saver.file.SetAside()
	if err != nil {
		return fmt.Errorf("state_file: %s cannot be used (%s), nor set aside: %w", e.saver.file.Name(), why, err)
	}
	e.found, e.setAside = nil, fmt.Sprintf("%s has been set aside as %s, and the mission starts afresh: %s", e.saver.file.Name(), name, why)
	e.log.Error(e.setAside)
	e.endOrders(e.setAside)
	return nil
}

// takeState is for the first main tree, before it is installed. It takes all of the state that was found, or none.
func (e *Executor) takeState(main *mainTree) error {
	s := e.found
	if s == nil {
		return nil
	}
	if s.Main != main.ID() {
		return e.setStateAside("it is from the tree " + s.Main)
	}
	for _, id := range slices.Sorted(maps.Keys(s.Trees)) {
		if s.Trees[id] != main.digests[id] {
			return e.setStateAside("it is from another tree: " + id + " has been edited since")
		}
	}
	for _, key := range s.Supplied {
		if _, since := e.supplied[key.Name]; !since && key.Over == e.startDigest(key.Name) {
			e.supplies++
			e.supplied[key.Name] = supply{key.Value.Exact(), e.supplies}
			e.write(main, key.Name, key.Value.Exact())
		}
	}
	e.found, e.work, e.left = nil, s.Work, left{s.Main, s.Place.Place}
	e.monitor.Note(story.Info, main.top, fmt.Sprintf("going on from %s (orders: %d)", e.saver.file.Name(), len(e.orders())))
	return nil
}

// worksAtActivation reports whether the main tree is to do its own work.
func (e *Executor) worksAtActivation() bool {
	work := e.work
	if e.activated {
		work = ""
	}
	return e.document.MainTree() != "" && work != statefile.WorkIdles && (work == statefile.WorkRuns || e.params.Bool("run_main_tree"))
}

// digestsOf runs away from the loop. A tree that has an error has none.
func digestsOf(document *btxml.Document) map[string]statefile.Digest {
	digests, known := map[string]statefile.Digest{}, bt.Digests{}
	for _, id := range document.TreeIDs() {
		if root, err := document.Root(id); err == nil {
			digests[id] = statefile.Digest(known.Of(root))
		}
	}
	return digests
}
