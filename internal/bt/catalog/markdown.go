package catalog

import (
	"fmt"
	"regexp"
	"strings"

	"bt_executor/internal/bt"
)

const markdownHead = "# Nodes\n\n" +
	"Every node type with its ports. `bt_executor nodes --markdown` writes this page from the declarations in the code, so do not edit it.\n" +
	"A port is an input unless it says otherwise, and takes a literal or a `{key}`. A name that ends in `*` stands for any attribute with that prefix.\n" +
	"[trees.md](trees.md) describes the file formats.\n"

// Markdown returns the reference page for the types.
func Markdown(specs []*bt.Spec) string {
	var b strings.Builder
	b.WriteString(markdownHead)
	all := sections(specs)
	b.WriteString("\n| Kind | Nodes |\n|---|---|\n")
	for _, s := range all {
		links := make([]string, len(s.specs))
		for i, spec := range s.specs {
			links[i] = link(spec.Name)
		}
		fmt.Fprintf(&b, "| %s | %s |\n", s.title, strings.Join(links, ", "))
	}
	for _, s := range all {
		fmt.Fprintf(&b, "\n## %s\n", s.title)
		for _, spec := range s.specs {
			specMarkdown(&b, spec)
		}
	}
	for _, group := range groupsOf(specs...) {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", group.Title, prose(group.Doc))
		portTable(&b, group.Ports)
	}
	return b.String()
}

func specMarkdown(b *strings.Builder, spec *bt.Spec) {
	fmt.Fprintf(b, "\n### %s\n\n", prose(spec.Name))
	if spec.AliasOf != "" {
		fmt.Fprintln(b, aliasOf(link(spec.AliasOf)))
		return
	}
	fmt.Fprintln(b, prose(describe(spec.Doc, spec.Only)))
	portTable(b, ownPorts(spec))
	if shared := sharedPorts(spec, link, code); shared != "" {
		fmt.Fprintf(b, "\n%s\n", shared)
	}
}

func portTable(b *strings.Builder, ports []bt.Port) {
	if len(ports) == 0 {
		return
	}
	b.WriteString("\n| Port | Type | Default | Meaning |\n|---|---|---|---|\n")
	for _, p := range ports {
		typ, fallback := prose(p.Type.Name()), code(p.Default)
		if p.Dir != bt.In {
			typ += ", " + p.Dir.String()
		}
		if p.Default == "" && p.Required {
			fallback = "required"
		}
		fmt.Fprintf(b, "| %s | %s | %s | %s |\n", code(p.Name), typ, fallback, prose(describe(p.Doc, p.Only)))
	}
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_-]`)

// link leads to a heading of this page, by the anchor that GitHub gives it.
func link(heading string) string {
	anchor := notInAnchor.ReplaceAllString(strings.ReplaceAll(strings.ToLower(heading), " ", "-"), "")
	return fmt.Sprintf("[%s](#%s)", prose(heading), anchor)
}
