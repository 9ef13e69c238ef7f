package lists_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
)

const work = `<Work on="{it}"/>`

func each(ports, child string) string {
	return `<ForEach item="{it}" ` + ports + `>` + child + `</ForEach>`
}

func TestItGoesOverAnyList(t *testing.T) {
	for want, list := range map[string]any{
		"a b": "a;b", "0042 1.50": "[0042, 1.50]", "1;0;0 2;3;0": "1;0;0|2;3;0", "1;0;0": "1;0;0|", "7": 7, "": "",
		"1 2": []int32{1, 2}, "x y": map[string]any{"stamp": 1, "names": []string{"x", "y"}},
	} {
		for _, format := range []string{"3", "4"} {
			r := load(t, `<root BTCPP_format="`+format+`">`+each(`items="{list}"`, work)+`</root>`)
			r.set("list", list)
			r.ends(bt.Success, want)
		}
	}
	load(t, each(`items="[{name: a}, {name: b}]"`, `<Work on="{it.name}"/>`)).ends(bt.Success, "a b")
	load(t, each(`items="{name: a}|{name: b}"`, `<Work on="{it.name}"/>`)).ends(bt.Success, "a b")
	load(t, each(`items=""`, work)).ends(bt.Success, "")

	r := load(t, each(`items="{list}"`, work))
	r.ends(bt.Failure, "")
	assert.Equal(t, `ForEach: {list} (port "items") has no value`, r.Root().Reason())
}

func TestAHaltKeepsThePlaceAndAnEndDoesNot(t *testing.T) {
	r := load(t, each(`items="a;b;c" index="{i}"`, work))
	r.reaches("a b")
	r.halt()
	r.set("it", "something else")
	r.reaches("b")
	assert.Equal(t, "1", r.get("i"))
	r.ends(bt.Success, "c")

	r.bad = []string{"b"}
	r.ends(bt.Failure, "a b")
	assert.Equal(t, "ForEach failed at item 2 of 3: Work failed", r.Root().Reason())
	r.reaches("a")
}

func TestAListThatChanges(t *testing.T) {
	for changed, rest := range map[string]string{"a;b;c": "b c", "a;b;c;d": "b c d", "a;x": "x", "a": "", "x;b;c": "x b c", "": ""} {
		r := load(t, each(`items="{list}"`, work))
		r.set("list", "a;b;c")
		r.reaches("a b")
		r.set("list", changed)
		r.ends(bt.Success, "c") // a round that is not halted keeps its list

		r.set("list", "a;b;c")
		r.reaches("a b")
		r.halt()
		r.set("list", changed)
		r.ends(bt.Success, rest)
	}
}

func TestAPathWithNewStampsIsTheSameList(t *testing.T) {
	r := load(t, each(`items="{path}"`, `<Work on="{it.pose.position.x}"/>`))
	path := func(sec int32) (m rosmsg.Message) {
		var poses []rosmsg.Message
		for x := range 3 {
			header := rosmsg.Message{"frame_id": "", "stamp": rosmsg.Message{"sec": sec, "nanosec": uint32(0)}}
			poses = append(poses, rosmsg.Message{"header": header, "pose": rosmsg.Message{"position": rosmsg.Message{"x": x}}})
		}
		return rosmsg.Message{"header": rosmsg.Message{"frame_id": "odom"}, "poses": poses}
	}
	r.set("path", path(1))
	r.reaches("0 1")
	r.halt()
	r.set("path", path(2))
	r.ends(bt.Success, "1 2")
}

func TestItSkipsWhatFailsAndSaysWhich(t *testing.T) {
	r := load(t, each(`items="a;b;c;d" skip_failed="true" skipped="{skipped}"`, `<Work on="{it}" _skipIf="it == 'b'"/>`))
	r.bad = []string{"a", "d"}
	r.reaches("a c")
	r.halt()
	r.ends(bt.Success, "c d")
	assert.Equal(t, []any{"a", "d"}, r.Blackboard().Get("skipped").Any())
	assert.Equal(t, "ForEach skipped 2 of 4 items", r.Root().Reason())

	r.bad = nil
	r.ends(bt.Success, "a c d")
	assert.Equal(t, []any{}, r.Blackboard().Get("skipped").Any())
}

