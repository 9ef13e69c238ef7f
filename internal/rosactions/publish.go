package rosactions

import (
	"fmt"
	"maps"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// subscriberPoll is how often a leaf looks whether its topic has found a subscriber.
const subscriberPoll = 20 * time.Millisecond

// publisher is a topic that leaves write to.
type publisher struct {
	*ros.TopicWriter
	openedAt time.Time // on the loop's clock
}

// write publishes m, with the time in its header if it has one without a stamp.
func (p *publisher) write(m rosmsg.Message, now time.Time) error {
	if header := m.Sub("header"); header["stamp"] != nil && header.Duration("stamp") == 0 {
		m = maps.Clone(m)
		m["header"] = maps.Clone(header)
		m.Set("header.stamp", rosmsg.Stamp(now))
	}
	return p.Write(m)
}

// Publishers is the topics that the leaves of one node write to.
type Publishers struct {
	Node   *ros.Node
	Wake   func()           // asks for a tick soon
	Stamp  func() time.Time // for headers
	topics bind.Pool[*publisher]
}

// RosPublish declares the generic leaf.
func (s *Publishers) RosPublish(types *rosmsg.Registry) bt.Spec {
	return bt.Spec{
		Name: "RosPublish", Kind: bt.KindAction, Instant: true,
		Doc: "Publishes one message, reliably, and succeeds. A header without a stamp gets the current time.",
		Ports: append([]bt.Port{
			bind.TopicPort, bind.TypePort, bind.FramePort,
			{Name: "latched", Type: bt.Bool, Default: "false", Doc: "Whether late subscribers get the last message (transient local)."},
			{Name: "discovery_time", Type: bind.Seconds, Default: "1",
				Doc: "For this long after the tree is loaded, the leaf waits for a subscriber, so that an early message is not lost."},
			bind.ReasonPort,
		}, bind.PartPorts("message", bt.In, "")...),
		Returns: func(e *bt.Element, usual bt.Results) bt.Results { // one that moves also waits for a check to be answered
			if discovery, known := bt.Literal[time.Duration](e, "discovery_time"); !known || discovery > 0 || maySpellMotion(e, types) {
				usual |= bt.Only(bt.Running)
			}
			return usual
		},
		Check: func(c *bt.Check) { bind.CheckFields(c, types) },
		Moves: func(e *bt.Element) bool { return maySpellMotion(e, types) },
		New:   bind.Leaf(func(l *bind.Loader) bt.Behavior { return s.newLeaf(l, types) }),
	}
}

func (s *Publishers) newLeaf(l *bind.Loader, types *rosmsg.Registry) bt.Behavior {
	topic, typeName, discovery := bind.Load[string](l, "topic"), bind.Load[string](l, "type"), bind.Load[time.Duration](l, "discovery_time")
	qos := ros.Reliable
	if bind.Load[bool](l, "latched") {
		qos = ros.Latched
	}
	typ, err := types.Message(typeName)
	if l.Failed(err) {
		return nil
	}
	d, reason := l.Draft("message", typ), bt.Output(l.Config, "reason")
	var p *publisher
	var waiting, done string
	l.OnOpen(func(o *bt.Opening) {
		p = s.topics.Take(o, s.Node, topic, fmt.Sprint(typ.Name, qos), func(string) (*publisher, error) {
			w, err := s.Node.Advertise(topic, typ.Name, qos)
			return &publisher{w, s.Node.Loop.Now()}, err
		})
		if p != nil {
			waiting, done = "waiting for a subscriber on "+p.Name, "published on "+p.Name
		}
	})
	var poll *loop.Timer
	step := func(n *bt.Node) bt.Status {
		poll.Stop()
		if d.Refresh(); d.Err != nil {
			return bind.Finish(n, reason, d.Err.Error())
		}
		if s.Node.Loop.Now().Sub(p.openedAt) < discovery && p.Subscribers() == 0 {
			poll = s.Node.Loop.After(subscriberPoll, s.Wake)
			n.Say(waiting)
			return bt.Running
		}
		if err := p.write(d.Message, s.Stamp()); err != nil {
			return bind.Finish(n, reason, err.Error())
		}
		n.Say(done)
		return bind.Finish(n, reason, "")
	}
	action := &bt.Action{Start: step, Running: step, Halted: func(*bt.Node, string) { poll.Stop() }}
	if isVelocity(typ) {
		action.Moves = func() bool {
			d.Refresh()
			return commandsMotion(d.Message)
		}
	}
	return action
}
