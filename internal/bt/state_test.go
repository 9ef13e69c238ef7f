package bt_test

import (
	"cmp"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/script"
)

var stateTrees = flag.Uint64("trees", 15, "how many random trees to test states on")

// pureShapes are the nodes that an explorer runs for real, with * for a child. The keys come from outside.
var pureShapes = map[bt.Format][]string{
	0: {
		`<Sequence>**</Sequence>`, `<Sequence>***</Sequence>`, `<Fallback>**</Fallback>`, `<ReactiveSequence>**</ReactiveSequence>`, `<ReactiveFallback>**</ReactiveFallback>`,
		`<ReactiveFallback><Danger/>*</ReactiveFallback>`, `<ReactiveSequence><Inverter><Danger/></Inverter>*</ReactiveSequence>`,
		`<PipelineSequence>**</PipelineSequence>`, `<RoundRobin>**</RoundRobin>`, `<IfThenElse>***</IfThenElse>`, `<WhileDoElse>***</WhileDoElse>`,
		`<RecoveryNode number_of_retries="1">**</RecoveryNode>`, `<Switch2 variable="{n}" case_1="0" case_2="1">***</Switch2>`,
		`<Inverter>*</Inverter>`, `<ForceSuccess>*</ForceSuccess>`, `<KeepRunningUntilFailure>*</KeepRunningUntilFailure>`,
		`<Repeat num_cycles="2">*</Repeat>`, `<RetryUntilSuccessful num_attempts="2">*</RetryUntilSuccessful>`, `<Repeat num_cycles="{limit}">*</Repeat>`,
		`<Timeout msec="1000">*</Timeout>`, `<Timeout msec="1000"><Sequence><Ask/><Ask/></Sequence></Timeout>`,
		`<Delay delay_msec="1000">*</Delay>`, `<RateController hz="1">*</RateController>`, `<Tally>*</Tally>`,
	},
	bt.Format3: {
		`<SequenceStar>**</SequenceStar>`, `<Parallel success_threshold="1" failure_threshold="2">**</Parallel>`, `<Parallel success_threshold="2">**</Parallel>`,
		`<BlackboardCheckInt value_A="{n}" value_B="1">*</BlackboardCheckInt>`,
	},
	bt.Format4: {
		`<SequenceWithMemory>**</SequenceWithMemory>`, `<AsyncFallback>**</AsyncFallback>`, `<Parallel>**</Parallel>`, `<ParallelAll>**</ParallelAll>`,
		`<Parallel success_count="1" failure_count="2">**</Parallel>`, `<RunOnce>*</RunOnce>`, `<Precondition if="n == 1" else="SKIPPED">*</Precondition>`,
		`<TryCatch>**</TryCatch>`, `<TryCatch catch_on_halt="true">**</TryCatch>`, `<TryCatch catch_on_halt="true"><Act/>*</TryCatch>`, `<TryCatch catch_on_halt="true">*<Act/></TryCatch>`,
		`<Sequence _skipIf="n == 0">*</Sequence>`, `<SequenceWithMemory _while="n != 1">**</SequenceWithMemory>`, `<Inverter _failureIf="n == 2">*</Inverter>`,
		`<Sequence><Sleep msec="1000"/>*</Sequence>`, `<Fallback>*<Sleep msec="1000"/></Fallback>`,
	},
}

func randomPureTree(r *rand.Rand, shapes []string, depth int) string {
	if depth == 0 || depth < 3 && r.IntN(3) == 0 {
		return []string{"<Act/>", "<Act/>", "<Move/>", "<Cond/>", "<Danger/>", "<Ask/>"}[r.IntN(6)]
	}
	xml := shapes[r.IntN(len(shapes))]
	for strings.Contains(xml, "*") {
		xml = strings.Replace(xml, "*", randomPureTree(r, shapes, depth-1), 1)
	}
	return xml
}

// course is what has come of each identity under each input: what the nodes did, and the next identity.
type course map[string]string

// wanderer is the oracle of a tree. All that it decides follows from the last identity, and one of a few inputs.
type wanderer struct {
	tree     *bt.Tree
	explorer *bt.Explorer
	now      time.Time
	random   *rand.Rand
	course   course
	midTick  bool // it also takes identities within a tick

	key      int
	from     string // the last identity, with the input
	source   rand.PCG
	events   []byte
	history  []byte
	revisits int
	err      error
}

