package bind

import (
	"cmp"
	"slices"

	"bt_executor/internal/ros/rosmsg"
)

// The names under which servers say yes or no. A message's first flag decides, and any other is data.
var (
	flagNames     = []string{"success", "successful", "succeeded", "is_success", "ok", "accepted", "result"}
	envelopeNames = []string{"result", "results", "status", "response"} // of messages that hold the flag
	reasonNames   = []string{"message", "reason", "error_msg", "error_message", "status_message"}
)

// Refusal reports whether a response or a result says no, and in what words.
func Refusal(reply rosmsg.Message) (words string, refused bool) {
	for _, name := range reasonNames {
		text, _ := reply[name].(string)
		words = cmp.Or(words, text)
	}
	for _, name := range flagNames {
		switch flag := reply[name].(type) {
		case bool:
			return words, !flag
		case []bool:
			return words, slices.Contains(flag, false)
		case rosmsg.Message:
			if yes, wrapped := flag["data"].(bool); wrapped && len(flag) == 1 {
				return words, !yes
			}
		}
	}
	for _, name := range envelopeNames {
		inside := reply.List(name)
		if one, single := reply[name].(rosmsg.Message); single {
			inside = []rosmsg.Message{one}
		}
		for _, m := range inside {
			if inner, refused := Refusal(m); refused {
				return cmp.Or(inner, words), true
			}
		}
	}
	return "", false
}

// Consent returns the fields with which a reply of some type says yes. It is empty if the type has no flag outside a list.
func Consent(typ *rosmsg.Type) rosmsg.Message {
	yes := rosmsg.Message{}
	for _, name := range flagNames {
		switch f, err := typ.Field(name); {
		case err != nil:
		case f.String() == "bool":
			return rosmsg.Message{name: true}
		case f.Kind == rosmsg.KindBool:
			return rosmsg.Message{name: slices.Repeat([]bool{true}, len(f.Zero().([]bool)))}
		case f.String() == "std_msgs/msg/Bool":
			return rosmsg.Message{name: rosmsg.Message{"data": true}}
		}
	}
	for _, f := range typ.Fields {
		if f.Type != nil && f.Shape == rosmsg.Single && slices.Contains(envelopeNames, f.Name) {
			if inner := Consent(f.Type); len(inner) > 0 {
				yes[f.Name] = inner
			}
		}
	}
	return yes
}
