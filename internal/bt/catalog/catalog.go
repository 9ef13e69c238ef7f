// Package catalog describes the node types of a registry: as text for a terminal, as the
// Markdown of docs/nodes.md, and as the palette that Groot2 imports. All three come from
// the one bt.Spec of each type. A Spec may come from a user's file, so all its text is taken as plain.
//
// Of the project it imports only bt and printable.
package catalog

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
)

// section is the node types of one kind.
type section struct {
	title string
	specs []*bt.Spec
}

func sections(specs []*bt.Spec) []section {
	var all []section
	for _, group := range []struct {
		title string
		kind  bt.Kind
	}{
		{"Controls", bt.KindControl}, {"Decorators", bt.KindDecorator}, {"Subtrees", bt.KindSubTree},
		{"Conditions", bt.KindCondition}, {"Actions", bt.KindAction},
	} {
		s := section{title: group.title}
		for _, spec := range specs {
			if spec.Kind == group.kind {
				s.specs = append(s.specs, spec)
			}
		}
		if len(s.specs) > 0 {
			all = append(all, s)
		}
	}
	return all
}

// describe returns a description on one printable line, with the format that it is restricted to.
func describe(doc string, only bt.Format) string {
	if only != 0 {
		doc += fmt.Sprintf(" Format %d only.", only)
	}
	return printable.Line(strings.Join(strings.Fields(doc), " "))
}

// aliasOf is all that is said of an alias, given its original's name as it should be shown.
func aliasOf(original string) string { return "Another name for " + original + "." }
