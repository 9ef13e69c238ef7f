package bt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

func acts(names string) (xml string) {
	for _, name := range strings.Fields(names) {
		xml += `<Act name="` + name + `"/>`
	}
	return xml
}

// reload gives the place of the rig's tree to a new one.
func (r *rig) reload(body string) string {
	place := r.tree.Place()
	require.NoError(r.t, r.tree.Suspend("reloaded"))
	r.board = bt.NewBlackboard()
	r.load(document(`BTCPP_format="4"`, body))
	r.takeEvents()
	foreseen := r.tree.WouldRestart(place)
	require.Equal(r.t, foreseen, r.tree.Resume(place))
	return strings.Join(foreseen, "; ")
}

func TestAnEditedTreeKeepsItsPlaceWhereItIsUnchanged(t *testing.T) {
	steps := func(names string) string { return `<Sequence name="Round">` + acts(names) + `</Sequence>` }
	guarded := func(xml string) string { return `<ReactiveFallback><Danger name="g"/>` + xml + `</ReactiveFallback>` }
	round := steps("a b c")
	memory := `<SequenceWithMemory>` + acts("a b") + `</SequenceWithMemory>`
	const edited = "Round (tree.xml:1), since a step that it had finished has been edited"
	for name, c := range map[string]struct{ before, after, events, afresh string }{
		"nothing":                      {round, round, "start:b", ""},
		"a description":                {round, strings.Replace(round, ">", ` _description="x">`, 1), "start:b", ""},
		"a later step":                 {round, steps("a b d e"), "start:b", ""},
		"the running step":             {round, steps("a d c"), "start:d", ""},
		"a step before the running":    {round, steps("a d b c"), "start:d", ""},
		"a finished step":              {round, steps("d b c"), "start:d", edited},
		"a step before the finished":   {round, steps("d a b c"), "start:d", edited},
		"all after the finished":       {round, steps("a"), "", ""},
		"a new guard":                  {guarded(round), guarded(`<Danger name="h"/>` + round), "check:g check:h start:b", ""},
		"a new guard, and a new step":  {guarded(round), guarded(`<Sequence><Danger name="h"/><Act/></Sequence>` + steps("a b d")), "check:g check:h start:b", ""},
		"a new guard above the root":   {round, guarded(round), "check:g start:b", ""},
		"no more guard":                {guarded(round), round, "start:b", ""},
		"a new decorator":              {guarded(round), guarded(`<ForceSuccess>` + round + `</ForceSuccess>`), "check:g start:b", ""},
		"a time limit above":           {`<Timeout msec="1000">` + round + `</Timeout>`, `<Timeout msec="2000">` + round + `</Timeout>`, "start:b", "Timeout (tree.xml:1), which has been edited"},
		"a loop above":                 {`<LoopInt queue="1;2">` + round + `</LoopInt>`, `<LoopInt queue="3;2">` + round + `</LoopInt>`, "start:a start:b", "LoopInt (tree.xml:1), which has been edited"},
		"it is put after another step": {round, `<Fallback>` + acts("f") + round + `</Fallback>`, "start:f start:a start:b", "Round (tree.xml:1), which has been moved"},
		"it is gone":                   {guarded(round), guarded(acts("d")), "check:g start:d", "Round, which is no longer there"},
		"a subtree's caller":           {`<SubTree ID="Sub1" to="1"/>|` + round, `<SubTree ID="Sub1" to="2"/>|` + round, "start:a start:b", "Sub1 (tree.xml:1), which has been edited"},
		"another call, with memory":    {`<SubTree ID="Sub1" to="1"/>|` + memory, `<SubTree ID="Sub1" to="2"/>|` + memory, "start:a", "Sub1 (tree.xml:1), which has been edited"},
		"a step before a sequence":     {`<Sequence>` + round + `</Sequence>`, `<Sequence>` + acts("d") + round + `</Sequence>`, "start:d", "Round (tree.xml:1), which has been moved"},
		"a subtree's later step":       {`<SubTree ID="Sub1"/>|` + round, `<SubTree ID="Sub1"/>|` + steps("a b"), "start:b", ""},
		"a step that runs once":        {`<Sequence><RunOnce>` + acts("a") + `</RunOnce>` + acts("b") + `</Sequence>`, `<Sequence>` + acts("f") + `</Sequence>`, "start:f", "Sequence (tree.xml:1), since a step that it had finished has been edited"},
	} {
		t.Run(name, func(t *testing.T) {
			r := load4(t, c.before, map[string]string{"a": "S", "f": "F"})
			for range 2 {
				_, err := r.tree.Tick()
				require.NoError(t, err)
			}
			assert.Equal(t, c.afresh, r.reload(c.after))
			_, err := r.tree.Tick()
			require.NoError(t, err)
			assert.Equal(t, c.events, strings.Join(r.takeEvents(), " "))
		})
	}
}

