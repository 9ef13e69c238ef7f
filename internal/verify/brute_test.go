package verify_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/formula"
	"bt_executor/internal/verify"
)

// This file holds what verify says of random trees against what plain runs of them show.

var (
	bruteTrees    = flag.Int("trees", 450, "how many random trees to hold against brute force")
	bruteFrom     = flag.Int("from", 1, "the seed of the first")
	bruteThorough = flag.Bool("thorough", false, "with larger trees, and more runs of each")
)

// effort is what is spent on one tree.
type effort struct {
	size, opaque, states int // the most that it may have
	depth, tries         int // of the exhaustive search, and the most that it may take
	walks, length, facts int
}

func TestVerifyAgreesWithBruteForce(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	trees, spend := *bruteTrees, effort{size: 5, opaque: 1, states: 60, depth: 2, tries: 8, walks: 1, length: 20, facts: 2}
	if *bruteThorough {
		spend = effort{size: 11, opaque: 2, states: 5000, depth: 3, tries: 150, walks: 20, length: 40, facts: 30}
	} else if testing.Short() {
		trees /= 4
	}
	p, path, counts, failures := newPlain(), filepath.Join(t.TempDir(), "tree.xml"), map[string]int{}, 0
	for seed := *bruteFrom; seed < *bruteFrom+trees && failures < 20; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		xml := randomTree(r, 3+r.IntN(spend.size-2), spend.opaque)
		require.NoError(t, os.WriteFile(path, []byte(xml), 0o600))
		if err := (&trial{plain: p, effort: spend, random: r, counts: counts}).judge(path, xml); err != nil {
			failures++
			t.Errorf("-from %d -trees 1: %v\n%s", seed, err, xml)
		}
	}
	t.Log(counts)
	if trees >= 450 {
		require.Greater(t, counts["trees"], trees*8/10, "most trees must be valid, and be explored to the end")
		for _, what := range []string{"exact trees", "stories", "facts", "dead nodes", "stops", "errors", "stuck trees"} {
			require.Positive(t, counts[what], what)
		}
	}
}

// sighting is something that plain runs have shown.
type sighting struct {
	times      int
	moves      int // the fewest that it took without an order, or 0
	transcript string
}

// trial is that of one tree.
type trial struct {
	*plain
	effort
	random *rand.Rand
	counts map[string]int

	file             *btxml.Document
	keys             []string // that it uses
	orders           []string
	actions, sensors []*bt.Node // one of each name
	all              []*bt.Node
	main             *bt.Tree
	place            *bt.Node // of an order

	ticked  map[string]bool
	worked  map[string]bool      // it has been ticked in a move that met no error
	seen    map[string]*sighting // by the formula that says what ran and what held
	clashes map[string]*sighting
	errs    map[string]*sighting // by the node's name
	drives  map[string]*sighting // while the stop is set, likewise
	unbid   map[string]bool      // it has driven before the stop was ever set
}

func (t *trial) judge(path, xml string) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
	}()
	var problems btxml.Diagnostics
	if t.file, problems = btxml.Load(path, []byte(xml), btxml.Options{Registry: t.registry}); problems.Err() != nil {
		t.counts["invalid trees"]++
		return nil
	}
	if _, err := t.file.Instantiate("", nil, nil); err != nil {
		t.counts["invalid trees"]++
		return nil
	}
	t.survey(xml)
	t.exhaust()
	for range t.walks {
		t.walk(t.length)
	}
	facts := slices.SortedFunc(maps.Keys(t.seen), func(a, b string) int { return cmp.Or(t.seen[a].times-t.seen[b].times, cmp.Compare(a, b)) })
	facts = facts[:min(len(facts), t.facts)]
	opts := verify.Options{Registry: t.registry, Unguarded: true, MaxStates: t.states, MaxTime: time.Second}
	for _, text := range append(slices.Clip(facts), t.conjectures()...) {
		opts.Never = append(opts.Never, orPanic(formula.Parse(text)))
	}
	result, err := verify.Run(path, opts)
	if err != nil {
		return err
	}
	if result.Limit != "" {
		t.counts["trees at the limit"]++
		return nil
	}
	t.counts["trees"]++
	t.counts["states"] += result.States
	if err := t.checkSound(result, facts); err != nil || !t.isExact(result, xml) {
		return err
	}
	t.counts["exact trees"]++
	return cmp.Or(t.checkStories(result), t.checkAlive(result), t.checkFinishes(result))
}

