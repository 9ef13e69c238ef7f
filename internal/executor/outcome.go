package executor

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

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

// resultKept is how long the state file keeps an order's end after its caller has been told, in case that was lost in a crash.
const resultKept = 10 * time.Second

// ending is how an order has ended.
type ending struct {
	goal    *ros.ServerGoal
	outcome Outcome
	reason  string
	keys    []bt.Key // that its tree wrote
}

// end halts an order if it runs, and then wants a call of proceed. Its caller gets the result once
// the tree's clean-ups and goals have ended, and a restart would not run it again.
func (e *Executor) end(o *order, outcome Outcome, reason string) {
	o.over = true
	e.queue = slices.DeleteFunc(e.queue, func(other *order) bool { return other == o })
	end := e.noteEnd(ending{goal: o.goal, outcome: outcome, reason: reason})
	answer := func(unsettled error) { e.answer(end, unsettled) }
	if o.place != nil {
		end.keys = o.place.Keys
	}
	switch graft := o.graft; {
	case o == e.order:
		e.interrupt(graft.Root(), reason)
		e.retire(o)
		end.keys = graft.Blackboard().Written()
		e.awaitEnd(graft, func(err error) {
			end.keys = graft.Blackboard().Written()
			answer(err)
		})
	case o.interrupted != nil:
		e.awaitEnd(o.interrupted, answer)
	case o.place != nil:
		e.awaitGoals(e.stopDeadline(), answer)
	default:
		answer(nil)
	}
	e.ordersChanged()
}

func (e *Executor) noteEnd(end ending) *ending {
	if e.unanswered++; e.saver != nil {
		e.ended = append(e.ended[max(0, len(e.ended)+1-maxOrders):], &end)
	}
	return &end
}

// answer takes the error of goals that did not end.
func (e *Executor) answer(end *ending, unsettled error) {
	state := ros.GoalAborted
	switch {
	case unsettled != nil:
		end.outcome, end.reason = Failed, end.reason+"; "+unsettled.Error()
	case end.outcome == Done:
		state = ros.GoalSucceeded
	case end.outcome == Cancelled || end.goal.State() == ros.GoalCanceling:
		end.outcome, state = Cancelled, ros.GoalCanceled
	}
	var outputs []rosmsg.Message
	var tooLong []string
	finish := func() {
		reason := end.reason
		if e.unanswered--; tooLong != nil {
			reason += "; too long for the outputs: " + strings.Join(tooLong, ", ")
		}
		end.goal.Accept() // also one that is refused, since a rejection can carry no reason
		end.goal.Finish(state, rosmsg.Message{"success": end.outcome == Done, "reason": reason, "outcome": string(end.outcome), "outputs": outputs})
		if e.saver != nil {
			e.node.Loop.After(resultKept, func() { e.ended = slices.DeleteFunc(e.ended, func(other *ending) bool { return other == end }) })
		}
	}
	if keys := end.keys; len(keys) > 0 {
		e.node.Loop.Aside(func() { outputs, tooLong = outputsOf(keys) }, func() { e.saver.save(finish) })
	} else {
		e.saver.save(finish)
	}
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
