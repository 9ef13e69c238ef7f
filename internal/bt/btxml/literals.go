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

var keyName = regexp.MustCompile(`^@?[\pL_][\pL\pN_]{0,200}$`)

// checkLiterals warns of a SubTree's literal that its tree cannot use. Most often it is a key without its braces.
func (f *valueFlow) checkLiterals() {
	for _, call := range f.calls {
		for _, port := range slices.Sorted(maps.Keys(call.Call.Literals)) {
			v := call.Call.Literals[port]
			text, isKey, advice := v.String(), false, ""
			if v.Kind() == script.String && keyName.MatchString(text) {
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
	for _, step := range k.readers {
		reads := func(key string) bool { return key != "" && f.key(step.board, key) == k }
		refuses := func(t *bt.Type, id any) error {
			if !f.isFirst(told{call.Element, port, id}) {
				return nil
			}
			return t.CheckText(text)
		}
		var err error
		for _, b := range step.Bindings {
			if err == nil && reads(b.Key) && b.Port.Dir != bt.Out && b.Port.Type != nil {
				err = refuses(b.Port.Type, b.Port.Type)
			}
		}
		for _, field := range step.Fields {
			if err == nil && reads(field.Key) && field.Type != nil {
				err = refuses(field.Type, field.Type.Name())
			}
		}
		if err != nil {
			return fmt.Sprintf("which %s (line %d) cannot read: %v", step.Spec.Name, step.Line, err)
		}
		if isKey && slices.ContainsFunc(step.Reads, reads) && onlyCalculates(step.Element) {
			return fmt.Sprintf("which the script of %s (line %d) takes for a number", step.Spec.Name, step.Line)
		}
	}
	return ""
}

// onlyCalculates reports whether an element's scripts do sums or compare sizes, and handle no text.
func onlyCalculates(e *bt.Element) (calculates bool) {
	for _, a := range e.Attrs {
		if strings.Contains(a.Value, "'") || strings.Contains(a.Value, "..") {
			return false
		}
		calculates = calculates || a.Name != "name" && strings.ContainsAny(a.Value, "<>+-*/")
	}
	return calculates
}
