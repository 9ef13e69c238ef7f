package verify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"bt_executor/internal/bt"
)

// This file makes random trees.
//
// They use three keys: the tree itself writes {n}, a parameter may change {s} at any time, and a leaf writes {k}.

// form is a start tag, in which $ stands for one of the keys, with the number of children that it takes.
type form struct {
	tag         string
	least, most int
	only        bt.Format
}

// isOpaque reports whether verify cannot look into a node. The ways through several such multiply.
func (f form) isOpaque() bool {
	return slices.ContainsFunc([]string{"ForEach", "Schedule", "Loop", "Update", "Manual"}, func(word string) bool { return strings.Contains(f.tag, word) })
}

var innerForms = []form{
	{"Sequence", 2, 3, 0}, {"Sequence", 2, 2, 0}, {"Fallback", 2, 3, 0}, {"ReactiveSequence", 2, 3, 0}, {"ReactiveFallback", 2, 3, 0}, {"ReactiveFallback", 2, 2, 0},
	{"PipelineSequence", 2, 3, 0}, {"RoundRobin", 2, 3, 0}, {"IfThenElse", 2, 3, 0}, {"WhileDoElse", 3, 3, 0},
	{`Switch2 variable="{$}" case_1="0" case_2="1"`, 3, 3, 0},
	{"Inverter", 1, 1, 0}, {"Inverter", 1, 1, 0}, {"ForceSuccess", 1, 1, 0}, {"ForceFailure", 1, 1, 0}, {"KeepRunningUntilFailure", 1, 1, 0},
	{`RecoveryNode number_of_retries="LIMIT"`, 2, 2, 0}, {`Repeat num_cycles="LIMIT"`, 1, 1, 0}, {`RetryUntilSuccessful num_attempts="LIMIT"`, 1, 1, 0},
	{`Timeout msec="1000"`, 1, 1, 0}, {`Timeout msec="1500"`, 1, 1, 0}, {`Delay delay_msec="1000"`, 1, 1, 0}, {`RateController hz="1"`, 1, 1, 0},
	{`ForEach items="1;2"`, 1, 1, 0}, {`ForEach items="1;2" skip_failed="true"`, 1, 1, 0}, {`Schedule every="1s"`, 1, 1, 0},

	{"SequenceStar", 2, 3, 3}, {`Parallel success_threshold="1"`, 2, 2, 3}, {`Parallel success_threshold="2" failure_threshold="2"`, 2, 3, 3},
	{`Parallel success_threshold="{$}"`, 2, 2, 3}, {`ManualSelector choice="{$}"`, 2, 2, 3},
	{`BlackboardCheckInt value_A="{$}" value_B="1" return_on_mismatch="RUNNING"`, 1, 1, 3}, {`BlackboardCheckInt value_A="{$}" value_B="0"`, 1, 1, 3},

	{"SequenceWithMemory", 2, 3, 4}, {"AsyncSequence", 2, 2, 4}, {"AsyncFallback", 2, 2, 4}, {"WhileDoElse", 2, 2, 4},
	{"Parallel", 2, 2, 4}, {`Parallel success_count="1" failure_count="2"`, 2, 3, 4}, {`Parallel success_count="{$}"`, 2, 2, 4}, {"ParallelAll", 2, 2, 4},
	{"TryCatch", 2, 3, 4}, {`TryCatch catch_on_halt="true"`, 2, 2, 4}, {`TryCatch catch_on_halt="true"`, 2, 3, 4},
	{"RunOnce", 1, 1, 4}, {`RunOnce then_skip="false"`, 1, 1, 4}, {`Precondition if="$ == 1"`, 1, 1, 4}, {`Precondition if="$ != 1" else="SKIPPED"`, 1, 1, 4},
	{`LoopInt queue="1;2" value="{item}"`, 1, 1, 4}, {`LoopString queue="a" value="{word}" if_empty="FAILURE"`, 1, 1, 4},
	{`SkipUnlessUpdated entry="$"`, 1, 1, 4}, {`WaitValueUpdate entry="$"`, 1, 1, 4},
}

var leafForms = []form{
	{tag: "Drive"}, {tag: "Drive"}, {tag: "Drive"}, {tag: "Lift"}, {tag: "Lift"}, {tag: "Work"}, {tag: "Work"}, {tag: "Note"}, {tag: "Call"},
	{tag: "Stop"}, {tag: "Stop"}, {tag: "Danger"}, {tag: "Danger"}, {tag: "Check"}, {tag: "Check"}, {tag: "Ask"}, {tag: "AskDanger"},
	{tag: "AlwaysSuccess"}, {tag: "AlwaysFailure"}, {tag: "Orders"}, {tag: `Sleep msec="1000"`, only: 4},
	{tag: `Measure out="{k}"`}, {tag: `SetBlackboard output_key="n" value="1"`}, {tag: `SetBlackboard output_key="n" value="{$}"`},
	{tag: `Script code="n := n == 0 ? 1 : 0"`, only: 4}, {tag: `Script code="n := $"`, only: 4}, {tag: `ScriptCondition code="$ == 1"`, only: 4},
	{tag: `WasEntryUpdated entry="$"`, only: 4},
}

var randomScripts = []string{
	`_skipIf="$ == 0"`, `_skipIf="$ == 1"`, `_while="$ != 1"`, `_failureIf="$ == 1"`, `_successIf="$ == 1"`,
	`_onHalted="n := 1"`, `_onSuccess="n := 1"`, `_onFailure="n := 2"`, `_post="n := 0"`, `_post="n := n == 0 ? 1 : 0"`, `_onHalted="x := n * 'a'"`,
}

