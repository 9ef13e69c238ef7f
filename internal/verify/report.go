package verify

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
)

// This file words a report.

// How many of a long list are shown.
const (
	maxLines = 8 // of one step
	maxSteps = 12
	maxItems = 20
)

func title(p *Property) string {
	if p.Kind == Never {
		return "never " + p.Never.String()
	}
	return [...]string{
		Stops:     "an emergency stops the robot",
		Exclusive: "no two goals want one resource at once",
		Finishes:  "the tree can always finish or start over",
		NoError:   "no tick ends in an error",
	}[p.Kind]
}

// Print writes the report, safe for a terminal.
func (r *Report) Print(w io.Writer) {
	say := func(indent int, lines ...string) {
		for _, line := range lines {
			fmt.Fprintln(w, strings.Repeat(" ", indent)+printable.Line(line))
		}
	}
	head := fmt.Sprintf("%s: %v", r.subject.Path, r.Verdict())
	if r.Verdict() == Possible {
		head = r.subject.Path + ": not proved"
	}
	if r.Limit != "" {
		head += "; the search stopped at " + r.Limit
	}
	say(0, head)
	for _, j := range r.verdicts {
		line := fmt.Sprintf("%-11v %s", j.verdict, title(j.Property))
		if why := r.model.whyMoot(j.Kind); why != "" && j.violation == nil {
			line = fmt.Sprintf("%-11s %s: there is nothing to check, since %s", "-", title(j.Property), why)
		}
		if say(2, line); j.violation != nil {
			say(4, j.explain()...)
		}
	}
	list := func(heading string, items []string) {
		if len(items) > 0 {
			say(2, heading)
			say(4, elide(items, maxItems)...)
		}
	}
	var exempt, dead []string
	for _, g := range r.model.goals {
		for _, s := range r.model.stops {
			if g.drives && s.own[g.Node] {
				exempt = append(exempt, g.Location()+": "+g.Name()+", while "+s.Nodes[0].Name()+" holds")
			}
		}
	}
	list("These may drive in an emergency, since they are in its own branch:", slices.Compact(exempt))
	for _, n := range r.Dead {
		dead = append(dead, n.Location()+": "+n.Name())
	}
	list("These can never run:", dead)
	list("These were taken to give any result:", append(wrap(distinct(r.Free, (*bt.Node).Type)), guessLines(r.Guessed)...))
	var unrelated []string
	for _, conditions := range r.Unrelated {
		var nodes []*bt.Node
		for _, c := range conditions {
			nodes = append(nodes, c.Nodes[0])
		}
		unrelated = append(unrelated, conditions[0].Topic+": "+strings.Join(elide(distinct(nodes, (*bt.Node).Name), maxLines), ", "))
	}
	list("These read one topic, but not all were taken to agree:", unrelated)
}

// whyMoot says why a tree could not violate a property whatever it did, or returns "".
func (m *model) whyMoot(k Kind) string {
	switch {
	case k == Stops && !slices.ContainsFunc(m.goals, func(g goal) bool { return g.drives }):
		return "no leaf drives"
	case k == Stops && len(m.stops) == 0:
		return "the tree has no emergency condition"
	case k == Exclusive:
		for i, g := range m.goals {
			if slices.ContainsFunc(m.goals[:i], func(other goal) bool { return g.sharedWith(other) != "" }) {
				return ""
			}
		}
		return "no two leaves are known to share one"
	}
	return ""
}