func TestAHeldItemIsNeitherDoneNorFailed(t *testing.T) {
	for _, guarded := range []string{
		`<ReactiveFallback><Danger/>` + work + `</ReactiveFallback>`,
		`<ReactiveSequence><Inverter><Danger/></Inverter>` + work + `</ReactiveSequence>`,
	} {
		r := load(t, each(`items="a;b" skip_failed="true" skipped="{skipped}"`, `<RetryUntilSuccessful num_attempts="2"><Sequence>`+guarded+`<Work on="after"/></Sequence></RetryUntilSuccessful>`))
		r.reaches("a after b")
		r.danger = true
		for range 10 {
			assert.Equal(t, bt.Running, r.tick())
		}
		assert.Empty(t, r.begun)
		r.danger = false
		r.ends(bt.Success, "b after")
		assert.Equal(t, "[]", r.get("skipped"))
	}
}

func TestAGuardUsesUpNoItemAndRepeatsNoStep(t *testing.T) {
	const before, guarded = `<Work on="before"/>`, `<ReactiveSequence><Inverter><Danger/></Inverter>` + work + `</ReactiveSequence>`
	for _, c := range []struct {
		ports, item string
		meanwhile   bt.Status
	}{
		{`skip_failed="true"`, guarded, bt.Running},
		{`skip_failed="true"`, `<Fallback>` + guarded + `<AlwaysFailure/></Fallback>`, bt.Running},
		{`skip_failed="true"`, `<Timeout msec="450"><ReactiveFallback><Danger/>` + work + `</ReactiveFallback></Timeout>`, bt.Running},
		{``, guarded, bt.Failure},
	} {
		r := load(t, each(`items="a;b" `+c.ports, `<Sequence>`+before+c.item+`</Sequence>`))
		r.reaches("before a before b")
		r.danger = true
		for range 20 {
			assert.Equal(t, c.meanwhile, r.tick(), c.item)
		}
		assert.Empty(t, r.begun, c.item)
		r.danger = false
		r.ends(bt.Success, "before b")
	}
}

func TestACleanUpWorksOnItsOwnItem(t *testing.T) {
	const item = `<Timeout msec="50"><TryCatch catch_on_halt="true"><Sleep msec="9000"/><Sequence><Work on="off"/>` + work + `</Sequence></TryCatch></Timeout>`
	load(t, `<Sequence>`+each(`items="a;b" skip_failed="true"`, item)+`<Sleep msec="9000"/></Sequence>`).reaches("off a off b")
	load(t, `<LoopString queue="a;b" value="{it}"><ForceSuccess>`+item+`</ForceSuccess></LoopString>`).reaches("off a off b")
}

func TestAGuardInsideATryCatchSwitchesOff(t *testing.T) {
	r := load(t, each(`items="a;b"`, `<TryCatch catch_on_halt="true"><Work on="on"/><ReactiveFallback><Danger/>`+work+`</ReactiveFallback><Work on="off"/></TryCatch>`))
	r.reaches("on a")
	r.danger = true
	for range 20 {
		assert.Equal(t, bt.Running, r.tick())
	}
	r.reaches("off")
	r.danger = false
	r.ends(bt.Success, "a on a on b") // the first is halted in the tick in which it starts
}

func TestAGuardThatTestsTheWorkFailsItsItem(t *testing.T) {
	r := load(t, each(`items="a;b"`, `<Sequence>`+work+`<Inverter><Danger/></Inverter></Sequence>`))
	r.danger = true
	r.ends(bt.Failure, "a")
}

func TestNoPlaceIsCarriedOverToTheNextItem(t *testing.T) {
	r := load(t, each(`items="a;b" skip_failed="true"`, `<SequenceWithMemory><Work on="drive"/>`+work+`</SequenceWithMemory>`))
	r.bad = []string{"a"}
	r.reaches("drive a")
	r.halt()
	r.ends(bt.Success, "a drive b")

	r = load(t, each(`items="a;b" skip_failed="true"`, `<Timeout msec="150"><ForEach items="1;2;3" item="{n}"><Work on="{n}"/></ForEach></Timeout>`))
	r.ends(bt.Success, "1 2 1 2")
}

func TestItemsThatTakeNoTimeShareATick(t *testing.T) {
	r := load(t, each(`items="{list}"`, `<AlwaysSuccess/>`))
	r.set("list", []string{"a", "b", "c"})
	assert.Equal(t, bt.Success, r.tick())
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = r.Tick() }))
	r.set("list", strings.Repeat("a;", 1500))
	assert.Equal(t, bt.Running, r.tick())
	assert.Equal(t, bt.Success, r.tick())
}