func (t *trial) survey(xml string) {
	t.ticked, t.worked, t.unbid = map[string]bool{}, map[string]bool{}, map[string]bool{}
	t.seen, t.clashes, t.errs, t.drives = map[string]*sighting{}, map[string]*sighting{}, map[string]*sighting{}, map[string]*sighting{}
	t.begin(t.file, nil, false, nil)
	t.all, t.main, t.place = t.nodes, t.tree, t.host.Place()
	for _, id := range t.file.TreeIDs() {
		if g := t.newOrder(id, nil, false); g != nil {
			if t.orders = append(t.orders, id); id != t.tree.ID() {
				t.all = append(t.all, g.OwnNodes()[1:]...)
			}
		}
	}
	for _, key := range []string{"n", "s", "k"} {
		if slices.ContainsFunc([]string{"{%s}", `"%s"`, "%s =", "%s !", "%s *", `= %s"`}, func(use string) bool { return strings.Contains(xml, fmt.Sprintf(use, key)) }) {
			t.keys = append(t.keys, key)
		}
	}
	named := map[string]bool{}
	for _, n := range t.all {
		switch s := n.Element().Spec; {
		case s.Senses != nil && !named[n.Type()]:
			t.sensors, named[n.Type()] = append(t.sensors, n), true
		case s.Kind == bt.KindAction && !s.Slot && s.Name != "Sleep" && !named[n.Name()]:
			t.actions, named[n.Name()] = append(t.actions, n), true
		}
	}
}

// odometer counts through every sequence of choices.
type odometer struct {
	taken, options []int
	next           int
}

func (o *odometer) choose(options int) int {
	const most = 24 // a loop may go on for long
	if o.next == most {
		return 0
	}
	if o.next == len(o.taken) {
		o.taken, o.options = append(o.taken, 0), append(o.options, options)
	}
	o.next++
	return o.taken[o.next-1]
}

func (o *odometer) turn() (more bool) {
	for i := o.next - 1; i >= 0; i-- {
		if o.taken[i]++; o.taken[i] < o.options[i] {
			o.taken, o.options, o.next = o.taken[:i+1], o.options[:i+1], 0
			return true
		}
	}
	return false
}

// exhaust goes through every run of one tick, then of two, and so on. Parameters stay 0, and give {n} no value.
func (t *trial) exhaust() {
	runs := 0
	for depth := 1; depth <= t.depth; depth++ {
		untilDone, gap := t.random.IntN(2) == 0, t.gap()
		for o, more := new(odometer), true; more; more = o.turn() {
			if runs++; runs > t.tries {
				return
			}
			t.begin(t.file, t.keys, untilDone, func(int) int { return 0 })
			for t.choose = o.choose; t.moves < depth && !t.over; {
				t.step("tick", gap, t.tick)
			}
		}
		t.counts[fmt.Sprint("trees exhausted to depth ", depth)]++
	}
}

func (t *trial) gap() time.Duration {
	return oneOf(t.random, time.Millisecond, time.Millisecond, time.Millisecond, 600*time.Millisecond, 1100*time.Millisecond, 2*time.Minute)
}

// biased returns choices that lean one way for a whole run, so that some runs wait for long and others get far.
func (t *trial) biased() func(int) int {
	leaning, strength := t.random.IntN(3), t.random.IntN(4)
	return func(options int) int {
		if t.random.IntN(4) < strength {
			return leaning % options
		}
		return t.random.IntN(options)
	}
}

