package rosactions_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

func TestAGoalThatSucceedsAtOnceIsNeverHammered(t *testing.T) {
	const (
		other = `<NavigateToGoal goal="2;0;0"/>`
		once  = 1
		paced = 12 // each second up to 5 s, and then every 8
		each  = 60 // the robot has been moved, or the goal given anew
	)
	for around, want := range map[string]int{
		`%s`:                                once,
		`<Timeout msec="5000">%s</Timeout>`: once,
		`<RetryUntilSuccessful num_attempts="3">%s</RetryUntilSuccessful>`: once,
		`<ForceSuccess>%s</ForceSuccess>`:                                  once,
		`<ForceFailure>%s</ForceFailure>`:                                  once,
		`<Inverter>%s</Inverter>`:                                          once,
		`<Fallback _onSuccess="n := 1"><CheckBattery/>%s</Fallback>`:       once,
		`<Sequence><Inverter><CheckBattery/></Inverter>%s</Sequence>`:      once,

		`<Delay delay_msec="10">%s</Delay>`:                                                    paced,
		`<Precondition if="true" else="FAILURE">%s</Precondition>`:                             paced,
		`<IfThenElse><AlwaysSuccess/>%s</IfThenElse>`:                                          paced,
		`<Parallel>%s<Sleep msec="100"/></Parallel>`:                                           paced,
		`<TryCatch>%s<AlwaysSuccess/></TryCatch>`:                                              paced,
		`<RoundRobin>%s</RoundRobin>`:                                                          paced,
		`<Repeat num_cycles="-1">%s</Repeat>`:                                                  paced,
		`<Repeat num_cycles="2">%s</Repeat>`:                                                   paced,
		`<KeepRunningUntilFailure>%s</KeepRunningUntilFailure>`:                                paced,
		`<RateController hz="100">%s</RateController>`:                                         paced,
		`<RecoveryNode>%s<AlwaysSuccess/></RecoveryNode>`:                                      paced,
		`<Sequence>%s<Sleep msec="100"/></Sequence>`:                                           paced,
		`<Sequence>%s` + other + `</Sequence>`:                                                 each,
		`<Sequence>` + other + `%s</Sequence>`:                                                 each,
		`<ReactiveSequence>%s<Sleep msec="5000"/></ReactiveSequence>`:                          paced,
		`<Parallel>%s` + other + `</Parallel>`:                                                 each,
		`<Fallback><ForceFailure>%s</ForceFailure>` + other + `</Fallback>`:                    each,
		`<Repeat num_cycles="-1"><Timeout msec="300">%s</Timeout></Repeat>`:                    paced,
		`<Parallel>%s<SetBlackboard output_key="goal" value="1;0;0"/></Parallel>`:              each,
		`<Sequence><Script code="goal := '1;0;0'"/>%s</Sequence>`:                              each,
		`<Fallback><Sequence><Script code="n := 1"/>%s</Sequence><Sleep msec="1"/></Fallback>`: paced,
	} {
		t.Run(around, func(t *testing.T) {
			r := leaftest.New(t)
			nav := r.Navigator().Ending(ros.GoalSucceeded, leaftest.Moment, nil)
			r.Set("goal", "1;0;0")
			r.KeepRunning(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + fmt.Sprintf(around, `<NavigateToGoal/>`) + `</BehaviorTree></root>`)
			r.Run(time.Minute)
			assert.InDelta(t, want, len(slices.DeleteFunc(nav.Xs(), func(x float64) bool { return x != 1 })), float64(want/each))
		})
	}
}

