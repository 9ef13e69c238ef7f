package rosactions

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/conditions/estop"
)

const emergencyType = "std_msgs/msg/Bool"

func (e *Env) emergencyCondition(name string) bt.Spec {
	return bt.Spec{
		Name: name, Kind: bt.KindCondition, Guard: true,
		Doc: "Succeeds while an emergency stop is set. A true holds until its own publisher says false or, once that has gone, a later one does. " +
			"It also succeeds while a publisher that repeated itself is silent, or one has vanished without a goodbye. A pulse between two ticks is not lost.",
		Ports: append([]bt.Port{
			{Name: "topic", Type: rosName, Default: "emergency_stop", Doc: "A std_msgs/Bool topic, true in an emergency."},
		}, dataPorts("0", noDataLast)...),
		Prepare: func(element *bt.Element) {
			if topic, ok := bt.Literal[string](element, "topic"); ok && e.Node != nil {
				_, _ = e.openCircuit(topic) // building the leaf reports what is wrong
			}
		},
		New: e.online(func(c *bt.Config) (bt.Behavior, error) {
			topic, err := bt.AtLoad[string](c, "topic")
			if err != nil {
				return nil, err
			}
			circuit, err := e.openCircuit(topic)
			if err != nil {
				return nil, err
			}
			e.emergencies.add(c, circuit)
			return e.newConditionOn(c, circuit.in, emergencySensor{circuit})
		}),
	}
}

// StopTopics lists the topics that the emergency conditions among some nodes read.
func (e *Env) StopTopics(among func(*bt.Node) bool) (topics []string) {
	for _, c := range e.emergencies.where(among) {
		topics = append(topics, c.in.Name)
	}
	return topics
}

// circuit is an emergency stop's topic. It is listened to for as long as the node lives.
type circuit struct {
	estop.Circuit
	env    *Env
	in     *input
	state  estop.State
	err    error // of the last message
	review *loop.Timer
}

func (e *Env) openCircuit(topic string) (*circuit, error) {
	name, err := e.Node.Resolve(topic)
	if err != nil || e.circuits[name] != nil {
		return e.circuits[name], err
	}
	c := &circuit{env: e, in: &input{env: e, lasting: true, openedAt: e.Node.Loop.Now()}}
	if c.in.Follower, err = e.Node.Follow(topic, emergencyType, c.receive); err != nil {
		return nil, err
	}
	if _, err := e.Node.Announcements(c.announced); err != nil {
		return nil, errors.Join(err, c.in.Close())
	}
	c.in.Changed, c.review = c.listed, loop.NewTimer(e.Node.Loop, c.reconsider)
	e.circuits[name], e.inputs = c, append(e.inputs, c.in)
	if memory := e.Stops[name]; memory != nil {
		c.Restore(e.Node.Loop.Now(), memory)
		c.reconsider()
	}
	return c, nil
}

func (c *circuit) receive(m ros.Received) {
	r := rosmsg.NewReader(m.Data)
	pressed := r.Bool()
	if c.err = r.Err(); c.err == nil {
		c.Heard(c.env.Node.Loop.Now(), m, pressed)
	}
	c.settle()
	c.in.receive(m)
}

func (c *circuit) listed() {
	otherType := func(p ros.Peer) bool { return p.Type != emergencyType }
	c.Listed(c.env.Node.Loop.Now(), slices.DeleteFunc(slices.Clone(c.in.Publishers()), otherType))
	c.reconsider()
}

func (c *circuit) announced(a ros.Announcement) {
	if c.Announced(c.env.Node.Loop.Now(), a) {
		c.reconsider()
	}
}

// reconsider tells the conditions of a change that no message has brought.
func (c *circuit) reconsider() {
	if c.settle() {
		c.err = nil
		c.in.revise()
	}
}

func (c *circuit) settle() (changed bool) {
	state, next := c.Settle(c.env.Node.Loop.Now())
	if c.review.Stop(); !next.IsZero() {
		c.review.Reset(next)
	}
	if changed, c.state = state != c.state, state; changed {
		c.env.Wake()
	}
	e := c.env
	if memory := c.Memory(); !reflect.DeepEqual(memory, e.Stops[c.in.Name]) {
		e.Stops = maps.Collect(maps.All(e.Stops))
		if e.Stops[c.in.Name] = memory; memory == nil {
			delete(e.Stops, c.in.Name)
		}
		e.HoldsChanged()
	}
	return changed
}

type emergencySensor struct{ *circuit }

func (emergencySensor) configure() (bool, error) { return false, nil }

func (s emergencySensor) judge(*input, bool) reading {
	const release = "; to release it, publish false on "
	r := reading{holds: s.state != estop.Clear}
	switch s.state {
	case estop.Clear:
		r.remark, r.undecodable = "the emergency stop is clear", s.err
	case estop.Pressed:
		r.remark = "the emergency stop is set"
	case estop.Abandoned:
		r.remark = "the emergency stop is set, and its publisher has gone" + release + s.in.Name
	case estop.Lost:
		r.remark = "a publisher of the emergency stop has died or fallen silent" + release + s.in.Name
	}
	return r
}

func (emergencySensor) explain(r reading) string { return r.remark }

func (emergencySensor) summary(r reading) string { return strconv.FormatBool(r.holds) }

func (s emergencySensor) awaiting() bool { return s.Awaiting() }

func (s emergencySensor) caveat() string {
	if s.state == estop.Lost {
		return "a publisher has died or fallen silent, so the robot is stopped"
	}
	return ""
}
