package catalog

import (
	"slices"
	"strings"

	"bt_executor/internal/bt"
)

// ownPorts returns the ports that belong to no group.
func ownPorts(spec *bt.Spec) []bt.Port {
	return slices.DeleteFunc(slices.Clone(spec.Ports), func(p bt.Port) bool { return p.Group != nil })
}

// groupsOf returns each group that the types take a port from, once.
func groupsOf(specs ...*bt.Spec) (groups []*bt.PortGroup) {
	for _, spec := range specs {
		for _, p := range spec.Ports {
			if p.Group != nil && !slices.Contains(groups, p.Group) {
				groups = append(groups, p.Group)
			}
		}
	}
	return groups
}

// differences says how a type departs from a group, as in " (without a; here by default b=1)", or returns "".
// quote prepares a name, or a name with its default, for the page.
func differences(spec *bt.Spec, group *bt.PortGroup, quote func(string) string) string {
	var has, lacks, defaults, clauses []string
	for _, usual := range group.Ports {
		p := spec.Port(usual.Name)
		if p == nil || p.Group != group {
			lacks = append(lacks, quote(usual.Name))
			continue
		}
		if has = append(has, quote(p.Name)); p.Default != usual.Default {
			defaults = append(defaults, quote(p.Name+`="`+p.Default+`"`))
		}
	}
	if len(lacks) >= len(has) {
		clauses = append(clauses, "only "+strings.Join(has, ", "))
	} else if len(lacks) > 0 {
		clauses = append(clauses, "without "+strings.Join(lacks, ", "))
	}
	if len(defaults) > 0 {
		clauses = append(clauses, "here by default "+strings.Join(defaults, ", "))
	}
	if len(clauses) == 0 {
		return ""
	}
	return " (" + strings.Join(clauses, "; ") + ")"
}

// sharedPorts returns the sentence that names a type's groups, or "" if it has none.
func sharedPorts(spec *bt.Spec, name, quote func(string) string) string {
	var parts []string
	for _, group := range groupsOf(spec) {
		parts = append(parts, "the "+name(strings.ToLower(group.Title))+differences(spec, group, quote))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Also " + strings.Join(parts, " and ") + "."
}
