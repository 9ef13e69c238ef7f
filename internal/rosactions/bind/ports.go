// Package bind ties a leaf's ports to ROS: to the fields of messages and back, to expressions over those
// fields, and to the endpoints that they name. It may import goals, ros, bt and spelling.
//
// A generic leaf (RosAction and its like) takes any type by name. A part is one of that type's messages, such as
// an action's goal. A derived leaf is another leaf behind ports of its own.
package bind

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/literal"
	"bt_executor/internal/ros"
)

// The types of the leaves' ports.
var (
	Seconds = bt.NewType("seconds", func(v bt.Value) (time.Duration, error) {
		d, err := literal.ParseDuration(v.String())
		if err == nil && d < 0 {
			err = fmt.Errorf("%v is not a time of 0 seconds or more", d.Seconds())
		}
		return min(d, ledger.Forever), err
	})
	Name = bt.TextType("string", func(text string) (string, error) {
		text = strings.TrimSpace(text)
		return text, ros.CheckName(text)
	})
	Names = bt.TextType("names", func(text string) ([]string, error) {
		names := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' || unicode.IsSpace(r) })
		for _, name := range names {
			if err := ros.CheckName(name); err != nil {
				return nil, err
			}
		}
		return names, nil
	})
)

// The ports that several leaves have.
var (
	TopicPort  = bt.Port{Name: "topic", Type: Name, Required: true, Doc: "The topic's name."}
	TypePort   = bt.Port{Name: "type", Type: bt.String, Required: true, Doc: "The ROS type, as package/Name or in full. It must be a literal."}
	FramePort  = CommonPorts.Port("frame")
	ReasonPort = CommonPorts.Port("reason")
)

// CommonPorts are those of a leaf that calls a server. Other leaves take some of them.
var CommonPorts = bt.NewPortGroup("Common ports", "Ports that action, service and topic leaves share.",
	bt.Port{Name: "frame", Type: bt.String, Default: defaultFrame, Doc: "The frame for a pose that is given without one."},
	bt.Port{Name: "wait_for_server", Type: Seconds, Default: "10", Doc: "How long to wait for the server to appear. 0 is no limit."},
	bt.Port{Name: VarPrefix + "*", Doc: `A variable for the leaf's expressions: var.limit="{max}" defines the variable limit.`},
	bt.Port{Name: "reason", Dir: bt.Out, Type: bt.String, Doc: "Why the leaf failed; empty after a success."},
)

// Choice is a type whose values are the given words, in any case.
func Choice[T ~string](words ...T) *bt.Type {
	names := make([]string, len(words))
	for i, w := range words {
		names[i] = string(w)
	}
	return bt.TextType(strings.Join(names, "|"), func(text string) (T, error) {
		word := T(strings.ToLower(strings.TrimSpace(text)))
		if !slices.Contains(words, word) {
			return word, fmt.Errorf("%.60q is not one of %s", text, strings.Join(names, ", "))
		}
		return word, nil
	})
}

// Finish ends a run: with Success if why is empty. It writes why to the reason port.
func Finish(n *bt.Node, reason *bt.Writer, why string) bt.Status {
	if reason.Bound() {
		if err := reason.SetAnswer(script.StringValue(why)); err != nil {
			n.Abort(err)
		}
	}
	if why != "" {
		return n.Fail(why)
	}
	return bt.Success
}
