package verify

import (
	"slices"
	"strings"
	"time"

	"bt_executor/internal/formula"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/scenario"
)

// This file replays what an exploration has found, and so comes to a verdict on each property.

// Verdict says how a property stands. A later one is worse.
type Verdict uint8

// The verdicts.
const (
	Proved    Verdict = iota
	NotProved         // a limit was reached first
	Possible          // there is a violation, but none has replayed
	Violated
)

func (v Verdict) String() string {
	return [...]string{"proved", "not proved", "possible", "violated"}[v]
}

// Subject is a tree, with what a scenario needs to run it.
type Subject struct {
	Path      string
	NodeFiles []string
	Functions []function.Function
}

// Report is a Result with its verdicts.
type Report struct {
	*Result
	subject  Subject
	verdicts []judged // by property
}

type judged struct {
	*Property
	verdict   Verdict
	violation *Violation      // that is shown
	example   *counterexample // that has replayed
}

// NeverError is a name in one of Options.Never that the tree does not have.
type NeverError struct {
	Formula *formula.Formula
	Err     error
}

func (e NeverError) Error() string { return e.Err.Error() }

// Check is Run, and then replays the violations.
func Check(subject Subject, opts Options) (*Report, error) {
	began := time.Now()
	result, err := Run(subject.Path, opts)
	if err != nil {
		return nil, err
	}
	r := &Report{Result: result, subject: subject}
	for _, p := range result.Properties {
		j := judged{Property: p}
		if len(p.Violations) > 0 {
			j.verdict, j.violation = Possible, p.Violations[0]
		} else if result.Limit != "" {
			j.verdict = NotProved
		}
		r.verdicts = append(r.verdicts, j)
	}
	if r.replay(result); len(result.Guessed) == 0 || !slices.ContainsFunc(r.verdicts, func(j judged) bool { return j.verdict == Possible }) {
		return r, nil
	}
	if opts.NoGuesses = true; opts.MaxTime > 0 {
		opts.MaxTime = max(opts.MaxTime-time.Since(began), time.Nanosecond)
	}
	if result, err = Run(subject.Path, opts); err != nil {
		return nil, err
	}
	r.replay(result)
	return r, nil
}

// Verdict returns the worst.
func (r *Report) Verdict() (worst Verdict) {
	for _, j := range r.verdicts {
		worst = max(worst, j.verdict)
	}
	return worst
}

func (r *Report) replay(result *Result) {
	for i, p := range result.Properties {
		for _, v := range p.Violations {
			if j := &r.verdicts[i]; j.verdict == Possible {
				if c := r.replayed(result, p, v); c != nil {
					j.verdict, j.violation, j.example = Violated, v, c
				}
			}
		}
	}
}

// replayed returns a scenario that fails as a violation says, or nil.
func (r *Report) replayed(result *Result, p *Property, v *Violation) *counterexample {
	tried := map[string]bool{}
	for how := range v.stagings {
		c := newCounterexample(result.Document, p, v, how)
		if c == nil {
			continue
		}
		text := fileHead + c.text(title(p), r.subject, true)
		if !tried[text] && r.failsAsMeant(text, p, v) {
			return c
		}
		tried[text] = true
	}
	return nil
}

func (r *Report) failsAsMeant(text string, p *Property, v *Violation) bool {
	scenarios, err := scenario.Parse("counterexample.yaml", []byte(text))
	if err != nil {
		return false
	}
	result := scenarios[0].Run(r.subject.Functions...)
	if result.Err != nil || len(result.Failures) != 1 {
		return false
	}
	failure := result.Failures[0]
	if p.Kind == NoError {
		_, fault, _ := strings.Cut(v.Text, v.Nodes[0].Element().File) // which the scenario may spell otherwise
		return failure.Line == result.Line && strings.Contains(failure.Text, fault)
	}
	before, _, _ := strings.Cut(text, "\n"+stepExpects)
	return failure.Line == strings.Count(before, "\n")+2 && strings.HasPrefix(failure.Text, "expected")
}

// remainder puts into a formula the conditions as they stand. If that leaves nothing, it returns the truth.
// A condition that may stand either way counts against the truth that is wanted.
func (m *model) remainder(f *formula.Formula, want bool) (rest *formula.Formula, truth bool) {
	switch f.Op {
	case formula.Running:
		return f, false
	case formula.Holds:
		t := m.terms[f]
		switch {
		case len(t.scripts) > 0 && !slices.ContainsFunc(t.conditions, func(c *Condition) bool { return c.can(true) }):
			return f, false // the scenario runs those for real
		case m.mayBe(f, !want):
			return nil, !want
		}
		return nil, want
	case formula.Not:
		if rest, truth = m.remainder(f.A, !want); rest != nil {
			rest = &formula.Formula{Op: formula.Not, A: rest}
		}
		return rest, !truth
	}
	a, aIs := m.remainder(f.A, want)
	b, bIs := m.remainder(f.B, want)
	switch decides := f.Op == formula.Or; {
	case a == nil && aIs == decides, b == nil && bIs == decides:
		return nil, decides
	case a == nil:
		return b, bIs
	case b == nil:
		return a, aIs
	}
	return &formula.Formula{Op: f.Op, A: a, B: b}, false
}
