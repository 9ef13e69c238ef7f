package btxml

import (
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
)

// nameCases gives each node with cases the constants that can stand for its key's value.
func (f *valueFlow) nameCases() {
	if len(f.cases) == 0 {
		return
	}
	f.spreadConstants()
	texts := f.quotedTexts()
	for _, node := range f.cases {
		k := f.key(node.board, node.Cases.Key)
		sets := k.direct
		if len(sets) == 0 || len(k.fields) < len(k.writers) {
			sets = k.copied
		}
		for source := range node.board.Sources(node.Cases.Key) {
			if len(sets) == 0 {
				sets = f.key(source.Board, source.Name).copied
			}
		}
		for _, set := range sets {
			node.Cases.Constants = withSet(node.Cases.Constants, set)
		}
		onlyNumbers := !k.supplied && k.numbers > 0 && k.numbers == len(k.fields) && k.numbers >= len(k.writers)
		for _, port := range node.Cases.Ports {
			if b, given := node.Binding(port); given && b.Key == "" && (onlyNumbers || !texts[b.Text]) {
				f.checkCase(node.Element, b, sets, onlyNumbers)
			}
		}
	}
}

func withSet(sets []bt.Constants, set bt.Constants) []bt.Constants {
	if slices.ContainsFunc(sets, func(other bt.Constants) bool { return other.Of == set.Of }) {
		return sets
	}
	return append(sets, set)
}

// spreadConstants follows each type's constants from the keys that its fields are written to, through
// every node that reads such a key and writes another, as a script does. A node with fields writes its own.
func (f *valueFlow) spreadConstants() {
	var all []bt.Constants
	sources := map[string][]*flowKey{}
	for _, k := range f.order {
		for _, field := range k.fields {
			for _, set := range field.Constants() {
				all, k.direct, sources[set.Of] = withSet(all, set), withSet(k.direct, set), append(sources[set.Of], k)
			}
		}
	}
	for _, set := range all {
		seen := map[any]bool{}
		for next := sources[set.Of]; len(next) > 0; next = next[1:] {
			k := next[0]
			if seen[k] {
				continue
			}
			seen[k], k.copied = true, append(k.copied, set)
			for _, step := range k.readers {
				if !seen[step] && len(step.Fields) == 0 {
					seen[step], next = true, append(next, step.writes...)
				}
			}
		}
	}
}

// quotedTexts returns the texts that the tree itself may put into a key.
func (f *valueFlow) quotedTexts() map[string]bool {
	texts, seen := map[string]bool{}, map[*bt.Element]bool{}
	note := func(e *bt.Element) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, a := range e.Attrs {
			for text := range strings.FieldsFuncSeq(a.Value, func(r rune) bool { return r == '\'' || r == ';' }) {
				texts[text] = true
			}
		}
	}
	for _, k := range f.order {
		for _, step := range k.writers {
			note(step.Element)
		}
	}
	for _, call := range f.calls {
		note(call.Element)
	}
	return texts
}

// checkCase warns of a case that is meant to be a constant and is none, or is two.
func (f *valueFlow) checkCase(e *bt.Element, b bt.Binding, sets []bt.Constants, onlyNumbers bool) {
	_, notNumber := literal.ParseNumber(b.Text)
	if _, isBool := literal.ParseBool(b.Text); notNumber == nil || isBool || len(sets) == 0 && !onlyNumbers {
		return
	}
	warn := func(format string, args ...any) {
		if f.isFirst(told{element: e, port: b.Name}) {
			f.warnf(placeOf(e), "%s of %s is %.80q, "+format, append([]any{b.Name, e.Spec.Name, b.Text}, args...)...)
		}
	}
	if slices.ContainsFunc(sets, func(set bt.Constants) bool { return !set.Values[b.Text].IsNone() }) {
		if one, other := clash(e.Cases.Constants, b.Text); one != "" {
			warn("which means one thing in %s and another in %s, and {%s} may come from either; use a key for each", one, other, e.Cases.Key)
		}
		return
	}
	hint := f.suggest(b.Text, func() (names []string) {
		for _, set := range sets {
			names = append(names, slices.Sorted(maps.Keys(set.Values))...)
		}
		return names
	})
	if onlyNumbers || hint != "" && b.Text == strings.ToUpper(b.Text) {
		warn("which is no constant of the field that {%s} comes from, so it never matches%s", e.Cases.Key, hint)
	}
}

// clash returns two types that give a name different values, where the second has another name for the first's.
func clash(sets []bt.Constants, name string) (one, other string) {
	for _, a := range sets {
		for _, b := range sets {
			v, w := a.Values[name], b.Values[name]
			if v.IsNone() || w.IsNone() || script.Equal(v, w) {
				continue
			}
			for _, x := range b.Values {
				if script.Equal(v, x) {
					return a.Of, b.Of
				}
			}
		}
	}
	return "", ""
}
