package inputs

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// This file carries a Queue through a restart. Within a process it needs no carrying, since it belongs to the node.

// Progress makes the queue part of the progress of a leaf that reads it.
func (q *Queue) Progress(m *bt.Memory) {
	var waiting, heard bt.Value
	if !m.Taking() && len(q.heard) > 0 {
		list := make([]any, len(q.waiting))
		for i, w := range q.waiting {
			list[i] = rosmsg.Message{"serial": int64(w.Serial), "arrived": w.arrived, "data": w.data}
		}
		waiting, heard = script.ValueOf(list), script.ValueOf(slices.Clone(q.heard))
	}
	m.Value("waiting", &waiting)
	m.Value("heard", &heard)
	if m.Taking() && !q.settled {
		list, _ := waiting.Any().([]any)
		marks, _ := heard.Any().([]int64)
		q.restore(list, marks)
	}
	q.settled = true
}

// restore puts an earlier process's messages before those that have come while the tree was opened.
func (q *Queue) restore(list []any, marks []int64) {
	in, newer := q.in, q.waiting
	q.waiting, q.serial, q.heard, q.earlier = nil, 0, slices.Clone(marks), slices.Clone(marks)
	for _, item := range list {
		stored, _ := item.(rosmsg.Message)
		serial, _ := stored["serial"].(int64)
		w := &Queued{Serial: int(serial)}
		w.arrived, _ = stored["arrived"].(int64)
		w.data, _ = stored["data"].([]byte)
		w.At = in.set.Clock.Now().Add(-max(0, in.set.Node.Loop.Now().Sub(time.Unix(0, w.arrived))))
		var err error
		if w.View, err = in.Type.View(w.data); err != nil {
			in.set.Node.Log.Error(in.Undecodable(err))
			continue
		}
		q.waiting, q.serial = append(q.waiting, w), max(q.serial, w.Serial)
	}
	for _, w := range newer {
		if !q.heardEarlier(w.fingerprint) {
			q.hear(w.fingerprint)
			q.push(w)
		}
	}
}