func (w *wanderer) Now() time.Time                                            { return w.now }
func (*wanderer) Starts(*bt.Node, time.Duration)                              {}
func (w *wanderer) Expires(n *bt.Node) bool                                   { return w.decide(n, "expires", 3) == 0 }
func (*wanderer) CountUp(_ *bt.Node, count, _ int) int                        { return count + 1 }
func (*wanderer) Read(_ *bt.Node, _ bt.Binding, c *script.Cell) bt.Value      { return c.Get() }
func (*wanderer) Script(_ *bt.Node, _ *script.Program, s bt.Script) bt.Script { return s }

func (w *wanderer) RunsOut(n *bt.Node) bool {
	w.moment(n)
	return w.decide(n, "runs out", 4) == 0
}

func (w *wanderer) note(n *bt.Node, what string, how int) {
	w.events = append(append(strconv.AppendInt(append(w.events, ' '), int64(n.UID()), 10), ':'), what...)
	w.events = append(w.events, '0'+byte(how))
}

func (w *wanderer) decide(n *bt.Node, what string, options int) int {
	choice := int(w.source.Uint64() % uint64(options))
	w.note(n, what, choice)
	return choice
}

func (w *wanderer) moment(n *bt.Node) {
	if w.midTick {
		if id, ok := w.explorer.IdentifyTick([]byte{1, byte(w.key)}, n); ok {
			w.arrive(id)
			w.leave(id, w.random.IntN(16))
		}
	}
}

// arrive requires that the last identity and input have led to just this before.
func (w *wanderer) arrive(id []byte) {
	came := string(w.events) + ", to " + string(id)
	w.history, w.events = append(w.history, w.events...), w.events[:0]
	if before, known := w.course[w.from]; !known {
		w.course[w.from] = came
	} else if w.revisits++; before != came && w.err == nil {
		w.err = fmt.Errorf("from %x came\n%q\nand before\n%q\nin the run%s", w.from, came, before, w.history)
	}
}

func (w *wanderer) leave(id []byte, input int) {
	w.from = string(id) + string(rune(input))
	h := fnv.New64a()
	h.Write([]byte(w.from))
	w.source.Seed(h.Sum64(), 0)
}

func (w *wanderer) newLeaf(c *bt.Config) (bt.Behavior, error) {
	var question bt.Question
	step := func(n *bt.Node) bt.Status {
		w.moment(n)
		if n.Kind() == bt.KindCondition && !c.Asks() {
			return bt.SuccessIf(w.decide(n, "holds", 2) == 1)
		}
		switch choice := w.decide(n, "gives", 5); {
		case choice < 2 && c.Asks():
			return question.Await(n)
		case choice < 2:
			return bt.Running
		case choice == 2 && c.Asks():
			question.Miss(n)
			return bt.Failure
		default:
			return bt.SuccessIf(choice < 4)
		}
	}
	if c.Spec.Kind == bt.KindCondition {
		return bt.Func(step), nil
	}
	return &bt.Action{
		Start: func(n *bt.Node) bt.Status { w.note(n, "starts", 0); return step(n) }, Running: step,
		Halted: func(n *bt.Node, _ string) { w.note(n, "is halted", 0) }, Moves: func() bool { return c.Spec.Name == "Move" },
	}, nil
}

// tally runs its child as ForEach does for one item.
type tally struct{ bt.Attempt }

func (t *tally) Tick(n *bt.Node) bt.Status {
	result, hinderer := t.Attempt.Tick(n)
	if hinderer != nil {
		return n.WaitFor(hinderer)
	}
	return result
}

func (t *tally) Halt(*bt.Node, string) { t.Attempt.Halt() }

func newTally(c *bt.Config) (bt.Behavior, error) {
	t := &tally{}
	c.Remember(func(m *bt.Memory) {
		if m.Whole() {
			t.Remember(m)
		}
	})
	return t, nil
}

