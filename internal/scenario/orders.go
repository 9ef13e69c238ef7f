package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file sends orders and follows them, as a fleet's dispatcher does.

const orderType = "bt_executor/action/ExecuteTree"

// dispatcher is what the scenario knows of its orders.
type dispatcher struct {
	orders       []*sentOrder
	mayBeRefused []allowance
	watchesQueue bool
	queue        []string // names, as ~/status last had them
}

type sentOrder struct {
	*order
	id      ros.GoalID
	at      time.Duration
	askedOf *process // for its result
	ended   bool
}

func (r *run) newClientID() ros.GoalID { return uuid.Must(uuid.NewRandomFromReader(r.clientIDs)) }

func (r *run) readOrder(c command) (apply func()) {
	o, used := c.order, map[string]bt.KeyUse{}
	for _, t := range r.trees {
		if t.is(o.tree) {
			maps.Copy(used, t.RootKeys())
		}
	}
	var board []rosmsg.Message
	for _, e := range o.blackboard {
		if _, is := used[e.Name]; !is {
			r.Errorf(e.Line, "%s uses no blackboard key %.80q%s", cmp.Or(o.tree, "the main tree"), e.Name, hintAmong(e.Name, used))
		}
		text := fmt.Sprint(r.value(e))
		if e.Value.Kind == yaml.ScalarNode {
			text = e.Value.Value // 0042 stays so
		}
		board = append(board, rosmsg.Message{"key": e.Name, "value": text})
	}
	goal := rosmsg.Message{"tree": o.tree, "blackboard": board, "queue": o.queue, "priority": o.priority, "keep_ticking": o.keepTicking}
	return func() { r.sendErrand(c, func(p *process) bool { return r.sendOrder(p, o, goal) }) }
}

func (r *run) sendOrder(p *process, o *order, goal rosmsg.Message) bool {
	if !p.orderClient.CanSend() {
		return false
	}
	sent := &sentOrder{order: o, id: r.newClientID(), at: r.now()}
	request, err := ros.EncodeGoal(p.orderClient.Type, sent.id, goal)
	r.must(err)
	r.orders = append(r.orders, sent)
	r.notef("the order %s is sent", o.name)
	p.orderClient.SendGoal(request, func(accepted bool) {
		if accepted {
			r.askResult(p, sent)
		} else {
			r.orderEnded(sent, rosmsg.Message{"outcome": outcomeRefused, "reason": "the goal was rejected"})
		}
	})
	return true
}

// followOrders connects to an executor that is ready, if the scenario has orders, and asks it for those of the last one.
func (r *run) followOrders(p *process) {
	if p.orderClient == nil && r.gives(verbOrder) {
		r.must(r.connectOrders(p))
	}
	if r.watchesQueue && p.status == nil {
		status, err := r.world.Subscribe(r.resolve("~/status"), "bt_executor/msg/Status", ros.Latched, r.hearQueue)
		if r.must(err); err == nil {
			p.status, p.endpoints = status, append(p.endpoints, status)
		}
	}
	for _, o := range r.orders {
		if o.askedOf != nil && p.orderClient != nil && p.orderClient.CanSend() {
			r.askResult(p, o)
		}
	}
}

func (r *run) connectOrders(p *process) error {
	typ, err := r.types.Action(orderType)
	if err != nil {
		return err
	}
	p.orderClient, err = r.world.WatchAction(r.resolve("~/execute_tree"), ros.ActionEvents{
		Link: func() { r.runErrands(p) }, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {},
	})
	if err != nil {
		return err
	}
	p.endpoints = append(p.endpoints, p.orderClient)
	return p.orderClient.SetType(typ)
}

func (r *run) hearQueue(status rosmsg.Message) {
	r.queue = nil
	for _, listed := range status.List("orders") {
		if i := slices.IndexFunc(r.orders, func(o *sentOrder) bool { return o.id.String() == listed.Text("id") }); i >= 0 {
			r.queue = append(r.queue, r.orders[i].name)
		}
	}
}

func (r *run) askResult(p *process, o *sentOrder) {
	if o.ended || o.askedOf == p {
		return
	}
	o.askedOf = p
	p.orderClient.GetResult(o.id, func(state ros.GoalState, result rosmsg.Message) {
		if state == ros.GoalUnknown {
			result = rosmsg.Message{"outcome": outcomeLost, "reason": "the executor that was started again does not know it"}
		}
		r.orderEnded(o, result)
	})
}

func (r *run) orderEnded(o *sentOrder, result rosmsg.Message) {
	o.ended = true
	outcome, reason := result.Text("outcome"), result.Text("reason")
	r.happen(happening{kind: kindOrder, name: o.name, message: result, outcome: outcome, reason: reason})
	r.notef("the order %s has ended as %s: %s", o.name, outcome, reason)
	allows := func(a allowance) bool {
		return slices.Contains(a.names, o.name) && a.from <= r.now() && r.now() <= a.to
	}
	if outcome == outcomeRefused && !slices.ContainsFunc(r.mayBeRefused, allows) {
		r.complain(o.line, o.at, "the order %s was refused: %s", o.name, reason)
	}
}

func (r *run) cancelOrders(c command) {
	name := c.Value.Value
	r.sendErrand(c, func(p *process) bool {
		if !p.orderClient.CanSend() {
			return false
		}
		open := slices.DeleteFunc(slices.Clone(r.orders), func(o *sentOrder) bool { return o.name != name || o.ended })
		if len(open) == 0 {
			r.complain(c.Line, r.now(), "the order %s cannot be cancelled, since it has ended", name)
		}
		for _, o := range open {
			r.notef("the order %s is cancelled", name)
			p.orderClient.Cancel(o.id, func(answer ros.CancelAnswer) {
				if answer != ros.CancelAccepted {
					r.complain(c.Line, r.now(), "the executor did not accept the cancel of the order %s", name)
				}
			})
		}
		return true
	})
}
