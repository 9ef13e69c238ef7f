package btxml

import (
	"fmt"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/xmlread"
	"bt_executor/internal/literal"
)

// clue is the first thing in a file that belongs to one format.
type clue struct {
	what string
	line int
}

// clues holds what a file shows of its format.
type clues struct {
	only3, only4 clue
	// likely4 is something that format 3 loads, but to no purpose, or refuses though it does no harm.
	likely4 clue
}

func (l *loader) decideFormat(s *source) {
	if s.root != nil {
		if stated, ok := s.root.Attr("BTCPP_format"); ok {
			s.format = bt.Format4
			if stated = strings.TrimSpace(stated); stated == "3" {
				s.format = bt.Format3
			} else if stated != "4" {
				l.warnf(s.at(s.root), "BTCPP_format=%.20q is neither 3 nor 4; the file is read as format 4", stated)
			}
			return
		}
	}
	if s.format = l.Format; s.format != 0 {
		return
	}
	var found clues
	for _, x := range s.top {
		if x.Tag == "BehaviorTree" {
			for _, node := range x.Children {
				l.findClues(node, &found)
			}
		} else if x.Tag != "TreeNodesModel" && x.Tag != "include" {
			l.findClues(x, &found)
		}
	}
	switch only3, only4 := found.only3, found.only4; {
	case only3.line > 0 && only4.line > 0:
		s.format, s.mixed = bt.Format4, true
		l.errorf(place{s.path, max(only3.line, only4.line)},
			"the file mixes formats: %s (line %d) is only in format 3, and %s (line %d) only in format 4; keep to one",
			only3.what, only3.line, only4.what, only4.line)
	case only3.line > 0:
		s.format = bt.Format3
	case only4.line > 0 || found.likely4.line > 0:
		s.format = bt.Format4
	case s.includer != nil:
		s.format = s.includer.format
	default:
		s.format = bt.Format3
	}
}

func (l *loader) findClues(x *xmlread.Element, found *clues) {
	note := func(c *clue, format string, args ...any) {
		if c.line == 0 {
			*c = clue{fmt.Sprintf(format, args...), x.Line}
		}
	}
	of := func(f bt.Format) *clue {
		if f == bt.Format3 {
			return &found.only3
		}
		return &found.only4
	}
	name, _, _ := typeOf(x)
	spec := l.Registry.Lookup(name)
	if spec != nil && spec.Only != 0 {
		note(of(spec.Only), "%s", name)
	}
	for _, a := range x.Attrs {
		key, isKey := keyOf(a.Name, a.Value, bt.Format4)
		switch {
		case slices.Contains(bt.GuardNames[:], a.Name):
			note(&found.only4, "%s", a.Name)
		case a.Name == sharedAttr || a.Name == autoremapAttr3:
			note(&found.only3, "%s", a.Name)
		case isKey && (strings.HasPrefix(key, "@") || strings.TrimSpace(a.Value) == "{=}"):
			note(&found.likely4, "%s", a.Value)
		case isKey && spec != nil && spec.Kind == bt.KindSubTree, strings.HasPrefix(a.Name, "_") && a.Name != descriptionAttr:
			note(&found.likely4, "%s", a.Name)
		}
		if spec != nil {
			if port := spec.Port(a.Name); port != nil && port.Only != 0 {
				note(of(port.Only), "the port %s of %s", a.Name, name)
			}
		}
	}
	for _, child := range x.Children {
		l.findClues(child, found)
	}
}

// wrongFormat reports something that belongs to the other format.
func (l *loader) wrongFormat(s *source, at place, what, counterpart string, only bt.Format) {
	if s.mixed {
		return
	}
	advice := ""
	if counterpart != "" {
		advice = "; use " + counterpart
	}
	l.errorf(at, "the file mixes formats: it is format %d, but %s is only in format %d%s", s.format, what, only, advice)
}

// keyOf returns the blackboard key that the value of a port names, if it is not a literal. A record, such as {x: 1}, is one.
func keyOf(port, text string, f bt.Format) (key string, ok bool) {
	if f == bt.Format3 {
		if text == "=" {
			return port, true
		}
		text = strings.TrimPrefix(text, "$")
	} else if text = strings.Trim(text, " "); text == "{=}" {
		return port, true
	}
	if len(text) < 3 || text[0] != '{' || text[len(text)-1] != '}' || literal.IsRecord(text) {
		return "", false
	}
	return text[1 : len(text)-1], true
}