func (t *trial) walk(moves int) {
	t.begin(t.file, t.keys, t.random.IntN(3) == 0, t.biased())
	rarity := oneOf(t.random, 8, 16, 100)
	for t.moves < moves && !t.over {
		if slices.Contains(t.keys, "s") {
			t.set(oneOf(t.random, t.boards...), "s")
		}
		switch roll := t.random.IntN(rarity); {
		case roll == 0 && !t.paused:
			t.step("pause", t.gap(), t.pause)
		case roll == 1 && t.tree.Graft() != nil:
			t.step("end of the order", t.gap(), func() error { return t.attach(nil) })
		case roll == 2 && t.random.IntN(3) == 0:
			t.step("wait for an order", t.gap(), func() error { return t.attach(t.newWait()) })
		case roll == 2 && t.random.IntN(3) == 0:
			t.step("any order", t.gap(), func() error { return t.attach(t.newAnyOrder()) })
		case roll == 2:
			id, keepTicking := oneOf(t.random, t.orders...), t.random.IntN(2) == 0
			t.step(fmt.Sprint("order ", id, " ", keepTicking), t.gap(), func() error { return t.attach(t.newOrder(id, t.keys, keepTicking)) })
		case roll%2 == 0 && t.paused && t.tree.CleansUp():
			t.step("clean up", t.gap(), t.tree.TickCleanUps)
		default:
			t.step("tick", t.gap(), t.tick)
		}
	}
}

// step makes a move, and notes what it shows.
func (t *trial) step(what string, after time.Duration, do func() error) {
	t.move(what, after, do)
	t.counts["moves"]++
	for _, n := range t.nodes {
		if n.Visited() {
			t.ticked[n.Name()], t.worked[n.Name()] = true, t.worked[n.Name()] || t.err == nil
		}
	}
	if fault, ok := errors.AsType[*bt.Error](t.err); ok && !t.given { // verify takes a parameter to be of a type that fits
		t.sight(t.errs, fault.Element.Name)
	}
	if what != "tick" || t.err != nil || t.lingers {
		return
	}
	if fact := t.fact(); fact != "" {
		t.sight(t.seen, fact)
	}
	for i, n := range t.active {
		if slices.ContainsFunc(t.active[:i], func(other *bt.Node) bool { return resourceOf(n) != "" && resourceOf(other) == resourceOf(n) }) {
			t.sight(t.clashes, "")
		}
		if n.Type() == "Drive" {
			if t.unbid[n.Name()] = t.unbid[n.Name()] || !t.stopped; t.stopMayBeSet() {
				t.sight(t.drives, n.Name())
			}
		}
	}
}

func resourceOf(n *bt.Node) string {
	if e := n.Element(); e.Spec.Resource != nil {
		return e.Spec.Resource(e)
	}
	return ""
}

func isStop(n *bt.Node) bool { return n.Element().Spec.Emergency }

func (t *trial) stopMayBeSet() bool {
	set, read := t.topics["Stop"]
	return (set || !read) && (slices.ContainsFunc(t.tree.OwnNodes(), isStop) || slices.ContainsFunc(t.tree.Nodes(), isStop))
}

func (t *trial) sight(all map[string]*sighting, what string) {
	s := all[what]
	if s == nil {
		s = &sighting{}
		all[what] = s
	}
	sooner := !t.ordered && (s.moves == 0 || t.moves < s.moves)
	if sooner {
		s.moves = t.moves
	}
	if s.times++; sooner || s.times == 1 {
		s.transcript = fmt.Sprintf("until done: %t %s", t.untilDone, t.transcript())
	}
}

func negated(term string, holds bool) string {
	if holds {
		return term
	}
	return "!" + term
}

