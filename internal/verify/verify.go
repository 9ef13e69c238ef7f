// Package verify explores every state that a tree can reach in the real engine, and finds the shortest way to each fault.
// Whatever the engine does not decide itself may go any way: each condition, action and timer, an order and a pause.
// docs/testing.md says what that proves. The package may import scenario, executor and the packages under them.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/formula"
)

// Options says what to verify. Only Registry is required.
type Options struct {
	Registry     *bt.Registry
	MainTree     string
	AllowUnknown bool // a node of an unknown type may do anything, and may move the robot
	// Emergencies names further conditions that hold in an emergency.
	Emergencies []string
	// Unguarded says that the tree need have no emergency condition.
	Unguarded bool
	Never     []*formula.Formula

	// MaxStates and MaxTime are limits, unless they are 0.
	MaxStates int
	MaxTime   time.Duration
	// Progress, if set, is called now and then.
	Progress func(states int)
	// NoGuesses leaves out every way that rests on something that cannot be followed. What it finds is likelier to replay, but it proves nothing.
	NoGuesses bool
}

// Kind is what a property is about.
type Kind uint8

// The kinds.
const (
	Stops     Kind = iota // while an emergency condition holds, nothing drives but that condition's own branch
	Exclusive             // no two goals on one resource are wanted at once
	Finishes              // the tree can always still finish or start over
	NoError               // no tick ends in an error
	Never                 // one of Options.Never
)

// Property is one thing that was checked.
type Property struct {
	Kind  Kind
	Never *formula.Formula
	// Violations has some with different culprits, the shortest first. If there is none, and the Result is complete, the property is proved.
	Violations []*Violation
}

// Violation is a way to a state that breaks a property.
type Violation struct {
	Text  string
	Nodes []*bt.Node // the leaves that run when they must not, those that the tree is stuck in, or the one that meets the error
	// UntilDone says that the story needs the parameter until: done.
	UntilDone bool
	Story     []*Step

	model *model
	stop  *Condition       // that holds
	rest  *formula.Formula // what the conditions leave of the user's formula; nil if they make it true by themselves
}

// Result is what an exploration found.
type Result struct {
	Document *btxml.Document
	Tree     *bt.Tree
	States   int
	// Limit names the one that was reached, or is "" if the exploration is complete.
	Limit      string
	Properties []*Property
	// Conditions are those of the main tree and the orders, and the stop of a tree that has no emergency condition.
	Conditions []*Condition
	// Unrelated has the conditions of each topic on which some are taken to be independent of others.
	Unrelated [][]*Condition
	// Free are the leaves that may give any result, and Guessed says what else could not be followed.
	Free    []*bt.Node
	Guessed []Guess
	// Dead are the highest nodes that can never run. It is empty unless the exploration is complete.
	Dead []*bt.Node

	model *model // the first
}

// Guess is something that could not be followed, and so may go any way.
type Guess struct {
	Node *bt.Node
	What string
}

// Run verifies a tree file or folder, or the shipped mission if the path is "". The error is one in that or in the options.
func Run(path string, opts Options) (*Result, error) {
	budget := newBudget(opts)
	var result *Result
	reached, guessed := map[*bt.Element]bool{}, map[guessKey]bool{}
	stage := newStage(opts.Registry, opts.AllowUnknown)
	document, diagnostics := executor.Read(path, btxml.Options{Registry: stage.registry, MainTree: opts.MainTree, AllowBroken: true})
	if err := diagnostics.Err(); err != nil {
		return nil, err
	}
	for _, untilDone := range []bool{false, true} {
		m, err := newModel(stage, document, opts, untilDone)
		if err != nil {
			return nil, err
		}
		if result == nil {
			result = &Result{Document: document, Tree: m.tree, Conditions: m.conditions, Unrelated: m.unrelated(), Free: m.free, Properties: newProperties(opts), model: m}
		}
		result.Limit = explore(m, budget, result.Properties)
		for _, n := range m.nodes {
			reached[n.Element()] = reached[n.Element()] || m.explorer.Reached(n)
		}
		for _, g := range m.guessed {
			if key := (guessKey{g.Node.Element(), g.What}); !guessed[key] {
				guessed[key], result.Guessed = true, append(result.Guessed, g)
			}
		}
		if result.Limit != "" {
			break
		}
		if untilDone || !m.explorer.WaitsMatter() {
			result.Dead = m.dead(reached)
			m.checkUnguarded(result.Properties[Stops])
			break
		}
	}
	result.States = budget.states
	for _, p := range result.Properties {
		slices.SortStableFunc(p.Violations, func(a, b *Violation) int { return cmp.Compare(len(a.Story), len(b.Story)) })
	}
	return result, nil
}

type guessKey struct {
	element *bt.Element
	what    string
}

func newProperties(opts Options) []*Property {
	all := []*Property{{Kind: Stops}, {Kind: Exclusive}, {Kind: Finishes}, {Kind: NoError}}
	for _, f := range opts.Never {
		all = append(all, &Property{Kind: Never, Never: f})
	}
	return all
}

// maxMemory bounds, roughly, the bytes that the states take.
const maxMemory = 512 << 20

// budget is what is left for all the explorations of one Run.
type budget struct {
	Options
	began, told time.Time
	states      int
	memory      int
	runs        int
}

func newBudget(opts Options) *budget {
	return &budget{Options: opts, began: time.Now(), told: time.Now()}
}

var errLimit = errors.New("the limit")

// check is called after each run of a move.
func (b *budget) check() error {
	switch b.runs++; {
	case b.MaxStates > 0 && b.states > b.MaxStates:
		return fmt.Errorf("%w of %d states", errLimit, b.MaxStates)
	case b.memory > maxMemory:
		return fmt.Errorf("%w of %d MiB for states", errLimit, maxMemory>>20)
	case b.runs%64 != 0:
		return nil
	}
	now := time.Now()
	if b.MaxTime > 0 && now.Sub(b.began) > b.MaxTime {
		return fmt.Errorf("%w of %v", errLimit, b.MaxTime)
	}
	if b.Progress != nil && now.Sub(b.told) >= time.Second {
		b.told = now
		b.Progress(b.states)
	}
	return nil
}
