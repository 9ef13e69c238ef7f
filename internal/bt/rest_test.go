package bt_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const longSleep = `<Sleep msec="999999"/>`

func (r *rig) restsAfter(ticks int) (rests bool) {
	for range ticks {
		_, err := r.tree.Tick()
		require.NoError(r.t, err)
		next, asked := r.tree.NextWake()
		rests = r.tree.Rests() && (!asked || next.After(r.tree.Root().Now()))
	}
	return rests
}

func TestWhatRests(t *testing.T) {
	for body, want := range map[string]bool{
		`<ReactiveFallback><ScriptCondition code="false"/>` + longSleep + `</ReactiveFallback>`:                           true,
		`<RetryUntilSuccessful num_attempts="3"><Timeout msec="9999">` + longSleep + `</Timeout></RetryUntilSuccessful>`:  true,
		`<ReactiveSequence><Script code="n := 1"/>` + longSleep + `</ReactiveSequence>`:                                   false,
		`<ReactiveSequence><AlwaysSuccess _post="n := 1"/>` + longSleep + `</ReactiveSequence>`:                           false,
		`<ReactiveSequence><RoundRobin><AlwaysSuccess/><AlwaysSuccess/></RoundRobin>` + longSleep + `</ReactiveSequence>`: false,
		`<Act/>`: false, // nothing is known of it
	} {
		assert.Equal(t, want, load4(t, body, nil).restsAfter(5), body)
	}
}

func randomBuiltin(random *rand.Rand, depth int) string {
	leaves := []string{`<AlwaysSuccess/>`, `<AlwaysFailure/>`, longSleep, longSleep, `<Sleep msec="0"/>`, `<ScriptCondition code="@n > 4"/>`, `<AlwaysSuccess _post="@n += @n > 9 ? 0 : 1"/>`}
	parents := [][]string{
		1: {`Inverter`, `ForceSuccess`, `ForceFailure`, `KeepRunningUntilFailure`, `Repeat num_cycles="9"`, `RetryUntilSuccessful num_attempts="9"`, `RunOnce`,
			`Timeout msec="99"`, `Delay delay_msec="99"`, `RateController`, `Precondition if="@n > 2" else="RUNNING"`, `WaitValueUpdate entry="{@n}"`, `LoopInt queue="1;2;3;4;5;6"`},
		2: {`Sequence`, `Fallback`, `ReactiveSequence`, `ReactiveFallback`, `AsyncFallback`, `SequenceWithMemory`, `Parallel`, `ParallelAll`, `PipelineSequence`,
			`RoundRobin`, `RecoveryNode number_of_retries="5"`, `TryCatch`},
		3: {`IfThenElse`, `WhileDoElse`, `Switch2 variable="{@s}" case_1="1" case_2="5"`},
	}
	if depth == 0 || random.IntN(5) == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	children := []int{1, 1, 2, 2, 2, 3}[random.IntN(6)]
	tag := parents[children][random.IntN(len(parents[children]))]
	xml := "<" + tag + ">"
	for range children {
		xml += randomBuiltin(random, depth-1)
	}
	return xml + "</" + strings.Fields(tag)[0] + ">"
}

func TestNoTickChangesATreeThatRests(t *testing.T) {
	rested := 0
	for seed := range uint64(600) {
		body := randomBuiltin(rand.New(rand.NewPCG(seed, 0)), 4)
		r := load4(t, body, nil)
		require.NoError(t, errors.Join(r.tree.Blackboard().Set("n", 0), r.tree.Blackboard().Set("s", "5")))
		state := func() string {
			text := fmt.Sprint(r.tree.Blackboard().Cell("n").Version())
			for _, n := range r.tree.Nodes() {
				text += fmt.Sprint(n.Last())
			}
			return text
		}
		for range 10 {
			if !r.restsAfter(1) {
				continue
			}
			rested++
			at := state()
			for range 15 {
				r.restsAfter(1)
				require.Equal(t, at, state(), body)
			}
			break
		}
	}
	assert.Greater(t, rested, 200)
}