// fact says of each action whether it runs, and of each sensor that was read whether it holds.
func (t *trial) fact() string {
	var terms []string
	for _, n := range t.actions {
		terms = append(terms, negated("running("+n.Name()+")", t.runs(n.Name())))
	}
	for _, n := range t.sensors {
		if holds, read := t.topics[n.Type()]; read {
			terms = append(terms, negated(n.Type(), holds))
		}
	}
	return strings.Join(terms, " && ")
}

// conjectures are formulas that may well never be true.
func (t *trial) conjectures() (texts []string) {
	var terms []string
	for _, n := range t.actions {
		terms = append(terms, "running("+n.Name()+")")
	}
	for _, n := range t.sensors {
		terms = append(terms, n.Name())
	}
	for range min(len(terms), 1+t.facts/10) {
		term := func() string { return negated(oneOf(t.random, terms...), t.random.IntN(4) > 0) }
		texts = append(texts, term()+" && ("+term()+oneOf(t.random, " && ", " || ")+term()+")")
	}
	return texts
}

// checkSound requires a violation for all that has been seen, with a story that is no longer.
func (t *trial) checkSound(result *verify.Result, facts []string) error {
	var errs []error
	expect := func(property int, what string, s *sighting) {
		t.counts[what]++
		if p := result.Properties[property]; len(p.Violations) == 0 {
			errs = append(errs, fmt.Errorf("unsound: one of the %s is proved impossible (%v), but %s", what, p.Never, s.transcript))
		} else if length := len(p.Violations[0].Story); s.moves > 0 && length > s.moves {
			errs = append(errs, fmt.Errorf("not the shortest: one of the %s (%v) takes %d moves, but %s", what, p.Never, length, s.transcript))
		}
	}
	for i, fact := range facts {
		expect(int(verify.Never)+i, "facts", t.seen[fact])
	}
	for _, s := range t.clashes {
		expect(int(verify.Exclusive), "clashes", s)
	}
	for name, s := range t.errs {
		// What a node does with a value that is not known is guessed, and no guess is an error.
		if !slices.ContainsFunc(result.Guessed, func(g verify.Guess) bool { return g.Node.Name() == name || strings.Contains(g.What, "a key") }) {
			expect(int(verify.NoError), "errors", s)
		}
	}
	for name, s := range t.drives {
		if t.unbid[name] && !t.stopIsOneOfSeveralChecks() { // so it is not in the stop's own branch
			expect(int(verify.Stops), "stops", s)
		}
	}
	for _, n := range result.Dead {
		if t.counts["dead nodes"]++; t.worked[n.Name()] || t.ticked[n.Name()] && result.Guessed == nil {
			errs = append(errs, fmt.Errorf("unsound: %s is listed as dead, but has been ticked", n.Name()))
		}
	}
	return cmp.Or(errs...)
}

func (t *trial) stopIsOneOfSeveralChecks() bool {
	return slices.ContainsFunc(t.all, func(n *bt.Node) bool {
		return n.Kind() == bt.KindControl && n.Has(func(s *bt.Spec) bool { return s.Emergency }) && !n.Has(func(s *bt.Spec) bool { return s.Kind == bt.KindAction })
	})
}

// isExact reports whether all that verify allows can happen. Timers may fire in any order there, and a loop without a limit may use up a tick in any round.
func (t *trial) isExact(result *verify.Result, xml string) bool {
	timers := 0
	for _, n := range t.all {
		if e := n.Element(); slices.Contains([]string{"Timeout", "Delay", "Sleep", "RateController"}, n.Type()) || e.Spec.CleansUp != nil && e.Spec.CleansUp(e) {
			timers++
		}
	}
	return len(result.Guessed) == 0 && timers <= 1 && !strings.Contains(xml, `="-1"`) && !strings.Contains(xml, "Updated")
}

