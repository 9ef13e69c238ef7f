package bind

import (
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/ros/rosmsg"
)

// constantsOf returns the constants of the message that has the field, and of every message in the field.
func constantsOf(f *rosmsg.Field) (sets []bt.Constants) {
	seen := map[*rosmsg.Type]bool{nil: true}
	add := func(t *rosmsg.Type) {
		if len(t.Constants) == 0 {
			return
		}
		set := bt.Constants{Of: t.Name, Values: map[string]bt.Value{}}
		for _, c := range t.Constants {
			set.Values[c.Name] = script.ValueOf(c.Value)
		}
		sets = append(sets, set)
	}
	if f.Type == nil {
		add(f.Owner())
	}
	for next := []*rosmsg.Type{f.Type}; len(next) > 0; next = next[1:] {
		if t := next[0]; !seen[t] {
			seen[t] = true
			add(t)
			for _, inner := range t.Fields {
				next = append(next, inner.Type)
			}
		}
	}
	return sets
}