func (j judged) explain() []string {
	v := j.violation
	var steps [][]string
	var guesses []Guess
	ticks := 0
	for i, s := range v.Story {
		label, lines := "then", elide(j.lines(s, i == len(v.Story)-1), maxLines)
		if guesses = append(guesses, s.Guesses...); s.Move == Tick {
			ticks++
			label = fmt.Sprint("tick ", ticks)
		}
		for k := range lines {
			lines[k], label = fmt.Sprintf("  %-8s %s", label, lines[k]), ""
		}
		if len(lines) > 0 {
			steps = append(steps, lines)
		}
	}
	if left := len(steps) - maxSteps; left > 1 {
		steps = slices.Replace(steps, maxSteps/3, maxSteps/3+left, []string{fmt.Sprintf("  ... %d more steps", left)})
	}
	lines := append([]string{v.Text}, slices.Concat(steps...)...)
	if v.UntilDone {
		lines = append(lines, "That is with the parameter until: done.")
	}
	if j.Kind == Stops && (v.stop == nil || v.stop.Nodes == nil) {
		lines = append(lines, "Add CheckEmergency, or name your own condition with --emergency NAME. If the stop is elsewhere, say --unguarded.")
	}
	switch {
	case j.verdict == Violated:
		return lines
	case len(guesses) == 0:
		return append(lines, "This did not replay, so it may need a timing or inputs that cannot be.")
	}
	lines = append(lines, "This did not replay. It rests on these guesses:")
	for _, line := range elide(guessLines(guesses), maxLines) {
		lines = append(lines, "  "+line)
	}
	return lines
}

// lines adds to those of a step what the log would not show.
func (j judged) lines(s *Step, isLast bool) (lines []string) {
	v := j.violation
	switch i := slices.Index(v.Story, s); {
	case s.Move == Pause:
		lines = append(lines, "~/pause is called")
	case s.Move == Order:
		lines = append(lines, "an order comes for "+cmp.Or(s.Tree, "some tree"))
	case s.Move == EndOrder:
		lines = append(lines, "the order ends")
	case s.Move == Halt:
		lines = append(lines, "an order for the main tree comes and goes")
	case s.Move == Tick && i > 0 && (v.Story[i-1].Move == Pause || v.Story[i-1].Move == CleanUp):
		lines = append(lines, "~/resume is called")
	}
	for _, n := range s.Expired {
		lines = append(lines, "the time of "+n.Name()+" is up")
	}
	lines = append(lines, s.Lines...)
	for _, c := range v.model.conditions {
		holds, matters := s.Holds[c]
		ticked := slices.ContainsFunc(s.Results, func(o Outcome) bool { return slices.Contains(c.Nodes, o.Node) })
		switch {
		case !matters || !isLast:
		case c.Nodes == nil:
			lines = append(lines, c.Topic+" is set, but the tree does not read it")
		case holds && !ticked:
			lines = append(lines, c.Nodes[0].Name()+" holds, but is not ticked")
		case !holds && j.Kind == Never && slices.ContainsFunc(c.Nodes, v.model.isNamedCondition):
			lines = append(lines, c.Nodes[0].Name()+" does not hold")
		}
	}
	for _, n := range v.Nodes {
		if isLast && slices.Contains(s.Results, Outcome{n, bt.Running}) && !slices.Contains(s.Lines, n.Name()+verbs[bt.Running]) {
			lines = append(lines, n.Name()+" runs on")
		}
	}
	return lines
}

func elide(lines []string, most int) []string {
	if left := len(lines) - most; left > 1 {
		return slices.Concat(lines[:most/2], []string{fmt.Sprintf("... %d more", left)}, lines[most/2+left:])
	}
	return lines
}

func guessLines(guesses []Guess) (lines []string) {
	seen := map[string]bool{}
	for _, g := range guesses {
		if line := g.Node.Location() + ": " + g.Node.Name() + " " + g.What; !seen[line] {
			seen[line], lines = true, append(lines, line)
		}
	}
	return lines
}

func distinct(nodes []*bt.Node, word func(*bt.Node) string) (words []string) {
	for _, n := range nodes {
		words = append(words, word(n))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// wrap joins words with commas, into lines.
func wrap(words []string) (lines []string) {
	const width = 110
	for _, word := range words {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, word)
		case len(lines[last])+len(word) > width:
			lines[last] += ","
			lines = append(lines, word)
		default:
			lines[last] += ", " + word
		}
	}
	return lines
}
