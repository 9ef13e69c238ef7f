package btxml_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt/btxml"
)

// expectWarnings takes files, each with the one warning that it must get, or "" for none.
func expectWarnings(t *testing.T, cases [][2]string) {
	for _, c := range cases {
		want := c[1]
		if want != "" {
			want = "t.xml:1: warning: " + want
		}
		assert.Equal(t, want, problems(c[0]), c[0])
	}
}

func TestWarnsOfAKeyThatNothingWrites(t *testing.T) {
	calls := func(attrs string) string {
		return root(4, tree("Main", `<Sequence><Script code="goal := 1"/><SubTree ID="Sub" `+attrs+`/></Sequence>`), tree("Sub", `<Drive goal="{goal}"/>`))
	}
	expectWarnings(t, [][2]string{
		{`<Sequence><Drive goal="{g}"/><Drive goal="{g}"/></Sequence>`, "Drive reads {g}, but nothing writes it; write it in the tree, or set the parameter blackboard.g"},
		{`<Sequence><Drive took="{elapsed}"/><Drive _skipIf="elapsd > 1"/></Sequence>`, `_skipIf of Drive reads {elapsd}, but nothing writes it; did you mean "elapsed"?`},
		{`<Sequence><Drive goal="{g}"/><SetBlackboard value="1" output_key="g"/></Sequence>`, ""},
		{calls(``), "Drive reads {goal}, but nothing writes it; the main tree has that key, but the SubTree does not pass it on"},
		{calls(`goal="{gaol}"`), `Drive reads {goal}, which is its caller's {gaol}, but nothing writes it; did you mean "goal"?`},
		{calls(`goal="{goal}"`), ""},
		{calls(`goal="3"`), ""},
		{calls(`goal="{goal.poses[1]}"`), ""},
		{`<Sequence><Drive took="{trip}"/><Drive goal="{trp.end}"/></Sequence>`, `Drive reads {trp.end}, but nothing writes it; did you mean "trip"?`},
		{`<Drive goal="{dock.pose}"/>`, "Drive reads {dock.pose}, but nothing writes it; write it in the tree, or set the parameter blackboard.dock.pose"},
		{`<Drive goal="{docks[0]}"/>`, "Drive reads {docks[0]}, but nothing writes it; write it in the tree, or set the parameter blackboard.docks"},
		{calls(`_autoremap="true"`), ""},
		{root(4, tree("Sub", `<Drive goal="{g}"/>`), `<TreeNodesModel><SubTree ID="Sub"><input_port name="g"/></SubTree></TreeNodesModel>`), ""},
	})
	_, text := check(`<Drive goal="{g}"/>`, btxml.Options{Supplied: []string{"g"}})
	assert.Empty(t, text)
}

func TestTwoTypesOnOneKeyAreAnError(t *testing.T) {
	assert.Contains(t, problems(`<Repeat num_cycles="{k}"><RunOnce then_skip="{k}"><Drive/></RunOnce></Repeat>`),
		`t.xml:1: port "then_skip" of RunOnce has the type bool, but {k} has the type int; use another key`)
}

func TestWarnsOfABranchThatCannotBeReached(t *testing.T) {
	const never = "Drive can never be reached: "
	expectWarnings(t, [][2]string{
		{`<Fallback><ForceSuccess><IsNear/></ForceSuccess><Drive/></Fallback>`, never + "ForceSuccess (line 1) never fails"},
		{`<Sequence><KeepRunningUntilFailure><IsNear/></KeepRunningUntilFailure><Drive/></Sequence>`, never + "KeepRunningUntilFailure (line 1) never succeeds"},
		{`<Sequence><Repeat num_cycles="-1"><IsNear/></Repeat><Drive/></Sequence>`, never + "Repeat (line 1) never succeeds"},
		{`<Fallback><Sequence><Script code="a := 1"/><Sleep msec="1"/></Sequence><Drive/></Fallback>`, never + "Sequence (line 1) never fails"},
		{`<IfThenElse><ScriptCondition code="1 > 2"/><Drive/><IsNear/></IfThenElse>`, never + "ScriptCondition (line 1) never succeeds"},
		{root(4, tree("A", `<RecoveryNode><SubTree ID="B"/><Drive/></RecoveryNode>`), tree("B", "<AlwaysSuccess/>")), never + "B (line 1) never fails"},
		{`<Switch2 variable="x" case_1="a" case_2="a"><IsNear/><Drive/><IsNear/></Switch2>`, never + "case_2 of Switch2 is the same as case_1"},
		{`<Repeat num_cycles="0"><Drive/></Repeat>`, never + "Repeat has a limit of 0"},
		{`<Fallback><AlwaysSuccess _skipIf="1 > 2"/><Drive/></Fallback>`, ""},
		{`<Fallback><Timeout msec="1"><Sleep msec="5"/></Timeout><Drive/></Fallback>`, ""},
		{`<Fallback><Sequence><IsNear/><AlwaysSuccess/></Sequence><Drive/></Fallback>`, ""},
		{`<Fallback><Sequence><Repeat num_cycles="-1"><IsNear/></Repeat></Sequence><Drive/></Fallback>`, ""},
	})
}

