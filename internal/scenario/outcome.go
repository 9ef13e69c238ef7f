package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	btscript "bt_executor/internal/bt/script"
	"bt_executor/internal/executor"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/yamlfile"
)

// This file has the expectations about orders.

// The outcomes that need more than a comparison.
const (
	outcomeCancelled = string(executor.Cancelled)
	outcomeRefused   = string(executor.Refused)
	outcomeLost      = "lost" // our word for one that a restart has forgotten
)

var outcomes = []string{string(executor.Done), string(executor.Failed), outcomeCancelled, string(executor.Displaced), outcomeRefused, outcomeLost, nameAny}

// allowance is an expectation that some orders are refused.
type allowance struct {
	names []string
	span
}

// ordersBefore returns, by name, the orders that are sent before a window's end.
func (r *run) ordersBefore(window span) map[string][]*order {
	orders := map[string][]*order{}
	for c, at := range r.allCommands {
		if c.order != nil && at < window.to {
			orders[c.order.name] = append(orders[c.order.name], c.order)
		}
	}
	return orders
}

func (r *run) checkOrderName(e entry, name string, orders map[string][]*order, window span) bool {
	if orders[name] == nil && name != "" {
		r.Errorf(e.Line, "no order called %.80q is sent before %v%s", name, window.to, hintAmong(name, orders))
	}
	return orders[name] != nil
}

func (r *run) aimAtOrders(p *pattern, keys record, window span) {
	e, orders := keys[string(kindOrder)], r.ordersBefore(window)
	if name := e.Value.Value; name == nameAny && orders[name] == nil && len(orders) > 0 {
		p.names = slices.Sorted(maps.Keys(orders))
	} else if p.names = []string{name}; !r.checkOrderName(e, name, orders, window) {
		return
	}
	if !keys.Has("outcome") {
		r.Errorf(e.Line, "say how the order is to end, such as outcome: done; outcome: any takes every end")
	}
	switch p.outcome = r.choice(keys["outcome"], outcomes...); p.outcome {
	case nameAny:
		p.outcome = ""
	case outcomeRefused:
		if count := keys["count"]; !keys.Has("count") || count.Value.Value != "0" {
			r.mayBeRefused = append(r.mayBeRefused, allowance{p.names, window})
		}
	case outcomeCancelled:
		r.needCause(e, window, "cancels it", func(c command) bool { return c.verb == verbCancelOrder && slices.Contains(p.names, c.Value.Value) })
	case outcomeLost:
		r.needCause(e, window, "restarts the executor", func(c command) bool { return c.verb == verbRestart })
	}
	if !keys.Has("outputs") {
		if keys.Has("tolerance") {
			r.Errorf(keys["tolerance"].Line, "tolerance needs outputs")
		}
		return
	}
	for _, pair := range r.pairs(keys["outputs"]) {
		writes := func(name string) bool {
			return slices.ContainsFunc(orders[name], func(o *order) bool { return r.writes(o.tree, pair.Name) })
		}
		if !slices.ContainsFunc(p.names, writes) {
			r.Errorf(pair.Line, "no node of the order's tree writes {%s}, so it is no output", pair.Name)
		}
		p.outputs = append(p.outputs, output{pair.Name, r.keyValue(pair)})
	}
}

// needCause refuses an outcome that no step brings about.
func (r *run) needCause(e entry, window span, what string, causes func(command) bool) {
	for c, at := range r.allCommands {
		if at < window.to && causes(c) {
			return
		}
	}
	about := "order"
	if r.navigates {
		about = "goal"
	}
	r.Errorf(e.Line, "no step %s before %v, so this says nothing about the %s", what, window.to, about)
}

// differInOutputs says how those of an order's result differ from the pattern's, or returns "".
func (p *pattern) differInOutputs(result rosmsg.Message) string {
	for _, want := range p.outputs {
		given := result.List("outputs")
		i := slices.IndexFunc(given, func(e rosmsg.Message) bool { return e.Text("key") == want.name })
		if i < 0 {
			return fmt.Sprintf("no output {%s}", want.name)
		}
		text := given[i].Text("value")
		is := func(got bt.Value) bool { return isValue(got, want.value, p.tolerance) }
		if !is(btscript.StringValue(text)) && !is(btscript.LiteralValue(text)) {
			return fmt.Sprintf("{%s} %s, not %s", want.name, shown(text), shown(want.value))
		}
	}
	return ""
}

func (r *run) expectQueue(x *expectation, e entry) {
	var want []string
	orders := r.ordersBefore(x.span)
	switch {
	case yamlfile.IsBlank(e.Value):
		r.Errorf(e.Line, "%s has no value; an empty one is []", e.Name)
	case len(orders) == 0:
		r.Errorf(e.Line, "no order is sent before %v, so the queue says nothing", x.to)
		return
	}
	for _, item := range yamlfile.List(e, e.Name) {
		name := r.text(item)
		r.checkOrderName(item, name, orders, x.span)
		want = append(want, name)
	}
	r.watchesQueue = true
	x.looks = append(x.looks, func() string {
		expected := fmt.Sprintf("expected the queue to be [%s] at %v", strings.Join(want, ", "), x.to)
		switch {
		case r.state == gone:
			return expected + ", but the executor was not running"
		case !slices.Equal(want, r.queue):
			return fmt.Sprintf("%s, but it was [%s]", expected, strings.Join(r.queue, ", "))
		}
		return ""
	})
}