// replay reports whether a story can be played so that it ends as wanted.
func (t *trial) replay(v *verify.Violation, wanted func() bool) bool {
	for o, more := new(odometer), true; more; more = o.turn() {
		if t.begin(t.file, nil, v.UntilDone, o.choose); t.play(v.Story) && wanted() {
			return true
		}
	}
	return false
}

func (t *trial) checkStories(result *verify.Result) error {
	for _, p := range result.Properties {
		for _, v := range p.Violations {
			if t.counts["stories"]++; !t.replay(v, func() bool { return t.breaks(p, v) }) {
				return fmt.Errorf("inexact: %q does not come of its story of %d moves, until done: %t %s", v.Text, len(v.Story), v.UntilDone, t.transcript())
			}
		}
	}
	return nil
}

// breaks reports whether the run has come to a violation.
func (t *trial) breaks(p *verify.Property, v *verify.Violation) bool {
	if fault, ok := errors.AsType[*bt.Error](t.err); ok || p.Kind == verify.NoError {
		return ok && p.Kind == verify.NoError && fault.Element.Name == v.Nodes[0].Name()
	}
	switch p.Kind {
	case verify.Stops:
		return t.topics["Stop"] && v.Nodes[0].Type() == "Drive" && t.runs(v.Nodes[0].Name())
	case verify.Exclusive:
		a, b := v.Nodes[0], v.Nodes[1]
		return len(t.active) > 1 && t.runs(a.Name()) && t.runs(b.Name()) && resourceOf(a) != "" && resourceOf(a) == resourceOf(b)
	case verify.Finishes:
		t.counts["stuck trees"]++
		return !t.finishes(10 * t.length)
	}
	return p.Never.Eval(func(term *formula.Formula) bool {
		if term.Op == formula.Running {
			return t.runs(term.Name)
		}
		i := slices.IndexFunc(t.sensors, func(n *bt.Node) bool { return n.Name() == term.Name || n.Type() == term.Name })
		return t.topics[t.sensors[i].Type()]
	})
}

// finishes reports whether the run finishes or starts over within so many further ticks.
func (t *trial) finishes(ticks int) bool {
	defer t.tree.Observe(bt.Everything, t.noteRound)()
	for i := range ticks {
		if i%8 == 0 {
			t.choose = t.biased()
		}
		if t.move("tick", t.gap(), t.tick); t.finished {
			return true
		}
	}
	return false
}

// patience bounds the search for what verify has found possible.
const patience = 5000

// checkAlive requires a run for each node that is not listed as dead.
func (t *trial) checkAlive(result *verify.Result) error {
	isDead := func(n *bt.Node) bool {
		for n != nil && !slices.ContainsFunc(result.Dead, func(d *bt.Node) bool { return d.Name() == n.Name() }) {
			n = n.Parent()
		}
		return n != nil
	}
	for _, n := range t.all {
		dead := isDead(n) || !t.main.Owns(n) && isDead(t.place)
		for walks := 0; !dead && !t.ticked[n.Name()]; walks++ {
			if t.walk(t.length); walks == patience {
				return fmt.Errorf("inexact: %s is not listed as dead, but is never ticked", n.Name())
			}
		}
	}
	return nil
}

// checkFinishes requires, if that is proved, that a run can finish from wherever it has come to.
func (t *trial) checkFinishes(result *verify.Result) error {
	for i := 0; i < t.walks && result.Properties[verify.Finishes].Violations == nil; i++ {
		seed, finishes, before := t.random.Uint64(), false, ""
		for tries := 0; !finishes; tries++ {
			if tries == patience/10 {
				return fmt.Errorf("unsound: the tree is proved to be able to finish, but does not after %s", before)
			}
			onward := t.random
			t.random = rand.New(rand.NewPCG(seed, 0))
			t.walk(t.random.IntN(12))
			t.random, before = onward, fmt.Sprintf("until done: %t %s", t.untilDone, t.transcript())
			finishes = t.over || t.tree.Graft() != nil || t.finishes(100)
		}
	}
	return nil
}
