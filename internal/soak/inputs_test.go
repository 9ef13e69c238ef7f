package soak

import (
	"bytes"
	"strconv"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosmsg"
)

// inputs is what the trees react to.
type inputs struct {
	mode   int // 0 stops the robot, 1 asks for the other branch, 2 and 3 for the main one
	target int
}

func (w *world) changeInput() {
	if w.chance(0.3) {
		w.inputs.target++
	} else {
		w.inputs.mode = (w.inputs.mode + 1 + w.IntN(3)) % 4
	}
	w.showInputs()
	if w.shape.replans {
		for range 3 {
			w.loop.After(w.within(40*ms, 400*ms), func() {
				w.inputs.target++
				w.showInputs()
			})
		}
	}
}

func (w *world) showInputs() {
	if w.still {
		return
	}
	w.say("inputs %+v", w.inputs)
	if e, in := w.executor, w.inputs; e != nil {
		e.Post(func() { e.show(in) })
	}
}

func (in inputs) parameters() []params.Override {
	return []params.Override{
		{Name: "blackboard.mode", Value: int64(in.mode)},
		{Name: "blackboard.goal", Value: strconv.Itoa(in.target) + ";0;0"},
		{Name: "blackboard.amount", Value: float64(in.target)},
		{Name: "blackboard.path", Value: "{poses: [{pose: {position: {x: " + strconv.Itoa(in.target) + "}}}]}"},
		{Name: "blackboard.plugin", Value: "plugin" + strconv.Itoa(in.mode/3)},
	}
}

func (e *executorProcess) show(in inputs) {
	for _, p := range in.parameters() {
		if e.params.Get(p.Name) != p.Value {
			check(e.params.Put(p.Name, p.Value))
		}
	}
	if e.sensors != nil {
		e.sensors.show(in)
	}
}

// reading is a topic with its two messages: all is well, and not.
type reading struct {
	topic       ros.Topic
	calm, alarm []byte
}

func newReading(name, typeName string, calm, alarm rosmsg.Message) reading {
	typ := must(rosmsg.Embedded().Message(typeName))
	return reading{ros.Topic{Name: name, Type: typ.Name, QoS: ros.Latched}, must(typ.Encode(calm)), must(typ.Encode(alarm))}
}

func scanAt(distance float32) rosmsg.Message {
	return rosmsg.Message{"range_min": 0.1, "range_max": 10, "ranges": []float32{distance}}
}

var readings = [...]reading{
	newReading("/scan", "sensor_msgs/LaserScan", scanAt(5), scanAt(0.2)),
	newReading("/emergency_stop", "std_msgs/Bool", rosmsg.Message{"data": false}, rosmsg.Message{"data": true}),
	newReading("/battery_state", "sensor_msgs/BatteryState", rosmsg.Message{"percentage": 0.9, "present": true}, rosmsg.Message{"percentage": 0.1, "present": true}),
}

// sensors publishes the inputs from inside the executor's process, out of the faults' reach.
type sensors struct {
	w          *world
	pressedAt  time.Time // when the stop was last known to be
	publishers [len(readings)]ros.Publisher
	latest     [len(readings)][]byte
}

func newSensors(e *executorProcess) *sensors {
	s := &sensors{w: e.w}
	for i, r := range readings {
		s.publishers[i] = must(e.conn.Advertise(r.topic))
	}
	var stop func()
	stop = loop.Every(e.Process, 900*ms, func() { // a scan that is a second old counts as an obstacle
		if check(s.publishers[0].Publish(s.latest[0])); e.w.halted {
			stop()
		}
	})
	return s
}

// stopPressed reports whether the emergency stop is, or was a moment ago.
func (s *sensors) stopPressed() bool {
	return s != nil && (bytes.Equal(s.latest[1], readings[1].alarm) || s.w.since(s.pressedAt) < 30*ms)
}

func (s *sensors) show(in inputs) {
	if s.stopPressed() {
		s.pressedAt = s.w.now()
	}
	obstacle := in.target%2 == 0
	for i, alarm := range [...]bool{in.mode == 0 && obstacle, in.mode == 0 && !obstacle, in.mode == 1} {
		message := readings[i].calm
		if alarm {
			message = readings[i].alarm
		}
		if !bytes.Equal(message, s.latest[i]) {
			s.latest[i] = message
			check(s.publishers[i].Publish(message))
		}
	}
}
