package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

type record = map[string]any

func door(limit int) record {
	return record{"name": "door", "limit": limit, "poses": []record{{"x": 1.5}, {"x": 2.5}}}
}

func copyTo(out, key string) string {
	return `<SetBlackboard value="{` + key + `}" output_key="` + out + `"/>`
}

// reads runs a tree that writes {out}, with some keys set before it is built.
func reads(t *testing.T, format, body string, keys record) *rig {
	r := newRig(t, nil)
	for key, value := range keys {
		require.NoError(t, r.board.Set(key, value))
	}
	r.load(document(`BTCPP_format="`+format+`"`, body))
	r.tick(bt.Success, "")
	return r
}

func TestAPortReadsAFieldOfAKey(t *testing.T) {
	keys := record{"s": door(3), "text": "{limit: 4, tags: [a, b]}", "stops": "1;0;0|2;3;0", "robot.docks": []string{"left", "right"}}
	for key, want := range map[string]string{
		"s.limit": "3", "s.poses[1].x": "2.5", "s[0].x": "1.5", "@s.name": "door",
		"text.limit": "4", "text.tags[1]": "b", "stops[1]": "2;3;0", "robot.docks[0]": "left",
	} {
		assert.Equal(t, want, reads(t, "4", copyTo("out", key), keys).board.Get("out").String(), key)
	}
}

func TestAFieldIsReadThroughASubTree(t *testing.T) {
	keys := record{"s": door(3), "other": door(9)}
	for _, c := range [][4]string{
		{"4", `<SubTree ID="Sub1" out="{out}" n="{s.limit}"/>`, "n", "3"},
		{"4", `<SubTree ID="Sub1" out="{out}" at="{s}"/>`, "at.limit", "3"},
		{"4", `<SubTree ID="Sub1" out="{out}" list="{s.poses}"/>`, "list[1].x", "2.5"},
		{"4", `<SubTree ID="Sub1" _autoremap="true"/>`, "s.limit", "3"},
		{"4", `<SubTree ID="Sub1" _autoremap="true" s="{other}"/>`, "s.limit", "9"},
		{"3", `<SubTree ID="Sub1" out="out" n="s.limit"/>`, "n", "3"},
		{"3", `<SubTreePlus ID="Sub1" out="{out}" at="{s}"/>`, "at.limit", "3"},
	} {
		assert.Equal(t, c[3], reads(t, c[0], c[1]+"|"+copyTo("out", c[2]), keys).board.Get("out").String(), c[1])
	}
}

func TestAFieldFollowsItsKeyAndNeverOutlivesIt(t *testing.T) {
	r := reads(t, "4", `<Repeat num_cycles="{s.limit}"><AlwaysSuccess/></Repeat>`, record{"s": door(1)})
	limit := r.board.Cell("s.limit")
	version := limit.Version()
	require.NoError(t, r.board.Set("s", door(1)))
	assert.Greater(t, limit.Version(), version, "the same value is a new write")
	assert.Len(t, r.board.Entries(), 1)

	require.NoError(t, r.board.Set("s", record{"limits": 1}))
	_, err := r.tree.Tick()
	assert.ErrorContains(t, err, `{s.limit} (port "num_cycles") has no value: there is no field "limit"; did you mean "limits"?`)

	require.NoError(t, r.board.Set("s", door(1)))
	r.board.Unset("s")
	assert.True(t, limit.Get().IsNone())
	require.NoError(t, r.board.Set("s", door(2)))
	assert.Equal(t, "2", limit.Get().String())
}

func TestAKeyWithADotInItsNameComesBeforeAField(t *testing.T) {
	r := reads(t, "4", copyTo("out", "s.limit"), record{"s": door(3), "s.limit": 7})
	require.NoError(t, r.board.Set("s", door(4)))
	r.tick(bt.Success, "")
	assert.Equal(t, "7", r.board.Get("out").String())

	r = reads(t, "4", `<Sequence><SetBlackboard value="7" output_key="s.limit"/>`+copyTo("s", "other")+copyTo("out", "s.limit")+`</Sequence>`, record{"other": door(3)})
	assert.Equal(t, "7", r.board.Get("out").String())
}

func TestASubTreeThatWritesToAFieldDoesNotCutItOff(t *testing.T) {
	r := reads(t, "4", `<SubTree ID="Sub1" out="{out}" n="{s.limit}"/>|<Sequence>`+copyTo("out", "n")+`<Script code="n := 0"/></Sequence>`, record{"s": door(3)})
	require.NoError(t, r.board.Set("s", door(4)))
	r.tick(bt.Success, "")
	assert.Equal(t, "4", r.board.Get("out").String())
}

func TestAFieldCountsAsAUseOfItsKey(t *testing.T) {
	keys := load4(t, `<Sequence>`+copyTo("made", "s.next")+`<SubTree ID="Sub1" at="{made}"/></Sequence>|<Sleep msec="{at.wait}"/>`, nil).tree.RootKeys()
	assert.Contains(t, keys, "s")
	assert.Len(t, keys["s.next"].NeededBy, 1)
	assert.False(t, keys["s.next"].Created)
	assert.Len(t, keys["made"].NeededBy, 1)
	assert.True(t, keys["made"].Created)
}

func TestFieldsCostNoAllocation(t *testing.T) {
	r := reads(t, "4", `<Sequence>`+copyTo("s", "a")+copyTo("text", "b")+copyTo("out", "s.poses[1].x")+copyTo("also", "text[1]")+`</Sequence>`, record{"a": door(3), "b": "x;y"})
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = r.tree.Tick() }))
}

func TestThePosesOfAMessageKeepItsFrame(t *testing.T) {
	pose := record{"position": record{"x": 1.0}, "orientation": record{"w": 1.0}}
	in := func(frame string) record { return record{"frame_id": frame} }
	list, err := bt.ListOf(script.ValueOf(record{"header": in("odom"), "poses": []any{pose, record{"header": in(""), "pose": pose}, record{"header": in("dock"), "pose": pose}}}))
	require.NoError(t, err)
	for i, frame := range []string{"odom", "odom", "dock"} {
		assert.Equal(t, record{"header": in(frame), "pose": pose}, list.Item(i).Any())
	}
	_, err = bt.ListOf(script.ValueOf(record{"ranges": []float32{}, "intensities": []float32{}}))
	assert.EqualError(t, err, "it has several lists; name one, as in {key.intensities}")
}

func TestLoopStringKeepsAPoseInOnePiece(t *testing.T) {
	for queue, want := range map[string]string{
		"1;0;0|2;3;0": "<1;0;0><2;3;0>", "1;0;0": "<1><0><0>", "a|b; c": "<a|b>< c>", "[a, b]": "<a><b>", "[1] go;[2] stop": "<[1] go><[2] stop>",
	} {
		r := newRig(t, nil)
		require.NoError(t, r.board.Set("out", ""))
		r.load(`<LoopString queue="` + queue + `" value="{v}"><Script code="out := out .. '&lt;' .. v .. '>'"/></LoopString>`)
		for status := bt.Running; status == bt.Running; {
			status, _ = r.tree.Tick()
		}
		assert.Equal(t, want, r.board.Get("out").String())
	}
}
