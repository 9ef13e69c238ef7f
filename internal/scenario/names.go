package scenario

import (
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/spelling"
)

// The names that stand for something, unless the tree has a node, server, topic or order that is so called.
const (
	nameRoot = "root"
	nameAny  = "any"
)

var nodeNames = []func(n *role, name string) bool{
	func(n *role, name string) bool {
		return n.Name() == name || n.IsRoot() && !n.tree.isMain && n.tree.ID() == name
	},
	func(n *role, name string) bool { return n.Type() == name },
	func(n *role, name string) bool { return n.path == name || n.numbered == name && name != "" },
	func(n *role, name string) bool { return name == nameRoot && n.IsRoot() && n.tree.isMain },
}

// lookUp returns the nodes of a name, or else those of a type, or else the one with a path or a number. The ID of an ordered tree is a name of its top node.
func (r *run) lookUp(name string) (found []*role) {
	for _, answersTo := range nodeNames {
		for _, n := range r.roles {
			if answersTo(n, name) {
				found = append(found, n)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// someNodes is lookUp for a name that must exist, of the nodes that can be ticked. others are further names that it might have been.
func (r *run) someNodes(line int, name string, others ...string) []*role {
	found := r.lookUp(name)
	if found == nil && name != "" {
		names := append([]string{nameRoot}, others...)
		for _, n := range r.roles {
			names = append(names, n.Name(), n.Type())
		}
		r.Errorf(line, "the tree has no node %.80q%s", name, spelling.Hint(name, names))
	}
	isCutOff := func(n *role) bool { return n.cutOffBy != nil }
	if found != nil && !slices.ContainsFunc(found, func(n *role) bool { return !isCutOff(n) }) {
		r.Errorf(line, "%s is under %s, whose script never runs it, so this says nothing about the tree", name, found[0].cutOffBy.Name())
		return nil
	}
	return slices.DeleteFunc(found, isCutOff)
}

// oneNode is someNodes for a name that no tree may have twice.
func (r *run) oneNode(line int, name string) []*role {
	found := r.someNodes(line, name)
	for _, t := range r.trees {
		twins := slices.DeleteFunc(slices.Clone(found), func(n *role) bool { return n.tree != t })
		if len(twins) < 2 {
			continue
		}
		var paths []string
		for _, n := range twins[:min(len(twins), 10)] {
			paths = append(paths, n.path+" ("+n.Location()+")")
		}
		r.Errorf(line, "the tree has %d nodes called %s; give one a name of its own, or write its path: %s", len(twins), name, strings.Join(paths, ", "))
		return nil
	}
	return found
}

func hintAmong[T any](name string, names map[string]T) string {
	return spelling.Hint(name, slices.Collect(maps.Keys(names)))
}
