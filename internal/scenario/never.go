package scenario

import (
	"fmt"
	"slices"

	"bt_executor/internal/bt"
	btscript "bt_executor/internal/bt/script"
	"bt_executor/internal/formula"
)

// This file judges a formula after each tick, as verify does.

func (r *run) expectNever(x *expectation, e entry) func() string {
	text := r.text(e)
	if text == "" {
		return nil
	}
	f, err := formula.Parse(text)
	if err != nil {
		r.Errorf(e.Line, "%v", err)
		return nil
	}
	terms := map[*formula.Formula]func() bool{}
	for t := range f.Terms {
		if t.Op == formula.Running {
			terms[t] = r.runningTerm(e.Line, t.Name)
		} else {
			terms[t] = r.scriptTerm(e.Line, t.Name)
		}
	}
	first := never
	r.afterTick = append(r.afterTick, func() {
		if x.open && first == never && f.Eval(func(t *formula.Formula) bool { return terms[t]() }) {
			first = r.now()
		}
	})
	return func() string {
		if first == never {
			return ""
		}
		verdict := fmt.Sprintf("expected never %v %s, but it was so after the tick at %v", f, x.window(), first)
		x.span = span{first, first}
		return verdict
	}
}

// needs reports whether an action needs a resource. One that drives needs the base.
func (n *role) needs(resource string) bool {
	own, drives := n.Element().Demand()
	return own == resource || drives && resource == bt.Base
}

func (r *run) runningTerm(line int, name string) func() bool {
	roles := slices.DeleteFunc(slices.Clone(r.roles), func(n *role) bool { return n.cutOffBy != nil || !n.AnswersTo(name) && !n.needs(name) })
	if len(roles) == 0 {
		roles = r.someNodes(line, name)
	}
	if len(roles) > 0 && !slices.ContainsFunc(roles, func(n *role) bool { return n.Kind() != bt.KindCondition }) {
		r.Errorf(line, "%s is a condition, which never runs, so this says nothing about it", name)
	}
	return func() bool {
		return r.anyPlayer(roles, func(p *player) bool {
			if n := p.node; n.Kind() == bt.KindAction && n.Element().Spec.Instant {
				return n.Attached() && n.Visited()
			}
			return p.isRunning()
		})
	}
}

// scriptTerm is for a condition on keys. Any other stands as the scenario has set it.
func (r *run) scriptTerm(line int, name string) func() bool {
	programs := map[*role]*btscript.Program{}
	var roles []*role
	for _, n := range r.roles {
		if e := n.Element(); n.AnswersTo(name) && n.script == nil && n.Kind() == bt.KindCondition && e.Spec.Pure != nil && len(e.Bindings) > 0 {
			if program, err := btscript.Compile(e.Bindings[0].Text); err == nil && len(program.Writes()) == 0 {
				programs[n], roles = program, append(roles, n)
			}
		}
	}
	if roles == nil {
		r.Errorf(line, "%.80q is no ScriptCondition; write running(NAME) for a node or a resource, and set any other condition in a step", name)
	}
	return func() bool {
		return r.anyPlayer(roles, func(p *player) bool {
			if p.killed || !p.node.Attached() {
				return false
			}
			holds, err := p.node.Bind(programs[p.role]).Decide()
			return holds && err == nil
		})
	}
}

// anyPlayer asks those of the tree that has just been ticked.
func (r *run) anyPlayer(roles []*role, is func(*player) bool) bool {
	tree := r.process.executor.Tree()
	return slices.ContainsFunc(roles, func(n *role) bool {
		r.work += len(n.players)
		return slices.ContainsFunc(n.players, func(p *player) bool { return p.node.Tree() == tree && is(p) })
	})
}
