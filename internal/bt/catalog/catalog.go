// Package catalog describes the node types of a registry: as text for a terminal, as the
// Markdown of docs/nodes.md, and as the palette that Groot2 imports. All three come from
// the one bt.Spec of each type.
//
// Of the project it imports only bt.
package catalog

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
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

// docWithFormat returns a description on one line, with the format that it is restricted to.
func docWithFormat(doc string, only bt.Format) string {
	if only != 0 {
		doc += fmt.Sprintf(" Format %d only.", only)
	}
	return oneLine(doc)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Text lists the types, such as those of Registry.Specs, by kind and with their ports.
func Text(specs []*bt.Spec) string {
	var b strings.Builder
	for i, s := range sections(specs) {
		if i > 0 {
			b.WriteString("\n")
		}
		fmt.Fprintf(&b, "%s\n", strings.ToUpper(s.title))
		for _, spec := range s.specs {
			fmt.Fprintf(&b, "\n%s\n", spec.Name)
			wrap(&b, "    ", docWithFormat(spec.Doc, spec.Only))
			for _, p := range spec.Ports {
				facts := []string{p.Dir.String(), p.Type.Name()}
				if p.Default != "" {
					facts = append(facts, "default "+p.Default)
				} else if p.Required {
					facts = append(facts, "required")
				}
				fmt.Fprintf(&b, "    %s (%s)\n", p.Name, strings.Join(facts, ", "))
				wrap(&b, "        ", docWithFormat(p.Doc, p.Only))
			}
		}
	}
	return b.String()
}

func wrap(b *strings.Builder, indent, text string) {
	const width = 100
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+1+len(word) > width {
			b.WriteString(indent + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		b.WriteString(indent + line + "\n")
	}
}