func TestWarnsOfParallelLeavesOnOneResource(t *testing.T) {
	const clash = "b and a (t.xml:1) both use drive, and Parallel (t.xml:1) runs them at the same time"
	expectWarnings(t, [][2]string{
		{`<Parallel success_count="2"><Drive name="a"/><Sequence><IsNear/><Drive name="b"/></Sequence></Parallel>`, clash},
		{root(4, tree("A", `<Parallel><Drive name="a"/><SubTree ID="B"/></Parallel>`), tree("B", `<Drive name="b"/>`)), clash},
		{`<ParallelAll><Drive/><Drive action="arm"/></ParallelAll>`, ""},
		{`<ParallelAll><Sequence><Drive/><Drive/></Sequence><IsNear/></ParallelAll>`, ""},
	})
}

func TestWarnsOfAnActionThatRestartsOnEveryTick(t *testing.T) {
	expectWarnings(t, [][2]string{
		{
			`<ReactiveSequence><Drive name="a"/><IsNear/><Drive name="b"/></ReactiveSequence>`,
			"once it has succeeded, a is started again on every tick while b (line 1) runs, and halts it; put a condition before it, or use Sequence instead of ReactiveSequence",
		},
		{
			`<ReactiveFallback><Sequence><Script code="n := 1"/><Timeout msec="5"><Drive name="a"/></Timeout></Sequence><Drive name="b"/></ReactiveFallback>`,
			"once it has failed, a is started again on every tick while b (line 1) runs, and halts it; put a condition before it, or use Fallback instead of ReactiveFallback",
		},
		{`<ReactiveFallback><IsNear/><Sequence><IsNear/><Drive/></Sequence><Drive/></ReactiveFallback>`, ""},
		{`<ReactiveSequence><Script code="n := 1"/><RunOnce><Drive/></RunOnce><Drive/></ReactiveSequence>`, ""},
		{`<ReactiveSequence><Drive/><IsNear/></ReactiveSequence>`, ""},
	})
}

func TestWarnsOfWhatIsSilentlyIgnored(t *testing.T) {
	expectWarnings(t, [][2]string{
		{`<Repeat num_cycles="2x"><Drive/></Repeat>`, `port "num_cycles" of Repeat: the string "2x" is not a number, and is read as 2`},
		{`<Drive took="t"/>`, `port "took" of Drive is an output, and "t" is not a key, so nothing is written; put a key in braces, as in {took}`},
		{`<Drive _skipif="true"/>`, `the attribute "_skipif" is ignored; did you mean "_skipIf"?`},
		{root(4, tree("A", `<Drive ui:x="1"/>`)), `Drive has no port "ui:x", so the attribute is ignored`},
		{`<Drive><IsNear/></Drive>`, "Drive is a leaf, so its children are ignored"},
		{`<SetBlackboard value="1" output_key="{k}"/>`, `SetBlackboard writes to the key whose name is stored in {k}; to write {k} itself, use output_key="k"`},
		{root(3, tree("A", `<SubTree ID="B" g="{g}"/>`), tree("B", "<Drive/>")), `in format 3 a SubTree names its caller's key without braces; write g="g"`},
		{root(4, tree("A", `<SubTree ID="B" __shared_blackboard="true"/>`), tree("B", "<Drive/>")), "__shared_blackboard has no effect on a SubTree in format 4; use _autoremap"},
		{root(4, tree("A", "<Drive/>"), "<BehaviourTree/>"), `<BehaviourTree> is not inside a <BehaviorTree>, and is ignored; did you mean "BehaviorTree"?`},
	})
}