func TestAGuardThatHoldsOnResumingHaltsAsItWouldHave(t *testing.T) {
	for kind, events := range map[string]string{"Sequence": "check:g start:a start:b", "SequenceWithMemory": "check:g start:b"} {
		r := load4(t, `<ReactiveFallback><Danger name="g"/><`+kind+` _onHalted="halts += 1">`+acts("a b")+`</`+kind+`></ReactiveFallback>`, map[string]string{"a": "S", "g": "FFSF"})
		require.NoError(t, r.board.Set("halts", 0))
		for range 2 {
			_, _ = r.tree.Tick()
		}
		require.NoError(t, r.tree.Suspend("paused"))
		r.takeEvents()
		r.tick(bt.Success, "check:g")
		r.tick(bt.Running, events)
		assert.Equal(t, "1", r.board.Get("halts").String())
	}
}

func TestAGuardThatLedToAStepIsAskedAgain(t *testing.T) {
	r := load4(t, `<Sequence><Danger name="low"/>`+acts("dock charge")+`</Sequence>`, map[string]string{"low": "SS", "dock": "RS"})
	r.tick(bt.Running, "check:low start:dock")
	require.NoError(t, r.tree.Suspend("paused"))
	r.tick(bt.Running, "halt:dock check:low start:dock start:charge")
	require.NoError(t, r.tree.Suspend("paused"))
	r.tick(bt.Running, "halt:charge start:charge")
}

func TestWorkThatHasBeenSwitchedOffStartsOver(t *testing.T) {
	r := load4(t, `<Sequence>`+acts("a")+`<TryCatch catch_on_halt="true"><Sequence>`+acts("on drive")+`</Sequence>`+acts("off")+`</TryCatch></Sequence>`,
		map[string]string{"a": "S", "on": "S", "off": "S"})
	r.tick(bt.Running, "start:a start:on start:drive")
	require.NoError(t, r.tree.Suspend("paused"))
	r.tick(bt.Running, "halt:drive start:off start:on start:drive")
}

func TestKeysAreKeptWhileWhatWroteThemIs(t *testing.T) {
	tree := func(code string) string {
		return `<Sequence><Script code="kept := 1; given := 2"/><Script code="` + code + `"/>` + acts("b") + `</Sequence>`
	}
	r := newRig(t, nil)
	require.NoError(t, r.board.Set("given", 0))
	require.NoError(t, r.board.Set("untouched", 0))
	r.load(document(`BTCPP_format="4"`, tree("speed := 0.5")))
	r.tick(bt.Running, "start:b")
	assert.Contains(t, r.reload(tree("speed := 'slow'")), "{speed}, since what wrote it has been edited")
	assert.Equal(t, "1", r.board.Get("kept").String())
	for _, key := range []string{"speed", "untouched", "given"} { // the last has been given anew, as nothing
		assert.True(t, r.board.Get(key).IsNone(), key)
	}
}

func TestABranchThatASwitchHasLeftDoesNotGoOnLater(t *testing.T) {
	r := newRig(t, map[string]string{"a": "S"})
	require.NoError(t, r.board.Set("mode", "2"))
	const xml = `<Switch2 variable="{mode}" case_1="1" case_2="2"><Act name="x"/><Sequence><Act name="a"/><Act name="b"/></Sequence><Act/></Switch2>`
	r.load(document(`BTCPP_format="4"`, xml))
	r.tick(bt.Running, "start:a start:b")
	r.reload(xml)
	require.NoError(t, r.board.Set("mode", "1"))
	r.tick(bt.Running, "start:x")
	require.NoError(t, r.board.Set("mode", "2"))
	r.tick(bt.Running, "halt:x start:a start:b")
}

func TestAHaltOnResumingLeavesAFinishedChildItsMemory(t *testing.T) {
	r := load4(t, `<ReactiveFallback><Danger name="g"/><Parallel><RoundRobin>`+acts("a b")+`</RoundRobin>`+acts("c")+`</Parallel></ReactiveFallback>`,
		map[string]string{"a": "S", "g": "FSF"})
	r.tick(bt.Running, "check:g start:a start:c")
	require.NoError(t, r.tree.Suspend("paused"))
	r.tick(bt.Success, "halt:c check:g")
	r.tick(bt.Running, "check:g start:b start:c")
}

func TestNothingSetsOffOnWhatAGuardSaidBeforeAPause(t *testing.T) {
	drive := `<Timeout msec="9000">` + acts("drive") + `</Timeout>`
	for xml, result := range map[string]bt.Status{
		`<Sequence><Inverter><Danger name="stop"/></Inverter>` + drive + `</Sequence>`: bt.Failure,
		`<Fallback><Danger name="stop"/>` + drive + `</Fallback>`:                      bt.Success,
	} {
		r := load4(t, xml, map[string]string{"stop": "FS"})
		r.tick(bt.Running, "check:stop start:drive")
		require.NoError(t, r.tree.Suspend("paused"))
		r.tick(result, "halt:drive check:stop")
	}
}
