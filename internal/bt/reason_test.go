package bt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

// loadTalking is load4 with two more leaves: <Near/> holds while {range} is under 0.5, and <Refuse/> fails with a reason.
func loadTalking(t *testing.T, body string, scripts map[string]string) (r *rig, explained *int) {
	r, explained = newRig(t, scripts), new(int)
	require.NoError(t, r.registry.Add(
		bt.Spec{
			Name: "Near", Kind: bt.KindCondition, Ports: []bt.Port{{Name: "range", Type: bt.Double, Default: "{range}"}},
			New: func(c *bt.Config) (bt.Behavior, error) {
				distance := bt.Input[float64](c, "range")
				return &bt.Condition{
					Holds: func(n *bt.Node) bool { return distance.Must(n) < 0.5 },
					Why: func(n *bt.Node) string {
						*explained++
						metres, _ := distance.Get()
						return fmt.Sprintf("%v m", metres)
					},
				}, nil
			},
		},
		bt.Spec{Name: "Refuse", New: func(*bt.Config) (bt.Behavior, error) {
			return &bt.Action{Start: func(n *bt.Node) bt.Status { return n.Fail("goal rejected") }}, nil
		}},
	))
	r.set("range", 2.0)
	r.load(document(`BTCPP_format="4"`, body))
	return r, explained
}

func TestAHaltNamesItsCause(t *testing.T) {
	const drive = `<Sequence><Act name="drive"/></Sequence>`
	for body, cause := range map[string]string{
		`<ReactiveFallback><Near/>` + drive + `</ReactiveFallback>`:                                                                "Near succeeded (0.32 m)",
		`<ReactiveSequence><Inverter><Near/></Inverter>` + drive + `</ReactiveSequence>`:                                           "Near succeeded (0.32 m)",
		`<ReactiveFallback><ReactiveSequence><Near/><Act name="back"/></ReactiveSequence>` + drive + `</ReactiveFallback>`:         "Near succeeded (0.32 m), so back takes over",
		`<ReactiveFallback><Act name="back" _skipIf="range > 1"/>` + drive + `</ReactiveFallback>`:                                 "back takes over",
		`<WhileDoElse><Near/><Act name="back"/>` + drive + `</WhileDoElse>`:                                                        "Near succeeded (0.32 m)",
		`<Parallel>` + drive + `<KeepRunningUntilFailure><ScriptCondition code="range > 1"/></KeepRunningUntilFailure></Parallel>`: "ScriptCondition failed (range > 1)",
		`<Inverter _while="range > 1">` + drive + `</Inverter>`:                                                                    `the _while condition of Inverter, "range > 1", no longer holds`,
		`<Switch2 variable="{range}" case_1="2" case_2="3">` + drive + `<Act/><Act name="back"/></Switch2>`:                        `Switch2 chose back, as its variable is now "0.32"`,
	} {
		r, _ := loadTalking(t, body, nil)
		r.do("tick")
		r.set("range", 0.32)
		r.do("tick")
		assert.Equal(t, cause, r.causes["drive"], body)
	}

	r, _ := loadTalking(t, drive, nil)
	r.do("tick")
	require.NoError(t, r.tree.Halt("the operator paused the mission"))
	assert.Equal(t, "the operator paused the mission", r.causes["drive"])
	assert.Equal(t, "drive was halted (the operator paused the mission)", r.tree.Nodes()[1].Account())
}

func TestAFailureTravelsToTheRoot(t *testing.T) {
	const refused = "Refuse failed (goal rejected)"
	for body, reason := range map[string]string{
		`<Sequence><AlwaysSuccess/><SubTree ID="Sub1" _autoremap="1"/></Sequence>|<Fallback><Near/><Refuse/></Fallback>`: refused,
		`<TryCatch><Refuse/><AlwaysSuccess/></TryCatch>`:                                                                 refused,
		`<ParallelAll><Refuse/><AlwaysSuccess/></ParallelAll>`:                                                           refused,
		`<RecoveryNode><Refuse/><AlwaysFailure/></RecoveryNode>`:                                                         refused,
		`<Precondition if="range > 5"><Refuse/></Precondition>`:                                                          `Precondition found that "range > 5" is false`,
		`<Sequence><Refuse _failureIf="true"/></Sequence>`:                                                               `Refuse failed (_failureIf "true" is true)`,
		`<Sequence name="dock" _failureIf="true"><Refuse/></Sequence>`:                                                   `dock failed (_failureIf "true" is true)`,
	} {
		r, _ := loadTalking(t, body, nil)
		r.tick(bt.Failure, "")
		assert.Equal(t, reason, r.tree.Root().Reason(), body)
	}
}

func TestObserversHearOnlyRealChanges(t *testing.T) {
	r, explained := loadTalking(t, `<ReactiveFallback name="top"><Near/><Sequence name="s"><Cond name="c"/></Sequence><Act name="a"/></ReactiveFallback>`, nil)
	var heard []string
	stop := r.tree.Observe(bt.Changes, func(c bt.Transition) {
		line := fmt.Sprint(c.Node.Name(), " ", c.From, ">", c.To)
		if c.Halted {
			line += ": " + c.Reason()
		}
		heard = append(heard, line)
	})
	r.do("tick")
	assert.Equal(t, []string{"Near IDLE>FAILURE", "c IDLE>FAILURE", "s IDLE>FAILURE", "a IDLE>RUNNING", "top IDLE>RUNNING"}, heard)

	heard = nil
	r.do("tick")
	r.do("tick")
	assert.Empty(t, heard)
	assert.Zero(t, *explained, "nobody asked for a reason")

	r.set("range", 0.1)
	r.do("tick")
	r.do("tick")
	assert.Equal(t, []string{"Near FAILURE>SUCCESS", "a RUNNING>IDLE: Near succeeded (0.1 m)", "top RUNNING>SUCCESS"}, heard)
	assert.Equal(t, "Near", r.tree.Root().Decider().Name())

	heard = nil
	stop()
	r.set("range", 2.0)
	r.do("tick")
	assert.Empty(t, heard)
}

func TestAnObserverCanHearEverything(t *testing.T) {
	r := load4(t, `<ReactiveFallback><Cond name="c"/><Act name="a"/></ReactiveFallback>`, nil)
	r.do("tick")
	var heard []string
	r.tree.Observe(bt.Everything, func(c bt.Transition) { heard = append(heard, c.Node.Name()+" "+c.To.String()) })
	r.do("tick")
	r.do("tick")
	assert.Equal(t, []string{"c FAILURE", "c IDLE", "c FAILURE", "c IDLE"}, heard)
}
