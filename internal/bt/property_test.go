package bt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

// grower makes random trees from the built-in nodes of one format.
type grower struct {
	*rand.Rand
	format  bt.Format
	scripts map[string]string
}

// shape is an inner node: its start tag, and how many children it takes.
type shape struct {
	tag         string
	least, most int
	only        bt.Format
}

var shapes = []shape{
	{"Sequence", 1, 3, 0}, {"Fallback", 1, 3, 0}, {"ReactiveSequence", 2, 3, 0}, {"ReactiveFallback", 2, 3, 0},
	{"PipelineSequence", 1, 3, 0}, {"RoundRobin", 1, 3, 0}, {`RecoveryNode number_of_retries="{n}"`, 2, 2, 0},
	{"IfThenElse", 2, 3, 0}, {"WhileDoElse", 3, 3, 0}, {`Switch2 variable="{n}" case_1="0" case_2="1"`, 3, 3, 0},
	{"Inverter", 1, 1, 0}, {"ForceSuccess", 1, 1, 0}, {"ForceFailure", 1, 1, 0}, {"KeepRunningUntilFailure", 1, 1, 0},
	{`Repeat num_cycles="{n}"`, 1, 1, 0}, {`Repeat num_cycles="2"`, 1, 1, 0}, {`RetryUntilSuccessful num_attempts="{n}"`, 1, 1, 0},
	{`Timeout msec="150"`, 1, 1, 0}, {`Delay delay_msec="100"`, 1, 1, 0}, {`RateController hz="5"`, 1, 1, 0},

	{"SequenceStar", 1, 3, 3}, {`Parallel success_threshold="{n}"`, 2, 3, 3}, {`ManualSelector choice="{n}"`, 2, 2, 3},
	{`BlackboardCheckInt value_A="{n}" value_B="1" return_on_mismatch="RUNNING"`, 1, 1, 3},

	{"SequenceWithMemory", 1, 3, 4}, {"AsyncFallback", 1, 3, 4}, {"WhileDoElse", 2, 2, 4}, {"ParallelAll", 1, 3, 4},
	{"Parallel", 1, 3, 4}, {`Parallel success_count="{n}" failure_count="2"`, 2, 3, 4}, {"RunOnce", 1, 1, 4},
	{"TryCatch", 2, 3, 4}, {`TryCatch catch_on_halt="true"`, 2, 3, 4}, {`Precondition if="n > 0" else="SKIPPED"`, 1, 1, 4},
	{`LoopInt queue="1;2" value="{item}"`, 1, 1, 4}, {`SkipUnlessUpdated entry="n"`, 1, 1, 4}, {`WaitValueUpdate entry="n"`, 1, 1, 4},
}

// Some of these end in an error: {n} is sometimes unset, and {missing} always.
var guards = []string{
	`_skipIf="n == 0"`, `_while="n != 1"`, `_failureIf="n == 2"`, `_successIf="n == 2"`,
	`_onHalted="halts := 1"`, `_onHalted="x := missing"`, `_onFailure="x := missing"`, `_post="n := 1"`,
}

func (g *grower) node(depth int, callSubtree bool) string {
	guard := ""
	if g.format == bt.Format4 && g.IntN(6) == 0 {
		guard = " " + guards[g.IntN(len(guards))]
	}
	switch {
	case depth > 0 && g.IntN(5) > 0:
	case callSubtree && g.IntN(8) == 0:
		return `<SubTree ID="Sub1" ` + map[bt.Format]string{3: `n="n"`, 4: `n="{n}"`}[g.format] + guard + "/>"
	case g.IntN(3) == 0:
		return g.leaf("Cond", "SF", guard)
	default:
		return g.leaf("Act", "SFRRR", guard)
	}
	s := shapes[g.IntN(len(shapes))]
	for s.only != 0 && s.only != g.format {
		s = shapes[g.IntN(len(shapes))]
	}
	xml := "<" + s.tag + guard + ">"
	for range s.least + g.IntN(s.most-s.least+1) {
		xml += g.node(depth-1, callSubtree)
	}
	return xml + "</" + strings.Fields(s.tag)[0] + ">"
}

func (g *grower) leaf(tag, letters, guard string) string {
	name := fmt.Sprint("leaf", len(g.scripts))
	for range 1 + g.IntN(6) {
		g.scripts[name] += string(letters[g.IntN(len(letters))])
	}
	return fmt.Sprintf("<%s name=%q%s/>", tag, name, guard)
}

// seedReporter says which tree failed.
type seedReporter struct {
	*testing.T
	seed uint64
	xml  string
}

func (s *seedReporter) Errorf(format string, args ...any) {
	s.T.Errorf(format+"\nseed %d: %s", append(args, s.seed, s.xml)...)
}

func TestNoActionRunsThatTheTreeNoLongerWants(t *testing.T) {
	var halts, errors, cleanUps int
	for seed := range uint64(1500) {
		g := grower{rand.New(rand.NewPCG(seed, 0)), bt.Format3 + bt.Format(seed%2), map[string]string{}}
		xml := document(fmt.Sprintf(`BTCPP_format="%d" main_tree_to_execute="Main"`, g.format), g.node(4, true)+"|"+g.node(2, false))
		r := newRig(&seedReporter{t, seed, xml}, g.scripts)
		require.NoError(t, r.board.Set("n", 1))
		r.load(xml)

		heard := map[*bt.Node]bt.Status{}
		r.tree.Observe(bt.Changes, func(change bt.Transition) {
			heard[change.Node] = change.To
			if change.Halted {
				halts++
				require.NotEmpty(r.t, change.Reason())
			}
		})
		for range 25 {
			switch roll := g.IntN(40); {
			case roll == 0:
				r.board.Unset("n")
			case roll < 15:
				require.NoError(t, r.board.Set("n", g.IntN(3)))
			}
			r.now = r.now.Add(time.Duration(g.IntN(120)-20) * time.Millisecond)
			action := "tick"
			if g.IntN(10) == 0 {
				action = "halt"
			}
			step := r.do(action)
			if step.Status == "error" {
				errors++
			}
			r.requireNoOrphans(step.Status)
			for _, n := range r.tree.Nodes() {
				if heard[n] != n.Last() || (n.Last() == bt.Running) != (n.Status() == bt.Running) {
					require.Failf(r.t, "an observer would show the wrong state", "%s: heard %s, last %s, status %s", n.Path(), heard[n], n.Last(), n.Status())
				}
			}
		}
		_ = r.tree.Halt("the test is over") // some scripts are meant to fail
		if r.tree.CleansUp() {
			cleanUps++
		}
		for minutes := 0; r.tree.CleansUp(); minutes++ {
			require.Less(r.t, minutes, 20, "a clean-up does not end")
			r.now = r.now.Add(bt.MaxCleanUp)
			_ = r.tree.TickCleanUps()
		}
		require.Empty(r.t, r.tree.Running())
		r.requireNoOrphans("")
	}
	require.Greater(t, cleanUps, 10, "the trees must exercise clean-ups")
	require.Greater(t, halts, 1000, "the trees must exercise halts")
	require.Greater(t, errors, 100, "the trees must exercise errors")
}
