package scenario

import (
	"maps"
	"slices"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/yamlfile"
)

// topic is one that the scenario publishes.
type topic struct {
	*ros.TopicWriter
	last   []byte
	period time.Duration // 0 for no repeats
	next   *loop.Timer

	published  bool // at some step
	repeatLine int
}

// StopTopic can be published on although the tree does not read it, since that may be the very fault to show.
const StopTopic = "emergency_stop"

func (r *run) topic(e entry) *topic {
	name, typ := r.resolve(e.Name), "std_msgs/msg/Bool"
	if name != r.resolve(StopTopic) || r.wiring.inputs[name] != "" {
		name = r.endpoint(e.Line, e.Name, "reads no topic", r.wiring.inputs)
		typ = r.wiring.inputs[name]
	}
	if name != "" && r.topics[name] == nil {
		writer, err := r.world.Advertise(name, typ, ros.Reliable)
		if err != nil {
			r.Errorf(e.Line, "%v", err)
			return nil
		}
		r.topics[name] = &topic{TopicWriter: writer}
	}
	return r.topics[name]
}

func (r *run) readPublish(e entry) (apply func()) {
	t := r.topic(e)
	if t == nil {
		return nil
	}
	var base rosmsg.Message
	if t.Type.Name == batteryType {
		base = rosmsg.Message{"present": true}
	}
	if r.navigates && t.Name == r.resolve(goalTopic) {
		base = t.Type.Zero()
		r.frame(base)
	}
	_, data := r.message(e, t.Type, base)
	t.published = true
	return func() {
		r.notef("published on %s: %s", t.Name, yamlfile.Flow(e.Value))
		t.last = data
		r.send(t)
	}
}

func (r *run) readRepeat(e entry) (apply func()) {
	before := len(r.Errors)
	t, period := r.topic(e), r.delay(e)
	if len(r.Errors) > before {
		return nil
	}
	if t.repeatLine = e.Line; period != never && period < time.Millisecond {
		r.Errorf(e.Line, "%s cannot repeat more often than every 1ms; to stop it, write never", e.Name)
	}
	return func() {
		if period == never {
			r.notef("%s falls silent", t.Name)
		}
		t.period = max(period, 0)
		r.repeat(t)
	}
}

// checkRepeats refuses a repeat with nothing to repeat, unless another error may be why.
func (r *run) checkRepeats() {
	if len(r.Errors) > 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.topics)) {
		if t := r.topics[name]; !t.published {
			r.Errorf(t.repeatLine, "%s has no message to repeat; give it one under publish:", short(name))
		}
	}
}

func (r *run) send(t *topic) {
	r.must(t.Publish(t.last))
	r.repeat(t)
}

func (r *run) repeat(t *topic) {
	t.next.Stop()
	if t.period > 0 && t.last != nil {
		t.next = r.loop.After(t.period, func() { r.send(t) })
	}
}

// listen subscribes to every topic that the tree publishes.
func (r *run) listen() {
	for _, name := range r.wiring.outputs.names() {
		typ, err := r.types.Message(r.wiring.outputs[name])
		if err == nil {
			_, err = r.world.Subscribe(name, typ.Name, ros.QoS{BestEffort: true, Depth: maxHappenings}, func(m rosmsg.Message) {
				r.happen(happening{kind: kindMessage, name: name, message: m})
				r.notef("%s received %s", name, brief(m, typ))
			})
		}
		r.must(err)
	}
}
