package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

func TestASuccessThatRestsOnAGuardIsHeld(t *testing.T) {
	const (
		danger, work, other = `<Danger/>`, `<Act name="work"/>`, `<Act name="other"/>`
		clear               = `<Inverter>` + danger + `</Inverter>`
	)
	for xml, held := range map[string]bool{
		`<ReactiveFallback>` + danger + work + `</ReactiveFallback>`:                                                                    true,
		`<Fallback>` + danger + work + `</Fallback>`:                                                                                    true,
		`<ReactiveFallback><Sequence>` + danger + other + `</Sequence>` + work + `</ReactiveFallback>`:                                  true,
		`<ReactiveFallback><SubTree ID="Sub1"/>` + work + `</ReactiveFallback>|` + danger:                                               true,
		`<ReactiveFallback>` + danger + `<Script code="a := 1"/></ReactiveFallback>`:                                                    true,
		`<Sequence><ReactiveFallback>` + danger + work + `</ReactiveFallback>` + other + `</Sequence>`:                                  true,
		`<IfThenElse>` + danger + other + work + `</IfThenElse>`:                                                                        true,
		`<WhileDoElse>` + clear + work + `<AlwaysSuccess/></WhileDoElse>`:                                                               true,
		`<ForceSuccess><ReactiveSequence>` + clear + work + `</ReactiveSequence></ForceSuccess>`:                                        true,
		`<Parallel success_count="1">` + work + danger + `</Parallel>`:                                                                  true,
		`<ReactiveFallback><Fallback><Sequence><Cond/>` + other + `</Sequence>` + danger + `</Fallback>` + work + `</ReactiveFallback>`: true,
		`<ReactiveFallback><Sequence>` + other + danger + `</Sequence>` + work + `</ReactiveFallback>`:                                  true,
		`<Parallel success_count="1">` + danger + work + `</Parallel>`:                                                                  true,

		`<ReactiveFallback><Cond name="AtGoal"/>` + work + `</ReactiveFallback>`: false,
		danger: false,
		`<Fallback>` + danger + `<Sequence>` + danger + work + `</Sequence></Fallback>`:        false,
		`<Sequence>` + danger + work + `</Sequence>`:                                           false,
		`<Fallback><Sequence>` + work + danger + `</Sequence>` + other + `</Fallback>`:         false,
		`<Fallback>` + clear + work + other + `</Fallback>`:                                    false,
		`<Fallback><Sequence>` + danger + work + `</Sequence><AlwaysSuccess/></Fallback>`:      false,
		`<Fallback><Sequence>` + danger + `<AlwaysFailure/></Sequence>` + work + `</Fallback>`: false,
	} {
		r := load4(t, xml, map[string]string{"Danger": "S", "AtGoal": "S", "work": "RRS", "other": "RS"})
		assert.Equal(t, held, r.succeed().Holder() != nil, xml)
	}
}

func TestAGuardOfAnEarlierRunHoldsNothing(t *testing.T) {
	r := load4(t, `<Switch2 variable="{v}" case_1="a" case_2="b"><Danger/><Act name="work"/><Act/></Switch2>`, map[string]string{"Danger": "S", "work": "RS"})
	require.NoError(t, r.board.Set("v", "a"))
	assert.Equal(t, "Danger", r.succeed().Holder().Name())
	require.NoError(t, r.board.Set("v", "b"))
	assert.Nil(t, r.succeed().Holder())
}

// succeed ticks until the root has succeeded, and returns it.
func (r *rig) succeed() *bt.Node {
	for {
		status, err := r.tree.Tick()
		require.NoError(r.t, err)
		if status != bt.Running {
			require.Equal(r.t, bt.Success, status)
			return r.tree.Root()
		}
	}
}

func TestAGraftStandsInAndTheRestRunsOn(t *testing.T) {
	r := load4(t, `<Parallel success_count="3"><Act name="a"/><Act name="b"/><Act name="c"/></Parallel>`, nil)
	r.tick(bt.Running, "start:a start:b start:c")
	b, c := r.tree.Nodes()[2], r.tree.Nodes()[3]
	branch := load4(t, `<Sequence><Cond name="x"/></Sequence>`, nil).tree.Root().Element()
	branch.Children[0].Spec, branch.Children[0].Name = r.registry.Lookup("Act"), "x"
	graft, err := b.NewGraft(branch)
	require.NoError(t, err)
	r.tick(bt.Running, "run:a run:b run:c")

	require.NoError(t, b.Interrupt("an order came"))
	r.tree.Attach(graft)
	r.tick(bt.Running, "halt:b run:a start:x run:c")
	assert.Equal(t, 5, c.UID())
	assert.False(t, b.Attached())

	require.NoError(t, graft.Root().Interrupt("it was cancelled"))
	r.tree.Attach(nil)
	r.tick(bt.Running, "halt:x run:a start:b run:c")
	assert.Equal(t, 4, c.UID())
}
