package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/yamlfile"
)

// pattern picks out happenings.
type pattern struct {
	kind  kind
	text  string   // for people, as it was written
	names []string // of servers, topics or orders, or
	nodes map[*role]bool

	fields    fields
	tolerance float64
	because   string
	outcome   string // of an order or a result; "" for any
	outputs   []output
}

// about reports whether h is of the pattern's kind and subject, whatever its details.
func (p *pattern) about(h happening) bool {
	return h.kind == p.kind && (p.nodes[h.node] || slices.Contains(p.names, h.name))
}

// differ says how the details of h differ from the pattern's, or returns "".
func (p *pattern) differ(h happening) string {
	if p.outcome != h.outcome && (p.outcome != "" || h.outcome == outcomeLost) {
		return strings.TrimSuffix(fmt.Sprintf("the outcome %s: %s", h.outcome, h.reason), ": ")
	}
	if differs := p.differInOutputs(h.message); differs != "" {
		return differs
	}
	if !strings.Contains(h.reason, p.because) {
		return fmt.Sprintf("the reason %q", h.reason)
	}
	return p.fields.differ(h.message, p.tolerance)
}

func (p *pattern) matches(h happening) bool { return p.about(h) && p.differ(h) == "" }

// pattern reads one, and refuses it if nothing in the window could match it.
func (r *run) pattern(k kind, keys record, window span) *pattern {
	e := keys[string(k)]
	name := r.text(e)
	p := &pattern{kind: k, text: string(k) + ": " + name, tolerance: r.tolerance(keys), because: r.text(keys["because"])}
	for _, key := range []string{"outcome", "outputs", "fields", "because"} {
		if keys.Has(key) {
			p.text += ", " + key + ": " + yamlfile.Flow(keys[key].Value)
		}
	}
	p.text = "{" + p.text + "}"
	switch k {
	case kindGoal, kindCancel:
		r.aimAtEndpoint(p, keys, window, "sends goals to no action", r.wiring.actions)
	case kindRequest:
		r.aimAtEndpoint(p, keys, window, "calls no service", r.wiring.services)
	case kindMessage:
		r.aimAtEndpoint(p, keys, window, "publishes no topic", r.wiring.outputs)
	case kindOrder:
		r.aimAtOrders(p, keys, window)
	case kindResult, kindFeedback:
		r.aimAtNavigations(p, keys, window)
	default:
		r.aimAtNodes(p, e.Line, name)
	}
	return p
}

func (r *run) aimAtEndpoint(p *pattern, keys record, window span, lacks string, among endpoints) {
	e := keys[string(p.kind)]
	if name := r.text(e); name == nameAny && among["/"+nameAny] == "" {
		if p.names = among.names(); len(p.names) == 0 {
			r.Errorf(e.Line, "the tree %s, so this says nothing about it", lacks)
		} else if keys.Has("fields") {
			r.Errorf(e.Line, "fields needs a name in the place of any")
			return
		}
	} else if full := r.endpoint(e.Line, name, lacks, among); full != "" {
		p.names = []string{full}
	}
	if len(p.names) == 0 {
		return
	}
	if !slices.ContainsFunc(p.names, func(name string) bool { return r.everThere(name, window) }) {
		r.Errorf(e.Line, "no server is there to receive this between %v and %v, so it says nothing about the tree", window.from, window.to)
	}
	r.aimAtFields(p, keys)
}

func (r *run) aimAtFields(p *pattern, keys record) {
	if !keys.Has("fields") {
		if keys.Has("tolerance") {
			r.Errorf(keys["tolerance"].Line, "tolerance needs fields")
		}
		return
	}
	before := len(r.Errors)
	if p.fields = r.fields(keys["fields"], r.typeOf(p.kind, p.names[0])); len(p.fields) == 0 && len(r.Errors) == before {
		r.Errorf(keys["fields"].Line, "fields names no value, so it would match anything")
	}
}

func (r *run) typeOf(k kind, name string) *rosmsg.Type {
	switch k {
	case kindMessage:
		typ, _ := r.types.Message(r.wiring.outputs[name]) // the tree has loaded it
		return typ
	case kindRequest:
		return r.servers[name].service.Request
	case kindResult:
		return r.actionType(name).Result
	case kindFeedback:
		return r.actionType(name).Feedback
	}
	return r.servers[name].action.Goal
}

