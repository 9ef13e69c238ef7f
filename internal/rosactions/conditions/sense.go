package conditions

import (
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
)

// sensesTopic returns the trait Senses, for a kind of condition that has the port topic.
func sensesTopic(kind string) func(*bt.Element) bt.Sense {
	return func(e *bt.Element) bt.Sense {
		var ports []string
		for _, b := range e.Bindings {
			if b.Key != "" {
				return bt.Sense{}
			}
			if b.Name != "topic" {
				ports = append(ports, fmt.Sprintf("%s=%q", b.Name, b.Text))
			}
		}
		slices.Sort(ports)
		topic, _ := bt.Literal[string](e, "topic")
		return bt.Sense{Topic: topic, Test: kind + " " + strings.Join(ports, " ")}
	}
}