func (w *wanderer) build(t *testing.T, xml string, waits bool) {
	registry := builtins.Clone()
	require.NoError(t, registry.Add(
		bt.Spec{Name: "Act", New: w.newLeaf}, bt.Spec{Name: "Move", New: w.newLeaf},
		bt.Spec{Name: "Cond", Kind: bt.KindCondition, New: w.newLeaf}, bt.Spec{Name: "Danger", Kind: bt.KindCondition, Guard: true, New: w.newLeaf},
		bt.Spec{Name: "Ask", Kind: bt.KindCondition, Asks: func(*bt.Element) bool { return true }, New: w.newLeaf},
		bt.Spec{Name: "Tally", Kind: bt.KindDecorator, Repeats: true, Tallies: true, New: newTally},
	))
	doc, _ := btxml.Load("tree.xml", []byte(xml), btxml.Options{Registry: registry, Supplied: []string{"n", "limit"}})
	var err error
	w.tree, err = doc.Instantiate("", nil, w)
	require.NoError(t, err, xml)
	w.tree.WaitWhenHeld(func() bool { return waits })
	w.explorer, w.history = bt.NewExplorer(w.tree), nil
}

// move makes one from an identity, and returns the next.
func (w *wanderer) move(id []byte) []byte {
	input := w.random.IntN(30)
	w.leave(id, input)
	w.now, w.key = w.now.Add(time.Nanosecond), int(w.source.Uint64()%3)
	board := w.tree.Root().Blackboard()
	err, result := cmp.Or(board.Set("n", fmt.Sprint(w.key)), board.Set("limit", w.key)), bt.Idle
	switch {
	case input < 4:
		w.history = append(w.history, "\npause:"...)
		err = cmp.Or(err, w.tree.Suspend("a pause"))
	case input < 7:
		w.history = append(w.history, "\nhalt:"...)
		err = cmp.Or(err, w.tree.Root().Interrupt("an order"))
	case input < 15 && !w.explorer.Stirred():
		w.history = append(w.history, "\nclean up:"...)
		midTick := w.midTick
		w.midTick = false
		err, w.midTick = cmp.Or(err, w.tree.TickCleanUps()), midTick
	case err == nil:
		w.history = fmt.Append(w.history, "\ntick, n=", w.key, ":")
		result, err = w.tree.Tick()
	}
	w.events, w.err = fmt.Append(w.events, " ", result), cmp.Or(w.err, err)
	id = w.explorer.Identify([]byte{0})
	w.arrive(id)
	return id
}

// wander makes so many moves in a row, and then as many from states that are restored.
func (w *wanderer) wander(moves int) {
	type saved struct {
		*bt.State
		id, history []byte
		now         time.Time
	}
	var states []saved
	id := w.explorer.Identify([]byte{0})
	for i := 0; i < 2*moves && w.err == nil; i++ {
		w.history = w.history[max(0, len(w.history)-400):]
		if states = append(states, saved{w.explorer.Save(), id, slices.Clone(w.history), w.now}); i > moves {
			s := states[w.random.IntN(len(states))]
			w.explorer.Restore(s.State)
			id, w.now, w.history = s.id, s.now, append(slices.Clip(s.history), " (restored)"...)
		}
		id = w.move(id)
	}
}

// What comes of an identity is the same however the tree came to have it: by one run or another, by a Restore, or in the middle of a tick.
func TestAStateIsAllThatDecidesWhatComesNext(t *testing.T) {
	const moves = 150
	revisits, failures := 0, 0
	for seed := uint64(0); seed < *stateTrees && failures < 10; seed++ {
		r, format := rand.New(rand.NewPCG(seed, 0)), []bt.Format{bt.Format3, bt.Format4, bt.Format4}[seed%3]
		all := slices.Concat(pureShapes[0], pureShapes[format])
		r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		xml := document(fmt.Sprintf(`BTCPP_format="%d"`, format), randomPureTree(r, all[:4], 2+r.IntN(2)))
		w := &wanderer{random: r, course: course{}, midTick: r.IntN(2) == 0}
		w.build(t, xml, r.IntN(2) == 0)
		w.wander(moves)
		if revisits += w.revisits; w.err != nil {
			failures++
			t.Errorf("seed %d: %s\n%v", seed, xml, w.err)
		}
	}
	require.Greater(t, revisits, int(*stateTrees)*moves, "most moves must have been made before")
}