func (r *run) aimAtNodes(p *pattern, line int, name string) {
	nodes := r.roles
	if name != nameAny || r.lookUp(name) != nil {
		nodes = r.someNodes(line, name, nameAny)
	}
	if p.kind == kindHalted && nodes != nil && !slices.ContainsFunc(nodes, (*role).mayRun) {
		r.Errorf(line, "%s never runs, so it cannot be halted and this says nothing about the tree", name)
	}
	p.nodes = map[*role]bool{}
	for _, n := range nodes {
		p.nodes[n], n.asked[p.kind] = true, n.asked[p.kind] || p.because != ""
	}
}

func (r *run) expectCount(x *expectation, p *pattern, count entry) func() string {
	want, often := -1, ""
	if text := r.text(count); text != "" {
		var err error
		if want, err = strconv.Atoi(text); err != nil || want < 0 {
			r.Errorf(count.Line, "count is %.80q, which is not a whole number such as 0 or 2", text)
		}
		often = " " + times(want)
	}
	return func() string {
		var found []string
		for _, h := range r.happenings[x.first:x.last] {
			if p.matches(h) {
				found = append(found, h.when(p))
			}
		}
		expected := fmt.Sprintf("expected %s%s %s", p.text, often, x.window())
		switch n := len(found); {
		case n == want || want < 0 && n > 0:
			return ""
		case n == 0:
			return expected + ", but " + r.miss(p, x.first, x.last)
		case n > 5:
			found = append(found[:5], "...")
			fallthrough
		default:
			return fmt.Sprintf("%s, but it happened %s, at %s", expected, times(n), strings.Join(found, ", "))
		}
	}
}

// when gives the time of h, and its subject if the pattern has several.
func (h happening) when(p *pattern) string {
	switch {
	case len(p.nodes) > 1:
		return fmt.Sprintf("%v (%s)", h.at, h.node.path)
	case len(p.names) > 1:
		return fmt.Sprintf("%v (%s)", h.at, h.name)
	}
	return h.at.String()
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// miss says what came nearest to a pattern that none of the happenings [first:last] matches.
func (r *run) miss(p *pattern, first, last int) string {
	if i := slices.IndexFunc(r.happenings[first:last], p.about); i >= 0 {
		h := r.happenings[first+i]
		return fmt.Sprintf("the one at %v had %s", h.at, p.differ(h))
	}
	if i := slices.IndexFunc(r.happenings[last:], p.matches); i >= 0 {
		return fmt.Sprintf("it did not happen until %v", r.happenings[last+i].at)
	}
	for _, h := range slices.Backward(r.happenings[:first]) {
		if p.matches(h) {
			return fmt.Sprintf("it last happened at %v", h.at)
		}
	}
	return "it never happened"
}

func (r *run) expectSequence(x *expectation, e entry) func() string {
	var patterns []*pattern
	items := yamlfile.List(e, "an item of "+subjectSequence)
	if len(items) < 2 {
		r.Errorf(e.Line, "%s needs a list of at least two things that happen", subjectSequence)
	}
	for _, item := range items {
		switch subject, keys := r.subject(item); {
		case subject == "":
		case !slices.Contains(qualifiers[subject], "count"):
			r.Errorf(item.Line, "%s is not something that happens, so it cannot be in %s", subject, subjectSequence)
		case keys.Has("count") || keys.Has("within"):
			r.Errorf(item.Line, "an item of %s takes neither count nor within", subjectSequence)
		default:
			patterns = append(patterns, r.pattern(kind(subject), keys, x.span))
		}
	}
	return func() string {
		next, after := x.first, ""
		for _, p := range patterns {
			i := slices.IndexFunc(r.happenings[next:x.last], p.matches)
			if i < 0 {
				return fmt.Sprintf("expected %s %s%s, but %s", p.text, x.window(), after, r.miss(p, next, x.last))
			}
			after = fmt.Sprintf(", after %s at %v", p.text, r.happenings[next+i].at)
			next += i + 1
		}
		return ""
	}
}
