package executor

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/spelling"
)

// This file gives trees their root keys, and checks them.

// goalKey is the blackboard key that ~/goal writes.
const goalKey = "goal"

// keyed is a main tree or an order.
type keyed interface {
	Blackboard() *bt.Blackboard
	RootKeys() map[string]bt.KeyUse
	CheckKey(key string, value any) error
}

// supply is the last write to a root key from outside.
type supply struct {
	value  any // nil if it removed the key
	number uint64
}

// rootValues returns the parameters, then what was supplied since the start, then given.
func (e *Executor) rootValues(given map[string]any) map[string]any {
	values := map[string]any{}
	for _, key := range e.params.Keys(blackboardFamily) {
		values[key] = boardValue(e.params.AsWritten(blackboardFamily + "." + key))
	}
	for key, s := range e.supplied {
		if s.value != nil {
			values[key] = s.value
		}
	}
	maps.Copy(values, given)
	return values
}

func newBoard(values map[string]any) (*bt.Blackboard, error) {
	board := bt.NewBlackboard()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := board.Set(key, values[key]); err != nil {
			return nil, fmt.Errorf("blackboard key %q: %w", key, err)
		}
	}
	return board, nil
}

// checkKeys reports the values that a port cannot read: as an error if they were given for this tree.
// Any other is only a warning, since the tree may write the key before it reads it.
func checkKeys(tree keyed, values, given map[string]any) (warnings []string, _ error) {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := tree.CheckKey(key, values[key]); given[key] != nil {
			errs = append(errs, err)
		} else if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings, errors.Join(errs...)
}

// misspelt reports each given key that the tree does not use, if it is nearly one that the tree uses and
// that was not given. Any other may be meant for another tree.
func misspelt(id string, tree keyed, given map[string]any) error {
	used := tree.RootKeys()
	lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(used)), func(key string) bool { return given[key] != nil })
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if _, known := used[key]; known {
			continue
		}
		if hint := spelling.DidYouMean(key, lacking); hint != "" {
			errs = append(errs, fmt.Errorf("%s uses no blackboard key %q%s", id, key, hint))
		}
	}
	return errors.Join(errs...)
}

// lacksKey reports each key that the order's tree needs, and that nobody gives it.
func (o *order) lacksKey() error {
	// The main tree's guards are no worse off in an order than they are without one.
	guards := map[*bt.Element]bool{}
	for branch := range o.host.above {
		guards[branch.Element()] = true
	}
	inexcusable := func(n *bt.Node) bool {
		for ; n != nil && o.isMain; n = n.Parent() {
			if guards[n.Element()] {
				return false
			}
		}
		return true
	}
	var errs []error
	keys := o.graft.RootKeys()
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		readers := keys[key].NeededBy
		i := slices.IndexFunc(readers, inexcusable)
		comesLater := key == goalKey && o.keepTicking
		if i >= 0 && !keys[key].Created && !comesLater && o.graft.Blackboard().Get(key).IsNone() {
			errs = append(errs, fmt.Errorf("%s needs the blackboard key %q, which %s (%s) reads", o.id, key, readers[i].Name(), readers[i].Location()))
		}
	}
	return errors.Join(errs...)
}

// Supply writes a root key from outside, now and in every tree built later. nil removes it.
func (e *Executor) Supply(key string, value any) {
	e.supplies++
	e.supplied[key] = supply{value, e.supplies}
	var trees []keyed
	if e.main != nil {
		trees = append(trees, e.main)
	}
	if host := e.host(); host != e.main {
		trees = append(trees, host)
	}
	for _, t := range e.tasks {
		if t.main != e.main {
			trees = append(trees, t.main)
		}
	}
	if e.order != nil {
		trees = append(trees, e.order.graft)
		delete(e.order.given, key) // or that would win when it goes on after an interruption
	}
	for _, tree := range trees {
		e.write(tree, key, value)
	}
	if key == goalKey && value != nil && e.operator.TakeBack() {
		e.proceed("a new goal was given")
	}
	e.ticker.wake()
	e.saver.save(nil)
}

// supplySince gives a tree that is not in use yet the keys that were supplied after a count, and brings that up to date.
func (e *Executor) supplySince(tree keyed, count *uint64) {
	if *count == e.supplies {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(e.supplied)) {
		if s := e.supplied[key]; s.number > *count {
			e.write(tree, key, s.value)
		}
	}
	*count = e.supplies
}

func (e *Executor) write(tree keyed, key string, value any) {
	if value == nil {
		tree.Blackboard().Unset(key)
	} else if err := tree.Blackboard().Set(key, value); err != nil {
		e.log.Error(fmt.Sprintf("blackboard key %q: %v", key, err))
	}
}
