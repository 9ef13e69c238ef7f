// Package builtin holds the node types that every tree may use: those of BehaviorTree.CPP 3.8
// and 4.10, and Nav2's controls. Each file declares one node, or one family, with its behavior.
//
// Of the project it imports only bt and script.
package builtin

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt"
)

// Registry returns a new registry that holds the built-in node types.
func Registry() *bt.Registry {
	r := &bt.Registry{}
	for _, spec := range slices.Concat(
		sequenceSpecs, memorySpecs, reactiveSpecs, parallelSpecs, branchSpecs, switchSpecs(), tryCatchSpecs,
		resultSpecs, repeatSpecs, timedSpecs, runOnceSpecs, compareSpecs, scriptSpecs, blackboardSpecs, subtreeSpecs,
	) {
		spec.Standard = true
		r.Replace(pure(spec))
	}
	for _, spec := range slices.Concat(manualSpecs, loopSpecs, updatedSpecs) { // which go by when a key was written, or by a list
		spec.Standard = true
		r.Replace(spec)
	}
	for _, spec := range slices.Concat(pipelineSpecs, recoverySpecs, roundRobinSpecs, rateSpecs) {
		r.Replace(pure(spec))
	}
	return r
}

// pure gives a type that trait, unless it says itself when it has it.
func pure(spec bt.Spec) bt.Spec {
	if spec.Pure == nil {
		spec.Pure = func(e *bt.Element) bool { return !e.WritesAny }
	}
	return spec
}

// guessed completes a port with its Guesses.
func guessed(p bt.Port, texts ...string) bt.Port {
	p.Guesses = func(*bt.Element) []string { return texts }
	return p
}

// counting completes the port that limits a loop.
func counting(p bt.Port) bt.Port {
	p.Counts = true
	return guessed(p, "1000000", "0")
}

var anyResult = []string{"FAILURE", "SUCCESS", "RUNNING", "SKIPPED"}

// isKey reports whether a port is bound to one.
func isKey(e *bt.Element, port string) bool {
	b, _ := e.Binding(port)
	return b.Key != ""
}

// statusType is the type of a port that names a result.
var statusType = bt.TextType("NodeStatus", func(text string) (bt.Status, error) {
	status, err := bt.ParseStatus(text)
	if err == nil && status == bt.Idle {
		err = fmt.Errorf("no node can return %s", status)
	}
	return status, err
})

// input declares an input that fixes the type of its key. It is required if it has no default.
func input(name string, t *bt.Type, fallback, doc string) bt.Port {
	return bt.Port{Name: name, Type: t, Default: fallback, Required: fallback == "", FixesKey: true, Doc: doc}
}

// stateless is the constructor of a node that remembers nothing.
func stateless(tick bt.Func) func(*bt.Config) (bt.Behavior, error) {
	return func(*bt.Config) (bt.Behavior, error) { return tick, nil }
}

// remembering ends the constructor of a node that has progress.
func remembering(c *bt.Config, b interface {
	bt.Behavior
	progress(*bt.Memory)
},
) (bt.Behavior, error) {
	c.Remember(b.progress)
	return b, nil
}

// always is the Returns of a leaf that has one result.
func always(s bt.Status) func(*bt.Element, bt.Results) bt.Results {
	return func(*bt.Element, bt.Results) bt.Results { return bt.Only(s) }
}

// wantChildren reports a control that has not between least and most children.
func wantChildren(c *bt.Check, least, most int, roles string) {
	if count := len(c.Children); count < least || count > most {
		c.Defectf("%s needs %s, but has %s", c.Spec.Name, roles, children(count))
	}
}

func children(count int) string {
	if count == 1 {
		return "1 child"
	}
	return fmt.Sprintf("%d children", count)
}

// yield ends the tick of a node that has more to do, and asks for the next.
func yield(n *bt.Node) bt.Status {
	n.WakeNow()
	return bt.Running
}
