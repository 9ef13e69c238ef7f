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

// newBoard makes a blackboard that holds the parameters, then what was supplied since the start, then given.
func (e *Executor) newBoard(given map[string]any) (_ *bt.Blackboard, values map[string]any, _ error) {
	values = map[string]any{}
	for _, key := range e.params.Keys(blackboardFamily) {
		values[key] = boardValue(e.params.Get(blackboardFamily + "." + key))
	}
	maps.Copy(values, e.supplied)
	maps.Copy(values, given)
	board := bt.NewBlackboard()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := board.Set(key, values[key]); err != nil {
			return nil, nil, fmt.Errorf("blackboard key %q: %w", key, err)
		}
	}
	return board, values, nil
}

// checkKeys reports the values that a port cannot read: as an error if they were given for this tree.
// Any other is only a warning, since the tree may write the key before it reads it.
func (e *Executor) checkKeys(tree keyed, values, given map[string]any) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := tree.CheckKey(key, values[key]); given[key] != nil {
			errs = append(errs, err)
		} else {
			e.warn(err)
		}
	}
	return errors.Join(errs...)
}

// misspelt reports each given key that the tree does not use, if it is nearly one that the tree uses and
// that was not given. Any other may be meant for another tree.
func misspelt(id string, tree keyed, given map[string]any) error {
	used := tree.RootKeys()
	lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(used)), func(key string) bool { return given[key] != nil })
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(given)) {
		_, known := used[key]
		if hint := spelling.DidYouMean(key, lacking); !known && hint != "" {
			errs = append(errs, fmt.Errorf("%s uses no blackboard key %q%s", id, key, hint))
		}
	}
	return errors.Join(errs...)
}

// lacksKey reports each key that the order's tree needs, and that nobody gives it.
func (o *order) lacksKey() error {
	// The main tree's guards are no worse off in an order than they are without one.
	excused := func(n *bt.Node) bool {
		for ; n != nil && o.isMain(); n = n.Parent() {
			if slices.ContainsFunc(o.host.above(), func(branch *bt.Node) bool { return branch.Element() == n.Element() }) {
				return true
			}
		}
		return false
	}
	var errs []error
	keys := o.graft.RootKeys()
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		readers := slices.DeleteFunc(keys[key].NeededBy, excused)
		comesLater := key == goalKey && o.keepTicking
		if len(readers) > 0 && !keys[key].Created && !comesLater && o.graft.Blackboard().Get(key).IsNone() {
			errs = append(errs, fmt.Errorf("%s needs the blackboard key %q, which %s (%s) reads", o.id, key, readers[0].Name(), readers[0].Location()))
		}
	}
	return errors.Join(errs...)
}

// Supply writes a root key from outside, now and in every tree built later. nil removes it.
func (e *Executor) Supply(key string, value any) {
	e.supplied[key] = value
	if value == nil {
		delete(e.supplied, key)
	}
	var trees []keyed
	if e.main != nil {
		trees = append(trees, e.main)
	}
	if host := e.host(); host != e.main {
		trees = append(trees, host)
	}
	if e.order != nil {
		trees = append(trees, e.order.graft)
	}
	for _, tree := range trees {
		if value == nil {
			tree.Blackboard().Unset(key)
		} else if err := tree.Blackboard().Set(key, value); err != nil {
			e.log.Error(fmt.Sprintf("blackboard key %q: %v", key, err))
		}
	}
	if key == goalKey && value != nil && e.operator.TakeBack() {
		e.proceed("a new goal was given")
	}
	e.ticker.wake()
}
