package bind

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

// tfMemory is how far back tf2 can look by default.
const tfMemory = 10 * time.Second

// fixedFrame has the names of frames that stay where they are (REP 105, and the habits of SLAM packages and fleets).
var fixedFrame = regexp.MustCompile(`(?i)(^|/)([^/]*_)?(map|odom|odometry|world|earth|utm|enu|global|site|building|floor|warehouse|camera_init)\d*(_[^/]*)?$`)

// WithFreshStamps returns goal, which is Message or a part of it, as it is to be sent now. A stamp that has been sent
// before, or that has waited in a key for longer than a server can look back, becomes zero, which means the latest.
// A stamp stays in a frame that may move with the robot: without it, the pose would be another place.
func (d *Draft) WithFreshStamps(goal rosmsg.Message, now time.Time) rosmsg.Message {
	again, keyed := d.sent, slices.ContainsFunc(d.fields, func(f boundField) bool { return f.Key != "" })
	d.sent = true
	fixed := map[string]bool{"": true}
	fresh, _ := withoutStamps(goal, func(header rosmsg.Message) bool {
		frame, age := header.Text("frame_id"), now.Sub(header.Time("stamp"))
		if _, known := fixed[frame]; !known {
			fixed[frame] = fixedFrame.MatchString(frame)
		}
		return fixed[frame] && (again && age >= 0 || keyed && frame != "" && age > tfMemory)
	})
	return fresh
}

// withoutStamps copies as much of m as it changes.
func withoutStamps(m rosmsg.Message, stale func(header rosmsg.Message) bool) (_ rosmsg.Message, changed bool) {
	result := m
	set := func(name string, v any) {
		if !changed {
			result, changed = maps.Clone(m), true
		}
		result[name] = v
	}
	if m["frame_id"] != nil && m["stamp"] != nil && m.Duration("stamp") != 0 && stale(m) {
		set("stamp", rosmsg.Span(0))
	}
	for name, value := range m {
		switch v := value.(type) {
		case rosmsg.Message:
			if inner, differs := withoutStamps(v, stale); differs {
				set(name, inner)
			}
		case []rosmsg.Message:
			var list []rosmsg.Message
			for i := range v {
				if inner, differs := withoutStamps(v[i], stale); differs {
					if list == nil {
						list = slices.Clone(v)
						set(name, list)
					}
					list[i] = inner
				}
			}
		}
	}
	return result, changed
}