// sapling is a file that is being grown.
type sapling struct {
	*rand.Rand
	format   bt.Format
	inner    []form // a few, so that they meet each other often
	keys     []string
	calls    bool // the tree under way may call Sub
	hasSlot  bool
	elements int
	opaque   int // how many more such nodes it may have
	xml      strings.Builder
}

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// randomTree returns a file whose main tree has about so many nodes.
func randomTree(r *rand.Rand, size, opaque int) string {
	s := &sapling{Rand: r, opaque: opaque, format: oneOf[bt.Format](r, 3, 4, 4), keys: oneOf(r, nil, nil, []string{"n"}, []string{"n"}, []string{"n", "s", "k"})}
	for range 4 {
		s.inner = append(s.inner, s.pick(innerForms))
	}
	s.inner = append(s.inner, oneOf(r, innerForms[:5]...))
	fmt.Fprintf(&s.xml, `<root BTCPP_format="%d" main_tree_to_execute="Main">`+"\n", s.format)
	hasSub := r.IntN(3) == 0
	s.calls = hasSub
	if s.tree("Main", size); hasSub {
		s.calls, s.hasSlot = false, true
		s.tree("Sub", 1+r.IntN(1+size/2))
	}
	return s.xml.String() + "</root>\n"
}

func (s *sapling) tree(id string, size int) {
	fmt.Fprintf(&s.xml, "<BehaviorTree ID=%q>\n", id)
	body := func(depth int) { s.node(size, depth) }
	switch roll := s.IntN(4); {
	case s.keys != nil && roll > 0:
		start := func(depth int) { s.element(`SetBlackboard output_key="n" value="0"`, depth) }
		if s.format == bt.Format4 {
			start = func(depth int) { s.element(`Script code="n := 0"`, depth) }
		}
		s.element("Sequence", 1, start, body)
	case roll == 1 && size > 2:
		s.element("ReactiveFallback", 1, func(depth int) { s.element(oneOf(s.Rand, "Stop", "Danger"), depth) }, func(depth int) { s.node(size-2, depth) })
	default:
		body(1)
	}
	s.xml.WriteString("</BehaviorTree>\n")
}

func (s *sapling) pick(forms []form) form {
	for {
		f := oneOf(s.Rand, forms...)
		usesKeys := strings.Contains(f.tag, "$") || f.least == 0 && strings.Contains(f.tag, "=") && !strings.HasPrefix(f.tag, "Sleep")
		if (f.only == 0 || f.only == s.format) && (s.keys != nil || !usesKeys) && (f.tag != "Orders" || !s.hasSlot) {
			return f
		}
	}
}

func (s *sapling) node(size, depth int) {
	f := oneOf(s.Rand, s.inner...)
	for ; size > 1 && f.isOpaque() && s.opaque == 0; f = s.pick(innerForms) {
	}
	switch {
	case size > 1 && f.isOpaque():
		s.opaque--
	case size > 1:
	case s.calls && s.IntN(5) == 0:
		f = form{tag: oneOf(s.Rand, `SubTree ID="Sub" n="n" s="s" k="k"`, `SubTreePlus ID="Sub" __autoremap="true"`, `SubTreePlus ID="Sub" n="1" s="{s}" k="{n}"`)}
		if s.format == bt.Format4 {
			f.tag = oneOf(s.Rand, `SubTree ID="Sub" n="{n}" s="{s}" k="{k}"`, `SubTree ID="Sub" _autoremap="true"`, `SubTree ID="Sub" n="1" s="{s}" k="{n}"`)
		}
	default:
		f = s.pick(leafForms)
		s.hasSlot = s.hasSlot || f.tag == "Orders"
	}
	limits := []string{"0", "1", "2", "2", "2", "3", "12", "-1"}
	if s.keys != nil {
		if limits = append(limits, "{$}"); s.format == bt.Format4 && s.IntN(4) == 0 {
			f.tag += " " + oneOf(s.Rand, randomScripts...)
		}
		f.tag = strings.ReplaceAll(strings.Replace(f.tag, "LIMIT", oneOf(s.Rand, limits...), 1), "$", oneOf(s.Rand, s.keys...))
	}
	sizes := slices.Repeat([]int{1}, f.least+s.IntN(f.most-f.least+1))
	for range size - 1 - len(sizes) {
		sizes[s.IntN(len(sizes))]++
	}
	var children []func(int)
	for _, size := range sizes {
		children = append(children, func(depth int) { s.node(size, depth) })
	}
	s.element(strings.Replace(f.tag, "LIMIT", oneOf(s.Rand, limits...), 1), depth, children...)
}

// element gives each a name of its own.
func (s *sapling) element(tag string, depth int, children ...func(depth int)) {
	kind, indent := strings.Fields(tag)[0], strings.Repeat("  ", depth)
	s.elements++
	if fmt.Fprintf(&s.xml, `%s<%s name="%s%d"`, indent, tag, strings.ToLower(kind), s.elements); children == nil {
		s.xml.WriteString("/>\n")
		return
	}
	s.xml.WriteString(">\n")
	for _, child := range children {
		child(depth + 1)
	}
	fmt.Fprintf(&s.xml, "%s</%s>\n", indent, kind)
}
