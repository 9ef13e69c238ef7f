package conditions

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
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/estop"
	"bt_executor/internal/rosactions/inputs"
)

const emergencyType = "std_msgs/msg/Bool"

func (s *Set) emergencyCondition() bt.Spec {
	return bt.Spec{
		Name: "CheckEmergency", Kind: bt.KindCondition, Steady: true, Guard: true, Emergency: true, Senses: senseStop,
		Doc: "Succeeds while an emergency stop is set. Only the publisher that sent true can release the stop, by sending false; if it has gone, a newer publisher can. " +
			"The condition also succeeds if a periodic publisher falls silent, or any publisher dies without leaving the graph. A pulse between two ticks is not lost.",
		Ports: append([]bt.Port{
			{Name: "topic", Type: bind.Name, Default: "emergency_stop", Doc: "A std_msgs/Bool topic, true in an emergency."},
		}, dataPorts("0", noDataLast)...),
		Prepare: func(element *bt.Element) {
			if topic, ok := bt.Literal[string](element, "topic"); ok {
				_, _ = s.openStop(topic) // opening the leaf reports what is wrong
			}
		},
		New: s.constructor(func(c *condition, l *bind.Loader) {
			topic := bind.Load[string](l, "topic")
			l.OnOpen(func(o *bt.Opening) {
				if t, err := s.openStop(topic); !o.Failed(err) {
					c.in, c.sensor = t.in, t
					s.emergencies.Keep(o, c)
				}
			})
		}),
	}
}

// StopTopics lists the topics that the emergency conditions among some nodes read.
func (s *Set) StopTopics(among func(*bt.Node) bool) (topics []string) {
	for c := range s.emergencies.All() {
		if !slices.Contains(topics, c.in.Name) && among(c.node) {
			topics = append(topics, c.in.Name)
		}
	}
	return topics
}

// Emergency reports whether the stop is set that an emergency condition among some nodes reads.
func (s *Set) Emergency(among func(*bt.Node) bool) bool {
	for _, t := range s.stopTopics {
		if t.state != estop.Clear && s.emergencies.Has(func(c *condition) bool { return c.in == t.in && among(c.node) }) {
			return true
		}
	}
	return false
}

// stopTopic is an emergency stop's topic, and the sensor of every condition on it. It is listened to for as long as the node lives.
type stopTopic struct {
	estop.Buttons
	set    *Set
	loop   loop.Loop
	in     *inputs.Input
	state  estop.State
	err    error // of the last message
	review *loop.Timer
}

func (s *Set) openStop(topic string) (*stopTopic, error) {
	node := s.inputs.Node
	name, err := node.Resolve(topic)
	if err != nil || s.stopTopics[name] != nil {
		return s.stopTopics[name], err
	}
	t := &stopTopic{set: s, loop: node.Loop}
	t.review = loop.NewTimer(node.Loop, t.reconsider)
	if t.in, err = s.inputs.Follow(topic, emergencyType, t.receive); err != nil {
		return nil, err
	}
	if _, err := node.Announcements(t.announced); err != nil {
		return nil, errors.Join(err, t.in.Close())
	}
	s.stopTopics[name], t.in.Changed = t, t.listed
	if memory := s.Stops[name]; memory != nil {
		t.Restore(node.Loop.Now(), memory)
		t.reconsider()
	}
	return t, nil
}

func (t *stopTopic) receive(m ros.Received) {
	r := rosmsg.NewReader(m.Data)
	pressed := r.Bool()
	if t.err = r.Err(); t.err == nil {
		t.Heard(t.loop.Now(), m, pressed)
	}
	t.settle()
}

func (t *stopTopic) listed() {
	otherType := func(p ros.Peer) bool { return p.Type != emergencyType }
	t.Listed(t.loop.Now(), slices.DeleteFunc(slices.Clone(t.in.Publishers()), otherType))
	t.reconsider()
}

func (t *stopTopic) announced(a ros.Announcement) {
	if t.Announced(t.loop.Now(), a) {
		t.reconsider()
	}
}

// reconsider tells the conditions of a change that no message has brought.
func (t *stopTopic) reconsider() {
	if t.settle() {
		t.err = nil
		t.in.Revise()
	}
}

func (t *stopTopic) settle() (changed bool) {
	state, next := t.Settle(t.loop.Now())
	if t.review.Stop(); !next.IsZero() {
		t.review.Reset(next)
	}
	if changed, t.state = state != t.state, state; changed {
		t.set.inputs.Wake()
	}
	if memory := t.Memory(); !reflect.DeepEqual(memory, t.set.Stops[t.in.Name]) {
		t.set.Stops = maps.Collect(maps.All(t.set.Stops))
		if t.set.Stops[t.in.Name] = memory; memory == nil {
			delete(t.set.Stops, t.in.Name)
		}
		t.set.stopsChanged()
	}
	return changed
}

func (t *stopTopic) judge(*inputs.Input, bool) reading {
	const release = "; to release it, publish false on "
	r := reading{holds: t.state != estop.Clear}
	switch t.state {
	case estop.Clear:
		r.remark, r.undecodable = "the emergency stop is clear", t.err
	case estop.Pressed:
		r.remark = "the emergency stop is set"
	case estop.Abandoned:
		r.remark = "the emergency stop is set, and its publisher has gone" + release + t.in.Name
	case estop.Lost:
		r.remark = "a publisher of the emergency stop has died or fallen silent" + release + t.in.Name
	}
	return r
}

func (t *stopTopic) criteria() criteria { return limitless(t) }

func (*stopTopic) explain(r reading) string { return r.remark }

func (*stopTopic) summary(r reading) string { return strconv.FormatBool(r.holds) }

func (t *stopTopic) awaiting() bool { return t.Awaiting() }

func (t *stopTopic) caveat() string {
	if t.state == estop.Lost {
		return "a publisher has died or fallen silent, so the robot is stopped"
	}
	return ""
}
