package bt

import "slices"

// Base is the resource of all that drives.
const Base = "base"

// Demand returns the resource that an action needs, or "", and whether it may drive the robot.
// It may if the resource is Base, if it moves, if its type is unknown, or if it could move and a key says what it commands.
func (e *Element) Demand() (resource string, drives bool) {
	s := e.Spec
	if s.Kind != KindAction {
		return "", false
	}
	if s.Resource != nil {
		resource = s.Resource(e)
	}
	hidesTarget := func(b Binding) bool {
		return b.Key != "" && (b.Name == "resource" || b.Name == "action" || b.Name == "type")
	}
	hidden := s.Resource != nil && resource == "" || slices.ContainsFunc(e.Bindings, hidesTarget)
	return resource, resource == Base || s.Unknown || s.Moves != nil && (hidden || s.Moves(e))
}

// AnswersTo reports whether a name is the node's, its type's, or the ID of the tree that it calls.
func (n *Node) AnswersTo(name string) bool {
	return n.Name() == name || n.Type() == name || n.Element().Call != nil && n.Element().Call.ID == name
}
