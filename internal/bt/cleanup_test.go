package bt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

const (
	tryDrive = `<TryCatch catch_on_halt="true"><Act name="drive"/><Sequence><Act name="pump"/><Act name="brush"/></Sequence></TryCatch>`
	tryBoth  = `<TryCatch catch_on_halt="true">` + tryDrive + `<Act name="lamp"/></TryCatch>`
)

func (r *rig) tickCleanUps(events string) {
	require.NoError(r.t, r.tree.TickCleanUps())
	require.Equal(r.t, events, strings.Join(r.takeEvents(), " "))
}

func TestCleanUpsEndFromTheInsideOut(t *testing.T) {
	r := load4(t, tryBoth, map[string]string{"pump": "RS", "brush": "RS", "lamp": "RS"})
	r.tick(bt.Running, "start:drive")
	r.halt("halt:drive start:pump")
	r.halt("")
	r.tickCleanUps("run:pump start:brush")
	r.tickCleanUps("run:brush start:lamp")
	assert.True(t, r.tree.CleansUp())
	r.tickCleanUps("run:lamp")
	assert.False(t, r.tree.CleansUp())
	assert.Empty(t, r.tree.Running())
}

func TestACleanUpAfterAFailureGoesOnFromWhereItIs(t *testing.T) {
	r := load4(t, tryDrive, map[string]string{"drive": "F", "pump": "S", "brush": "RRS"})
	r.tick(bt.Running, "start:drive start:pump start:brush")
	r.halt("run:brush")
	r.tickCleanUps("run:brush")
	assert.False(t, r.tree.CleansUp())
}

func TestAnOuterCleanUpAfterAFailureWaitsForAnInnerOne(t *testing.T) {
	r := load4(t, `<TryCatch><ReactiveSequence><Cond name="ok"/>`+tryDrive+`</ReactiveSequence><Cond name="outer"/></TryCatch>`,
		map[string]string{"ok": "SF", "pump": "RS", "brush": "S"})
	r.tick(bt.Running, "check:ok start:drive")
	r.tick(bt.Running, "check:ok halt:drive start:pump")
	r.tick(bt.Failure, "run:pump start:brush check:outer")
}

func TestOnlyHigherAndParallelBranchesActDuringACleanUp(t *testing.T) {
	r := load4(t, `<Parallel><Sequence><Act name="beside"/><Act name="next"/></Sequence>
		<ReactiveFallback><Sequence><Cond name="low"/><Act name="home"/><Act name="dock"/></Sequence><Sequence><Act name="on"/>`+tryDrive+`</Sequence></ReactiveFallback></Parallel>`,
		map[string]string{"low": "FSFFF", "on": "S", "beside": "RRS", "next": "S", "home": "RS", "dock": "F", "pump": "RRRS", "brush": "S"})
	r.tick(bt.Running, "start:beside check:low start:on start:drive")
	r.tick(bt.Running, "run:beside check:low start:home halt:drive start:pump")
	r.tick(bt.Running, "run:pump run:beside start:next run:home start:dock")
	assert.Contains(t, r.tree.Root().Reason(), "waiting for a clean-up to end")
	r.scripts["low"] = "F"
	r.tick(bt.Running, "run:pump check:low")
	r.tick(bt.Running, "run:pump start:brush check:low start:on start:drive")
}

func TestAnErrorInTheFirstTickIsCleanedUpAfter(t *testing.T) {
	r := load4(t, `<TryCatch catch_on_halt="true"><Parallel>`+tryDrive+`<Script code="x := missing"/></Parallel><Act name="lamp"/></TryCatch>`,
		map[string]string{"pump": "RS", "brush": "S", "lamp": "S"})
	step := r.do("tick")
	assert.Equal(t, recordedStep{"tick", "error", []string{"start:drive", "halt:drive", "start:pump"}}, step)
	r.tickCleanUps("run:pump start:brush start:lamp")
}

func TestAnErrorEndsOnlyItsOwnCleanUp(t *testing.T) {
	r := load4(t, strings.Replace(tryBoth, `<Act name="brush"/>`, `<Parallel><Act name="brush"/><Script code="x := missing"/></Parallel>`, 1), map[string]string{"pump": "RS"})
	r.tick(bt.Running, "start:drive")
	r.halt("halt:drive start:pump")
	assert.ErrorContains(t, r.tree.TickCleanUps(), "missing")
	assert.Equal(t, []string{"run:pump", "start:brush", "halt:brush", "start:lamp"}, r.takeEvents())
}

func TestACleanUpThatDoesNotEndIsCutShort(t *testing.T) {
	r := load4(t, tryBoth, nil)
	var results []bt.Status
	r.tree.OnCleanUp(func(c bt.CleanUp) { results = append(results, c.Result) })
	r.tick(bt.Running, "start:drive")
	r.halt("halt:drive start:pump")
	r.tickCleanUps("run:pump")
	due, _ := r.tree.NextWake()
	require.Equal(t, bt.MaxCleanUp, due.Sub(r.now))
	r.now = due
	r.tickCleanUps("halt:pump start:lamp")
	assert.Equal(t, "it had not ended after 1m0s", r.causes["pump"])
	require.NoError(t, r.tree.Close())
	assert.Equal(t, []string{"halt:lamp"}, r.takeEvents())
	assert.Equal(t, []bt.Status{bt.Running, bt.Running, bt.Idle, bt.Idle}, results)
}
