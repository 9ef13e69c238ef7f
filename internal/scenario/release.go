package scenario

import (
	"maps"
	"slices"

	"bt_executor/internal/ros/rosmsg"
)

// This file picks the ROS release that the servers are of: the earliest whose types have every field that the scenario gives them.

// jazzy is the first release in which a navigation's result has a code and a reason.
const jazzy = 1

// earliest returns the first of a type's layouts that has all the fields, and its number.
func (all fields) earliest(typ *rosmsg.Type) (*rosmsg.Type, int) {
	for n, layout := range typ.Layouts() {
		if !slices.ContainsFunc(all, func(f field) bool { return !has(layout, f.path) }) {
			return layout, n
		}
	}
	return typ, 0
}

func has(typ *rosmsg.Type, path string) bool {
	_, err := typ.Field(path)
	return err == nil
}

// reply reads a message that a server sends, and moves the servers to a release that can.
func (r *run) reply(e entry, typ *rosmsg.Type, base rosmsg.Message) rosmsg.Message {
	before := len(r.Errors)
	given := r.fields(e, typ)
	layout, release := given.earliest(typ)
	r.release = max(r.release, release)
	m, _ := r.fill(e, layout, base, given, len(r.Errors) > before)
	return m
}

// serverTypes are those of the servers' release. Until one is called for, they take their client's.
func (r *run) serverTypes() *rosmsg.Registry {
	if r.release == 0 {
		return r.types
	}
	return r.types.Release(r.release)
}

// inRelease leaves out of a reply the fields that the servers' release no longer has.
func (r *run) inRelease(m rosmsg.Message, typ *rosmsg.Type) {
	if layouts := typ.Layouts(); layouts != nil {
		maps.DeleteFunc(m, func(name string, _ any) bool { return !has(layouts[min(r.release, len(layouts)-1)], name) })
	}
}
