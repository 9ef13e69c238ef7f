package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
)

// List gives each type one line, by kind.
func List(specs []*bt.Spec) string {
	const nameWidth = 24
	var b strings.Builder
	for _, s := range sections(specs) {
		fmt.Fprintf(&b, "%s\n", strings.ToUpper(s.title))
		for _, spec := range s.specs {
			fmt.Fprintf(&b, "  %-*s  %s\n", nameWidth, printable.Line(spec.Name), summary(spec))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func summary(spec *bt.Spec) string {
	if spec.AliasOf != "" {
		return aliasOf(printable.Line(spec.AliasOf))
	}
	doc := describe(spec.Doc, 0)
	if end := sentenceEnd.FindStringIndex(doc); end != nil {
		doc = doc[:end[0]+1]
	}
	return describe(doc, spec.Only)
}

var sentenceEnd = regexp.MustCompile(`\. \p{Lu}`)

// Text describes each type with its own ports, and then the ports that they share.
func Text(specs []*bt.Spec) string {
	var parts []string
	for _, spec := range specs {
		parts = append(parts, specText(spec))
	}
	for _, group := range groupsOf(specs...) {
		used := slices.DeleteFunc(slices.Clone(group.Ports), func(usual bt.Port) bool {
			return !slices.ContainsFunc(specs, func(s *bt.Spec) bool {
				p := s.Port(usual.Name)
				return p != nil && p.Group == group
			})
		})
		parts = append(parts, strings.ToUpper(group.Title)+"\n"+wrap(1, group.Doc)+portsText(used))
	}
	return strings.Join(parts, "\n")
}

func specText(spec *bt.Spec) string {
	head := fmt.Sprintf("%s (%s)", printable.Line(spec.Name), strings.ToLower(spec.Kind.String()))
	if spec.AliasOf != "" {
		return head + ": " + summary(spec) + "\n"
	}
	return head + "\n" + wrap(1, describe(spec.Doc, spec.Only)) + portsText(ownPorts(spec)) + wrap(1, sharedPorts(spec, printable.Line, printable.Line))
}

func portsText(ports []bt.Port) string {
	var b strings.Builder
	for _, p := range ports {
		facts := []string{p.Dir.String(), p.Type.Name()}
		if p.Default != "" {
			facts = append(facts, "default "+p.Default)
		} else if p.Required {
			facts = append(facts, "required")
		}
		fmt.Fprintf(&b, "    %s\n", printable.Line(p.Name+" ("+strings.Join(facts, ", ")+")"))
		b.WriteString(wrap(2, describe(p.Doc, p.Only)))
	}
	return b.String()
}

func wrap(depth int, text string) string {
	const width = 100
	indent := strings.Repeat("    ", depth)
	var b strings.Builder
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString(indent+line+" "+word) > width {
			b.WriteString(indent + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		b.WriteString(indent + line + "\n")
	}
	return b.String()
}
