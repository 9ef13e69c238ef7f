package btxml

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var keyName = regexp.MustCompile(`^@?[\pL_][\pL\pN_]*$`)

// checkLiterals warns of a SubTree's literal that its tree cannot use. Most often it is a key without its braces.
func (f *valueFlow) checkLiterals() {
	for _, call := range f.calls {
		for _, port := range slices.Sorted(maps.Keys(call.Call.Literals)) {
			v := call.Call.Literals[port]
			text, isKey, advice := v.String(), false, ""
			if v.Kind() == script.String && len(text) <= 200 && keyName.MatchString(text) {
				outer := f.key(call.board, text)
				isKey = outer.supplied || len(outer.writers)+len(outer.readers) > 0
				advice = fmt.Sprintf("; to pass a key, write %s=\"{%s}\"", port, text)
			}
			if text == "" || f.told[told{element: call.Element, port: port}] {
				continue
			}
			if why := f.misfit(call, port, text, isKey); why != "" {
				f.isFirst(told{element: call.Element, port: port})
				f.warnf(placeOf(call.Element), "port %q of %s %q is the literal %.60q, %s%s", port, call.Spec.Name, call.Call.ID, text, why, advice)
			}
		}
	}
}

// misfit says why the subtree cannot use a literal, or is "". isKey says that the caller has a key of that name.
func (f *valueFlow) misfit(call placed, port, text string, isKey bool) string {
	k := f.key(call.inner, port)
	switch {
	case isKey && len(k.writers) > 0 && len(k.readers) == 0:
		return "so what the subtree writes to it goes nowhere"
	case !isKey && len(k.writers) > 0: // it may be replaced before it is read
		return ""
	}
	meant := !isKey || len(k.readers) == 0
	for _, step := range k.readers {
		meant = meant || slices.ContainsFunc(step.Attrs, func(a bt.Attr) bool { return a.Value == text || strings.Contains(a.Value, "'"+text+"'") })
		for _, need := range f.needsOf(step)[k] {
			meant = meant || need.Type != bt.Any && need.Type != bt.ListType && step.Cases == nil
			if need.Optional && !isKey || !f.isFirst(told{call.Element, port, need.Type.Name() + need.path}) {
				continue
			}
			part, err := bt.Part(script.StringValue(text), need.path)
			if err == nil {
				err = need.Type.Check(part)
			}
			if err != nil {
				return fmt.Sprintf("which %s (line %d) cannot read: %v", step.Spec.Name, step.Line, err)
			}
		}
	}
	if !meant {
		return "and not the key of that name"
	}
	return ""
}

// partNeed is what a node needs of a key, or of the part of it that path leads to.
type partNeed struct {
	bt.KeyField
	path string
}

func (f *valueFlow) needsOf(step *flowStep) map[*flowKey][]partNeed {
	if step.needs != nil {
		return step.needs
	}
	step.needs = map[*flowKey][]partNeed{}
	for _, need := range step.Needs() {
		for source := range step.board.Sources(need.Key) {
			k := f.key(source.Board, source.Name)
			if !strings.Contains(source.Path, script.EachItem) {
				step.needs[k] = append(step.needs[k], partNeed{need, source.Path})
			}
			if k.supplied || len(k.writers) > 0 { // by its own name, and so it is no part of another
				break
			}
		}
	}
	return step.needs
}
