package executor

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file ends an order, and tells its caller how.

// Outcome is how an order ended, as ExecuteTree's result spells it.
type Outcome string

// The outcomes; ExecuteTree.action explains them.
const (
	Done      Outcome = "done"
	Failed    Outcome = "failed"
	Cancelled Outcome = "cancelled"
	Displaced Outcome = "displaced"
	Refused   Outcome = "refused"
)

// setback is the outcome of an order that cannot go on.
func (o *order) setback() Outcome {
	if o == o.e.order || o.place != nil {
		return Failed
	}
	return Refused
}

// end halts an order if it runs, and then wants a call of proceed. Its caller gets the result once
// the tree's clean-ups and goals have ended, and a restart would not run it again.
func (e *Executor) end(o *order, outcome Outcome, reason string) {
	o.over = true
	e.queue = slices.DeleteFunc(e.queue, func(other *order) bool { return other == o })
	e.unanswered++
	switch {
	case o == e.order:
		graft := o.graft
		e.interrupt(graft.Root(), reason)
		e.retire(o)
		e.awaitEnd(graft, func(err error) { o.answer(outcome, reason, graft.Blackboard().Written(), err) })
	case o.interrupted != nil:
		e.awaitEnd(o.interrupted, func(err error) { o.answer(outcome, reason, o.place.Keys, err) })
	case o.place != nil:
		e.awaitGoals(e.stopDeadline(), func(err error) { o.answer(outcome, reason, o.place.Keys, err) })
	default:
		o.answer(outcome, reason, nil, nil)
	}
	e.ordersChanged()
}

// answer takes the error of goals that did not end.
func (o *order) answer(outcome Outcome, reason string, keys []bt.Key, unsettled error) {
	e, state := o.e, ros.GoalAborted
	switch {
	case unsettled != nil:
		outcome, reason = Failed, reason+"; "+unsettled.Error()
	case outcome == Done:
		state = ros.GoalSucceeded
	case o.goal.State() == ros.GoalCanceling:
		outcome, state = Cancelled, ros.GoalCanceled
	}
	var outputs []rosmsg.Message
	var tooLong []string
	finish := func() {
		e.saver.save(func() {
			if e.unanswered--; tooLong != nil {
				reason += "; too long for the outputs: " + strings.Join(tooLong, ", ")
			}
			o.goal.Finish(state, rosmsg.Message{"success": outcome == Done, "reason": reason, "outcome": string(outcome), "outputs": outputs})
		})
	}
	if len(keys) == 0 {
		finish()
		return
	}
	e.node.Loop.Aside(func() { outputs, tooLong = outputsOf(keys) }, finish)
}

// outputsOf returns a bt_executor/Entry for each key, as text that a port reads back, while they fit a literal's limit together.
func outputsOf(keys []bt.Key) (outputs []rosmsg.Message, tooLong []string) {
	room := literal.MaxSize
	for _, key := range keys {
		if key.Value.IsNone() || strings.HasPrefix(key.Name, "_") {
			continue
		}
		text := key.Value.String()
		if key.Value.Kind() == script.Other {
			data, _ := json.Marshal(plain(key.Value)) // which has only what JSON has
			text = string(data)
		}
		if len(text) > room {
			tooLong = append(tooLong, key.Name)
			continue
		}
		room -= len(text)
		outputs = append(outputs, rosmsg.Message{"key": key.Name, "value": text})
	}
	return outputs, tooLong
}

// plain returns a value as JSON has it. A number that it lacks becomes text.
func plain(v bt.Value) any {
	if fields, ok := v.Record(); ok {
		record := map[string]any{}
		for name, field := range fields {
			record[name] = plain(script.ValueOf(field))
		}
		return record
	}
	if length, ok := v.Len(); ok {
		list := make([]any, length)
		for i := range list {
			list[i] = plain(v.Item(i))
		}
		return list
	}
	switch x := v.Any().(type) {
	case float64:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return literal.FormatFloat(x)
		}
	case nil, bool, string, int64, uint64:
	default:
		return fmt.Sprint(x)
	}
	return v.Any()
}
