package script

import (
	"fmt"
	"time"

	"bt_executor/internal/literal"
)

// This file reads text as the list, pose or record that it spells, which is how parameters and literals give them.

// shape is what text is wanted as.
type shape bool

const asList, asRecord shape = true, false

// open returns what a String spells, and any other value as it is.
func (v Value) open(as shape) (Value, error) {
	if v.kind != String {
		return v, nil
	}
	if as == asList {
		items, err := literal.ParseList(v.text())
		return ValueOf(items), err
	}
	pose, err := literal.ParsePose(v.text())
	if err == nil {
		return ValueOf(poseRecord(pose)), nil
	}
	parsed, errRecord := literal.Parse(v.text())
	if record, ok := parsed.(literal.Record); ok || literal.IsRecord(v.text()) {
		return ValueOf(record), errRecord
	}
	return Value{}, fmt.Errorf("%s is not a pose: %w", v.describe(), err)
}

// poseRecord has the fields of both a Pose and a PoseStamped, since the text may stand for either.
func poseRecord(p literal.Pose) literal.Record {
	position := literal.Record{"x": p.Position[0], "y": p.Position[1], "z": p.Position[2]}
	orientation := literal.Record{"x": p.Orientation[0], "y": p.Orientation[1], "z": p.Orientation[2], "w": p.Orientation[3]}
	stamp := literal.Record{"sec": int32(p.Stamp / time.Second), "nanosec": uint32(p.Stamp % time.Second)}
	return literal.Record{
		"position": position, "orientation": orientation,
		"pose":   literal.Record{"position": position, "orientation": orientation},
		"header": literal.Record{"frame_id": p.Frame, "stamp": stamp},
	}
}

// texts remembers what a script has opened lately, so that a steady tick parses nothing.
type texts struct {
	opened map[opening]Value
	asked  int // in this run
}

type opening struct {
	text string
	as   shape
}

func (t *texts) open(v Value, as shape) (Value, error) {
	if v.kind != String {
		return v, nil
	}
	t.asked++
	key := opening{v.text(), as}
	if known, ok := t.opened[key]; ok {
		return known, nil
	}
	v, err := v.open(as)
	if err != nil {
		return Value{}, err
	}
	if t.opened == nil {
		t.opened = map[opening]Value{}
	}
	t.opened[key] = v
	return v, nil
}

// forget is called between runs. It drops everything once most of it is out of use.
func (t *texts) forget() {
	const spare = 4
	if len(t.opened) > 2*t.asked+spare {
		t.opened = nil
	}
	t.asked = 0
}
