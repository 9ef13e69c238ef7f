package bind

import (
	"cmp"
	"slices"

	"bt_executor/internal/ros/rosmsg"
)

// The names under which servers say yes or no. A message's first flag decides, and any other is data.
var (
	flagNames     = []string{"success", "successful", "succeeded", "ok", "accepted"}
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
		if yes, has := reply[name].(bool); has {
			return words, !yes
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
		if slices.ContainsFunc(typ.Fields, func(f *rosmsg.Field) bool { return f.Name == name && f.String() == "bool" }) {
			return rosmsg.Message{name: true}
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
