package rosargs

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/yamlfile"
)

// everyNode is the section that a -p without a node belongs to.
const everyNode = "/**"

// overrides collects the parameter values that are meant for one node.
type overrides struct {
	node     ros.Identity
	sections []string // that match the node, in the order first seen
	entries  []entry  // in the order given
	warnings []string
}

type entry struct {
	params.Override
	section int // an index into sections
}

var wildcards = strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`)

// enter returns a section's index, if it is for this node. In its name, * stands
// for one part of a node's full name and ** for any number of them.
func (o *overrides) enter(section string) (index int, ours bool) {
	if len(section)-strings.Count(section, "*")-strings.Count(section, "/") > len(o.node.FullName()) {
		return 0, false // which spares a long name from being compiled
	}
	pattern := wildcards.Replace(regexp.QuoteMeta("/" + strings.TrimPrefix(section, "/")))
	if ours, _ = regexp.MatchString("^"+pattern+"$", o.node.FullName()); !ours {
		return 0, false
	}
	if !slices.Contains(o.sections, section) {
		o.sections = append(o.sections, section)
	}
	return slices.Index(o.sections, section), true
}

func (o *overrides) warn(format string, args ...any) {
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
}

// readRule reads the value of a -p.
func (o *overrides) readRule(text string) error {
	r, ok := parseRule(text)
	if !ok {
		return fmt.Errorf(`-p %q: write a parameter as name:=value, and an empty string as name:="''"`, text)
	}
	origin := "-p " + r.from
	var document yaml.Node
	if yaml.Unmarshal([]byte(r.to), &document) != nil || len(document.Content) == 0 {
		return fmt.Errorf(`%s: %q is not a YAML value; to give it as text, write %s:="'...'"`, origin, r.to, r.from)
	}
	var value any
	err := yamlfile.Expand(&document)
	if err == nil {
		value, err = valueOf(document.Content[0])
	}
	if err != nil {
		return fmt.Errorf("%s: the value %w", origin, err)
	}
	if section, ours := o.enter(cmp.Or(r.node, everyNode)); ours {
		o.entries = append(o.entries, entry{params.Override{Name: r.from, Value: value, Origin: origin, Spelling: spellingOf(document.Content[0], value)}, section})
	} else {
		o.warn("%s: ignored: it is for the node %q, and this is %s", origin, r.node, o.node.FullName())
	}
	return nil
}

// winners picks each name's value as rcl does. Sections of the same name are merged
// where the first of them stands, and then the last value wins. So a later argument
// can lose to an earlier one, which surprises people enough to be worth a warning.
func (o *overrides) winners() []params.Override {
	var best []entry
	place := map[string]int{}
	for _, e := range o.entries {
		if i, seen := place[e.Name]; !seen {
			place[e.Name] = len(best)
			best = append(best, e)
		} else if e.section >= best[i].section {
			best[i] = e
		} else if !reflect.DeepEqual(e.Value, best[i].Value) {
			o.warn("%s: ignored: %s is set at %s, and ROS ranks that section (%s) above %s, which appeared before it; -p %[4]s:%[2]s:=... would win",
				e.Origin, e.Name, best[i].Origin, o.sections[best[i].section], o.sections[e.section])
		}
	}
	var winners []params.Override
	for _, e := range best {
		winners = append(winners, e.Override)
	}
	return winners
}
