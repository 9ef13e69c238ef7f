package verify

import (
	"fmt"
	"maps"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

// This file finds how different conditions on one topic, or on the same keys, bear on each other. It tries them on all their samples together.

const (
	maxReadings = 64
	// maxTrials bounds the combinations of samples for one set of conditions.
	maxTrials = 1 << 12
)

// grid is the samples of some probes together, each once.
type grid map[string][]bt.Value

func (g grid) with(samples map[string][]bt.Value) grid {
	wider := grid{}
	maps.Copy(wider, g)
	for name, values := range samples {
		seen := map[string]bool{}
		wider[name] = slices.DeleteFunc(slices.Concat(g[name], values), func(v bt.Value) bool {
			id := string(bt.IdentifyValue(nil, v))
			again := seen[id]
			seen[id] = true
			return again
		})
	}
	return wider
}

func (g grid) isSmall() bool {
	size := 1
	for _, values := range g {
		size = min(size*len(values), maxTrials+1)
	}
	return size <= maxTrials
}

// all yields each combination in one map, the first samples first.
func (g grid) all(yield func(map[string]bt.Value) bool) {
	names, values := slices.Sorted(maps.Keys(g)), map[string]bt.Value{}
	var from func(i int) bool
	from = func(i int) bool {
		if i == len(names) {
			return yield(values)
		}
		for _, v := range g[names[i]] {
			if values[names[i]] = v; !from(i + 1) {
				return false
			}
		}
		return true
	}
	from(0)
}

// family is conditions that are tried together.
type family struct {
	grid
	members []*Condition
}

// families gathers the conditions that have a quantity in common, as far as their trials stay few.
func families(conditions []*Condition) (all []*family) {
	latest := map[string]*family{} // by quantity
	for _, c := range conditions {
		probe := c.sense.Answers
		names, f := slices.Sorted(maps.Keys(probe.Samples)), &family{grid: grid{}.with(probe.Samples)}
		if probe.Results == nil || !f.isSmall() {
			continue
		}
		for _, name := range names {
			if other := latest[name]; other != nil {
				if wider := other.with(probe.Samples); wider.isSmall() {
					f, other.grid = other, wider
					break
				}
			}
		}
		if f.members = append(f.members, c); len(f.members) == 1 {
			all = append(all, f)
		}
		for _, name := range names {
			latest[name] = f
		}
	}
	return slices.DeleteFunc(all, func(f *family) bool { return len(f.members) < 2 })
}

// try returns what each member may answer in each trial. A script that meets an error does not hold, and a trial in which all do is left out.
func (f *family) try() [][]bt.Results {
	columns, row := make([][]bt.Results, len(f.members)), make([]bt.Results, len(f.members))
	for values := range f.all {
		for i, c := range f.members {
			row[i] = c.sense.Answers.Results(values)
		}
		if slices.Max(row) == 0 {
			continue
		}
		for i, results := range row {
			if results == 0 {
				results = bt.Only(bt.Failure)
			}
			columns[i] = append(columns[i], results)
		}
	}
	return columns
}

// relate gives the members one input, or several if they tell too many readings apart. A reading is the trials in which they all answer alike.
func (w *world) relate(f *family) {
	columns := f.try()
	for first := 0; first < len(f.members) && len(columns[0]) > 0; {
		readingOf, end := make([]int, len(columns[0])), first
		for ; end < len(f.members); end++ {
			finer, ok := refine(readingOf, columns[end])
			if !ok {
				break
			}
			readingOf = finer
		}
		if end-first > 1 {
			w.join(f.members[first:end], columns[first:end], readingOf)
		}
		first = end
	}
}

// refine splits the readings by one more condition's answers, unless that makes too many.
func refine(readingOf []int, column []bt.Results) (finer []int, ok bool) {
	numbers := map[[2]int]int{}
	for trial, results := range column {
		key := [2]int{readingOf[trial], int(results)}
		if _, known := numbers[key]; !known {
			numbers[key] = len(numbers)
		}
		finer = append(finer, numbers[key])
	}
	return finer, len(numbers) <= maxReadings
}

func (w *world) join(members []*Condition, columns [][]bt.Results, readingOf []int) {
	in := &input{}
	for i, c := range members {
		for trial, results := range columns[i] {
			reading := readings(1) << readingOf[trial]
			if in.all |= reading; results.Has(bt.Success) {
				c.mayHold |= reading
			}
			if results.Has(bt.Failure) {
				c.mayFail |= reading
			}
		}
	}
	for _, c := range members {
		if slices.ContainsFunc(members, c.bearsOn) {
			c.related, in.onKeys = in, in.onKeys || c.input.onKeys
			w.share(in)
		}
	}
	in.left = in.all
}

// bearsOn reports whether some answer of one rules out some answer of another.
func (c *Condition) bearsOn(other *Condition) bool {
	return c != other && (c.mayHold&other.mayHold == 0 || c.mayHold&other.mayFail == 0 || c.mayFail&other.mayHold == 0 || c.mayFail&other.mayFail == 0)
}

// byTopic lists the conditions that have leaves on each.
func (w *world) byTopic() (all [][]*Condition) {
	index := map[string]int{}
	for _, c := range w.conditions {
		if c.Topic == "" || c.Nodes == nil {
			continue
		}
		if _, known := index[c.Topic]; !known {
			index[c.Topic], all = len(all), append(all, nil)
		}
		all[index[c.Topic]] = append(all[index[c.Topic]], c)
	}
	return all
}

func (w *world) relateTopics() {
	for _, conditions := range w.byTopic() {
		for _, f := range families(conditions) {
			w.relate(f)
		}
	}
}

func (w *world) unrelated() [][]*Condition {
	return slices.DeleteFunc(w.byTopic(), func(all []*Condition) bool {
		return !slices.ContainsFunc(all[1:], func(c *Condition) bool { return c.related == nil || c.related != all[0].related })
	})
}

// relateScripts also has those on keys that no node writes keep their answers for a whole tick.
func (m *model) relateScripts() {
	var conditions []*Condition
	seen := map[*Condition]bool{}
	m.programs = slices.DeleteFunc(m.programs, func(p *program) bool { // one is kept of each condition
		again := seen[p.condition]
		seen[p.condition] = true
		return again || len(p.writes) > 0
	})
	for _, p := range m.programs {
		c := p.condition
		c.input.onKeys = slices.ContainsFunc(p.source.Reads(), func(key string) bool { return m.isWritten(p.node, key) })
		c.sense.Answers, conditions = p.probe((*script.Bound).Test), append(conditions, c)
	}
	for _, f := range families(conditions) {
		m.relate(f)
	}
}

// quantity names a key for all who share it.
func (p *program) quantity(key string) string {
	board, name := p.node.Blackboard().Owner(key)
	if board == p.tree.Blackboard() {
		return name
	}
	return fmt.Sprintf("%s %p", name, board)
}

// probe tries the script's condition, which has no result where it meets an error.
func (p *program) probe(decide func(*script.Bound) (bool, error)) bt.Probe {
	constants, cells := map[string]bt.Value{}, map[string]*script.Cell{}
	byKey, ok := p.source.Samples(func(key string) (bt.Value, script.Kind) {
		if v := p.literal(p.node, key); !v.IsNone() {
			constants[key] = v
		}
		return constants[key], script.None
	})
	if !ok {
		return bt.Probe{}
	}
	samples := map[string][]bt.Value{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		name := p.quantity(key)
		samples[name], cells[name] = append(samples[name], byKey[key]...), &script.Cell{}
	}
	bound := p.source.Bind(func(key string) *script.Cell {
		if v, isConstant := constants[key]; isConstant {
			cell := &script.Cell{}
			cell.Store(v)
			return cell
		}
		return cells[p.quantity(key)]
	}, nil)
	return bt.Probe{Samples: samples, Results: func(values map[string]bt.Value) bt.Results {
		for name, cell := range cells {
			cell.Store(values[name])
		}
		holds, err := decide(bound)
		if err != nil {
			return 0
		}
		return bt.Only(bt.SuccessIf(holds != p.negated))
	}}
}