func TestABranchThatIsChosenAgainSendsItsGoalAgain(t *testing.T) {
	const (
		home, work = `<ReturnToBase base="1;0;0"/>`, `<Sleep msec="2000"/>`
		isLow      = `<ScriptCondition code="low == 1"/>`
	)
	for _, xml := range []string{
		`<ReactiveFallback><Sequence>` + isLow + home + `</Sequence>` + work + `</ReactiveFallback>`,
		`<WhileDoElse>` + isLow + home + work + `</WhileDoElse>`,
		`<IfThenElse>` + isLow + home + work + `</IfThenElse>`,
		`<Fallback><IfThenElse>` + isLow + home + `</IfThenElse>` + work + `</Fallback>`,
		`<ReactiveFallback><Precondition if="low == 1">` + home + `</Precondition>` + work + `</ReactiveFallback>`,
		`<Switch2 variable="{low}" case_1="1" case_2="0">` + home + work + work + `</Switch2>`,
		`<ReactiveFallback><ReturnToBase base="1;0;0" _skipIf="low == 0"/>` + work + `</ReactiveFallback>`,
		`<ReactiveFallback><Sequence _failureIf="low == 0">` + home + `</Sequence>` + work + `</ReactiveFallback>`,
		`<Sequence _while="low == 1">` + home + `</Sequence>`,
	} {
		r := leaftest.New(t)
		nav := r.Navigator().Ending(ros.GoalSucceeded, leaftest.Moment, nil)
		r.Set("low", 1)
		r.KeepRunning(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`)
		r.Run(8500 * time.Millisecond)
		r.Set("low", 0)
		r.Run(20 * time.Second)
		nav.Goals = nil
		r.Set("low", 1)
		r.Run(2500 * time.Millisecond)
		assert.NotEmpty(t, nav.Goals, xml)
	}
}

func TestALoopSendsTheSameGoalEachTime(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator().Ending(ros.GoalSucceeded, leaftest.Moment, nil)
	r.Start(`<Repeat num_cycles="3">` + drive + `</Repeat>`)
	r.Run(500 * time.Millisecond)
	r.Expect(bt.Running, "waiting to send again a goal that succeeded at once")
	r.Run(3 * time.Second)
	r.Expect(bt.Success, "")
	assert.Equal(t, []float64{1, 1, 1}, nav.Xs())
}

func TestOnlyARoundThatTakesNoTimeIsSlowed(t *testing.T) {
	for name, c := range map[string]struct {
		xml   string
		takes time.Duration
		want  int
	}{
		"a patrol of short hops":    {`<Sequence>` + drive + `<NavigateToGoal goal="2;0;0"/></Sequence>`, 900 * time.Millisecond, 20},
		"work on the spot":          {`<Sequence>` + drive + `<Sleep msec="1900"/></Sequence>`, leaftest.Moment, 10},
		"a new goal each round":     {`<LoopString queue="1;2;3;4;5;6;7;8;9" value="{x}"><Sequence><Script code="to := x .. ';0;0'"/><NavigateToGoal goal="{to}"/></Sequence></LoopString>`, leaftest.Moment, 200},
		"retry_delay is turned off": {`<Repeat num_cycles="-1"><NavigateToGoal goal="1;0;0" retry_delay="0"/></Repeat>`, leaftest.Moment, 200},
		"resend is always":          {`<NavigateToGoal goal="1;0;0" resend="always"/>`, leaftest.Moment, 100},
	} {
		r := leaftest.New(t)
		nav := r.Navigator().Ending(ros.GoalSucceeded, c.takes, nil)
		r.KeepRunning(c.xml)
		r.Run(20 * time.Second)
		assert.GreaterOrEqual(t, len(nav.Goals), c.want, name)
	}
}

func TestThePaceDoesNotTripATimeout(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator().Ending(ros.GoalSucceeded, 300*time.Millisecond, nil)
	r.KeepRunning(`<KeepRunningUntilFailure><Fallback><Timeout msec="1400">` + drive + `</Timeout><ReturnToBase base="0;0;0"/></Fallback></KeepRunningUntilFailure>`)
	r.Run(time.Minute)
	assert.Equal(t, slices.Repeat([]float64{1}, 12), nav.Xs())
}

func TestThePauseEndsWithTheHammering(t *testing.T) {
	r := leaftest.New(t)
	nav := r.Navigator().Ending(ros.GoalSucceeded, leaftest.Moment, nil)
	r.Set("goal", "1;0;0")
	r.KeepRunning(`<Repeat num_cycles="-1"><NavigateToGoal/></Repeat>`)
	r.Run(16 * time.Second)
	nav.Ending(ros.GoalSucceeded, 2*time.Second, nil).Goals = nil
	r.Run(12 * time.Second)
	assert.Len(t, nav.Goals, 4, "at 21 s, and then as each ends")

	nav.Ending(ros.GoalSucceeded, leaftest.Moment, nil)
	r.Run(20 * time.Second)
	r.Set("goal", "2;0;0")
	assert.Equal(t, 2.0, nav.Last().Goal.Float("pose.pose.position.x"), "a new goal does not wait")
}