func TestAStateHasWhatFewTreesGoBy(t *testing.T) {
	const cleans = `<TryCatch catch_on_halt="true">`
	for what, body := range map[string]string{
		"a guard's result some ticks ago":  `<Inverter><Fallback><ForceFailure><Danger/></ForceFailure><ForceFailure><Act/></ForceFailure><Cond/></Fallback></Inverter>`,
		"the last tick of a halted branch": `<Inverter><ReactiveFallback><Cond/><Sequence><Danger/><Act/></Sequence></ReactiveFallback></Inverter>`,
		"an answer within a Timeout":       `<ReactiveFallback><Timeout msec="1000"><Parallel><Ask/><Ask/></Parallel></Timeout><Move/></ReactiveFallback>`,
		"a missed answer":                  `<ReactiveFallback><Fallback><Ask/><Cond/></Fallback><Cond/><Move/></ReactiveFallback>`,
		"the rounds of a tick":             `<Sequence><Parallel success_count="1"><RecoveryNode><Cond/><Cond/></RecoveryNode><Cond/></Parallel><RecoveryNode><Cond/><Cond/></RecoveryNode></Sequence>`,
		"the rounds of a halt":             cleans + `<RecoveryNode><Act/><Cond/></RecoveryNode><RecoveryNode><Cond/><Cond/></RecoveryNode></TryCatch>`,
		"a clean-up that has not begun":    cleans + cleans + `<Act/><Act/></TryCatch><Act/></TryCatch>`,
		"a branch beside a clean-up":       `<Parallel><KeepRunningUntilFailure><Act/></KeepRunningUntilFailure><KeepRunningUntilFailure><ReactiveFallback><Cond/>` + cleans + `<Act/><Act/></TryCatch></ReactiveFallback></KeepRunningUntilFailure></Parallel>`,
		"a Sleep that waits to start":      `<Sequence><Sleep msec="1000"/>` + cleans + `<Act/><Act/></TryCatch></Sequence>`,
		"a Precondition's refusal":         `<Inverter><ParallelAll><Act/><Precondition if="n == 1"><Inverter><Danger/></Inverter></Precondition></ParallelAll></Inverter>`,
		"the furthest step of a pipeline":  `<PipelineSequence><Act/><RateController><Act/></RateController><Act/></PipelineSequence>`,
	} {
		for _, midTick := range []bool{false, true} {
			w := &wanderer{random: rand.New(rand.NewPCG(1, 0)), course: course{}, midTick: midTick}
			w.build(t, document(`BTCPP_format="4"`, body), true)
			w.wander(1500)
			assert.NoError(t, w.err, what)
		}
	}
}

func TestASleepThatIsPausedBeforeItStartsTakesItsWholeTime(t *testing.T) {
	r := load4(t, `<Sequence><Sleep msec="100"/><TryCatch catch_on_halt="true"><Act name="work"/><Act name="tidy"/></TryCatch></Sequence>`, map[string]string{"tidy": "RRS"})
	r.tick(bt.Running, "")
	r.now = r.now.Add(time.Second)
	r.tick(bt.Running, "start:work")
	r.halt("halt:work start:tidy")
	r.tick(bt.Running, "run:tidy")
	require.NoError(t, r.tree.Suspend("a pause"))
	r.tick(bt.Running, "run:tidy")
	r.now = r.now.Add(100 * time.Millisecond)
	r.tick(bt.Running, "start:work")
}

func TestABranchThatHasBeenChosenIsThatOfTheLatestGraft(t *testing.T) {
	for _, xml := range []string{
		document(`BTCPP_format="4"`, `<IfThenElse><AlwaysSuccess/><Act name="own"/></IfThenElse>`),
		document(`BTCPP_format="3"`, `<ManualSelector choice="2"><AlwaysSuccess/><Act name="own"/></ManualSelector>`),
	} {
		r := newRig(t, nil)
		r.load(xml)
		r.tick(bt.Running, "start:own")
		place := r.tree.Root().Children()[1]
		graft, err := place.NewGraft(&bt.Element{Spec: r.registry.Lookup("Act"), Name: "order"})
		require.NoError(t, cmp.Or(err, place.Interrupt("an order")))
		r.tree.Attach(graft)
		r.tick(bt.Running, "halt:own start:order")
		require.NoError(t, graft.Root().Interrupt("it is cancelled"))
		r.tree.Attach(nil)
		r.tick(bt.Running, "halt:order start:own")
	}
}
