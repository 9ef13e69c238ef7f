package leaf_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/inputs"
	"bt_executor/leaf"
)

type limit struct {
	Value float64 `in:"value"`
	Limit float64 `in:"limit" default:"80"`
}

var tooHot = leaf.Condition("TooHot", func(_ context.Context, p *limit) (bool, error) { return p.Value > p.Limit, nil })

func TestAConditionGuardsAGoalWithoutRestartingIt(t *testing.T) {
	r := leaftest.With(t, tooHot)
	nav := r.Navigator()
	r.Set("heat", 20)
	r.KeepRunning(`<ReactiveFallback><TooHot value="{heat}"/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	r.Run(3050 * time.Millisecond)
	require.Len(t, nav.Goals, 1)
	assert.Equal(t, ros.GoalExecuting, nav.Last().State())

	r.Set("heat", 81) // which takes a tenth of the time between two questions
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	r.Expect(bt.Success, "TooHot succeeded (value=81, limit=80)")
	r.Run(5 * time.Second)
	assert.Equal(t, 1, strings.Count(r.Logged.String(), "succeeded: TooHot"), "a tree that is held does not flicker: %s", r.Logged.String())

	r.Set("heat", 20)
	r.Run(leaftest.Nav2Gap)
	assert.Len(t, nav.Goals, 2)
}

func TestAConditionWithNoAnswerStopsTheRobot(t *testing.T) {
	for name, trouble := range map[string]func(context.Context) error{
		"error":   func(context.Context) error { return errors.New("the sensor is gone") },
		"panic":   func(context.Context) error { panic("oh") },
		"silence": func(ctx context.Context) error { return leaf.Sleep(ctx, time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			broken := false
			r := leaftest.With(t, leaf.Condition("IsDoorOpen", func(ctx context.Context, _ *none) (bool, error) {
				if broken {
					return false, trouble(ctx)
				}
				return false, nil
			}))
			nav := r.Navigator()
			r.KeepRunning(`<ReactiveFallback><IsDoorOpen/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
			r.Run(time.Second)
			broken = true
			r.Run(10 * time.Second)
			require.Len(t, nav.Goals, 1)
			assert.Equal(t, ros.GoalCanceled, nav.Last().State())
		})
	}
}

func TestAnAnswerIsNotGivenForAnotherQuestion(t *testing.T) {
	t.Run("other inputs", func(t *testing.T) {
		r := leaftest.With(t, tooHot)
		r.Set("n", 0)
		r.Set("hot", "")
		r.KeepRunning(`<Sequence><Script code="n+=1"/><TooHot value="{n}" limit="2"/><Script code="hot+=n..' '"/></Sequence>`)
		r.Run(time.Second)
		assert.True(t, strings.HasPrefix(r.Get("hot").(string), "3 4 5"), r.Get("hot"))
	})
	t.Run("after an action", func(t *testing.T) {
		opened := 0
		r := leaftest.With(t,
			leaf.Condition("IsOpen", func(context.Context, *none) (bool, error) { return opened > 0, nil }),
			leaf.Async("Open", func(context.Context, *none) error {
				opened++
				return nil
			}))
		r.KeepRunning(`<ReactiveFallback><IsOpen/><Open/></ReactiveFallback>`)
		r.Run(time.Second)
		assert.Equal(t, 1, opened)
	})
}

func TestAQuestionEndsWhenItsAnswerIsNoLongerWanted(t *testing.T) {
	asked, halted := 0, false
	r := leaftest.With(t, leaf.Condition("Slow", func(ctx context.Context, _ *none) (bool, error) {
		if asked++; asked > 1 {
			halted = leaf.Sleep(ctx, time.Hour) != nil
		}
		return false, nil
	}))
	r.KeepRunning(`<ReactiveFallback><CheckEmergency/><Slow/><Sleep msec="9000"/></ReactiveFallback>`)
	r.Run(500 * time.Millisecond)
	r.Emergency(true)
	r.Run(bt.AskGap)
	assert.True(t, halted)
}

func TestAGuardKeepsWorkFromCountingAsDone(t *testing.T) {
	r := leaftest.With(t, tooHot.Guard())
	nav := r.Navigator().Ending(ros.GoalSucceeded, time.Second, nil)
	r.Set("heat", 90)
	r.Start(`<ReactiveFallback><TooHot value="{heat}"/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	r.Run(5 * time.Second)
	assert.Empty(t, nav.Goals)
	r.Set("heat", 20)
	r.Run(time.Second)
	assert.Len(t, nav.Goals, 1)
}

func TestNoAnswerHoldsWhateverAFailureWouldLetRun(t *testing.T) {
	const work = `<Sequence><Step/><NavigateToGoal goal="1;0;0"/></Sequence>`
	for xml, holds := range map[string]bool{
		`<ReactiveFallback><Broken/>` + work + `</ReactiveFallback>`:                                                                      true,
		`<ReactiveFallback><Sequence><Broken/><AlwaysSuccess/></Sequence>` + work + `</ReactiveFallback>`:                                 true,
		`<ReactiveSequence><Inverter><Broken/></Inverter>` + work + `</ReactiveSequence>`:                                                 true,
		`<WhileDoElse><Broken/><AlwaysSuccess/>` + work + `</WhileDoElse>`:                                                                true,
		`<Fallback><BrokenGuard/>` + work + `</Fallback>`:                                                                                 true,
		`<ReactiveFallback><Timeout msec="500"><Broken/></Timeout>` + work + `</ReactiveFallback>`:                                        true,
		`<Fallback><Timeout msec="500"><BrokenGuard/></Timeout>` + work + `</Fallback>`:                                                   true,
		`<ReactiveFallback><BrokenRead v="{v}"/>` + work + `</ReactiveFallback>`:                                                          true,
		`<ReactiveFallback><Sequence><BrokenRead v="{v}"/><ScriptCondition code="v>1"/><Step/></Sequence>` + work + `</ReactiveFallback>`: true,
		`<ReactiveSequence><Broken/>` + work + `</ReactiveSequence>`:                                                                      false,
		`<ReactiveFallback><AlwaysFailure/><Sequence><Broken/>` + work + `</Sequence></ReactiveFallback>`:                                 false,
	} {
		steps, asked := 0, 0
		broken := func(context.Context, *none) (bool, error) {
			asked++
			panic(fmt.Sprint("reading ", asked, " is bad"))
		}
		r := leaftest.With(t, leaf.Condition("Broken", broken), leaf.Condition("BrokenGuard", broken).Guard(), counter("Step", &steps), brokenRead)
		r.Start(xml)
		r.Run(5 * time.Second)
		assert.Zero(t, steps, xml)
		assert.Less(t, asked, 60, xml)
		assert.Equal(t, 1, strings.Count(r.Logged.String(), `level=ERROR msg="Broken`), xml)
		if holds {
			r.Expect(bt.Running, "is bad")
			assert.Contains(t, r.Finding("leaves").Message, "holds the tree, since it has no answer")
		} else {
			r.Expect(bt.Failure, "is bad")
		}
	}
}

type reading struct {
	V float64 `out:"v"`
}

var brokenRead = leaf.Async("BrokenRead", func(context.Context, *reading) error { panic("the reading is bad") })

func TestAStepOfWorkThatPanicsOnlyFails(t *testing.T) {
	for _, xml := range []string{
		`<ReactiveFallback><Sequence><BrokenRead v="{v}"/><Step/></Sequence><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`,
		`<ReactiveFallback><Fallback><BrokenRead v="{v}"/><NavigateToGoal goal="1;0;0"/></Fallback><Step/></ReactiveFallback>`,
	} {
		r := leaftest.With(t, brokenRead, counter("Step", new(0)))
		nav := r.Navigator()
		r.Start(xml)
		r.Run(5 * time.Second)
		require.Len(t, nav.Goals, 1, xml)
		assert.Equal(t, ros.GoalExecuting, nav.Last().State(), xml)
	}
}

func TestATimeoutTellsSilenceFromANo(t *testing.T) {
	for check, goals := range map[string]int{
		`<RosService service="silent" type="std_srvs/Trigger"/>`:                             0,
		`<RetryUntilSuccessful num_attempts="-1"><TooHot value="1"/></RetryUntilSuccessful>`: 1,
	} {
		r := leaftest.With(t, tooHot)
		nav := r.Navigator()
		r.Answering("silent", "std_srvs/Trigger", nil)
		r.Start(`<ReactiveFallback><Timeout msec="500">` + check + `</Timeout><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
		r.Tree().Observe(bt.Everything, func(bt.Transition) {}) // as a scenario does, which makes the engine settle every tick
		r.Run(100 * time.Millisecond)
		r.Tick()
		r.Run(800 * time.Millisecond)
		assert.Len(t, nav.Goals, goals, check)
	}
}

func counter(name string, count *int) leaf.Leaf {
	return leaf.Async(name, func(context.Context, *none) error {
		*count++
		return nil
	})
}

func TestAConditionWhoseInputHasGoneStopsTheRobotUntilItIsBack(t *testing.T) {
	r := leaftest.With(t, tooHot)
	nav := r.Navigator()
	r.Set("heat", 20)
	r.KeepRunning(`<ReactiveFallback><TooHot value="{heat}"/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	r.Run(time.Second)
	r.Set("heat", nil)
	r.Run(time.Second)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
	assert.Contains(t, r.Logged.String(), "TooHot has no answer: {heat}")
	r.Set("heat", 20)
	r.Run(time.Second)
	assert.Len(t, nav.Goals, 2)
	assert.Equal(t, inputs.OK, r.Finding("leaves").Level)
}

func TestAPipelineAsksAConditionAgain(t *testing.T) {
	r := leaftest.With(t, tooHot)
	nav := r.Navigator()
	r.Set("heat", 90)
	r.KeepRunning(`<PipelineSequence><TooHot value="{heat}"/><NavigateToGoal goal="1;0;0"/></PipelineSequence>`)
	r.Run(time.Second)
	r.Set("heat", 20)
	r.Run(time.Second)
	require.Len(t, nav.Goals, 1)
	assert.Equal(t, ros.GoalCanceled, nav.Last().State())
}

func TestARoundWaitsForAGuardWithoutRepeatingItsSteps(t *testing.T) {
	steps := 0
	r := leaftest.With(t, tooHot.Guard(), leaf.Async("Step", func(context.Context, *reading) error {
		steps++
		return nil
	}))
	nav := r.Navigator()
	heat := func(celsius float64) { r.Publish("heat", "std_msgs/Float64", rosmsg.Message{"data": celsius}) }
	heat(90)
	r.KeepRunning(`<ForEach items="1;2" item="{i}"><Sequence><Step v="{v}"/><ReactiveSequence>
		<RosSubscribe topic="heat" type="std_msgs/Float64" message.data="{heat}"/><Script code="over := heat - 80"/>
		<Inverter><TooHot value="{over}" limit="{v}"/></Inverter><NavigateToGoal goal="1;0;0"/></ReactiveSequence></Sequence></ForEach>`)
	r.Run(5 * time.Second)
	r.Call("pause")
	r.Call("resume")
	r.Run(5 * time.Second)
	assert.LessOrEqual(t, steps, 2)
	assert.Empty(t, nav.Goals)
	heat(20)
	r.Run(time.Second)
	assert.Len(t, nav.Goals, 1)
}

func TestAChangingInputDoesNotFillTheLog(t *testing.T) {
	r := leaftest.With(t, tooHot)
	r.Set("heat", 0)
	r.Emergency(true)
	r.KeepRunning(`<ReactiveFallback><TooHot value="{heat}"/><CheckEmergency/><NavigateToGoal goal="1;0;0"/></ReactiveFallback>`)
	for heat := range 20 {
		r.Set("heat", heat)
	}
	assert.Equal(t, 1, strings.Count(r.Logged.String(), "the tree Main succeeded"))
}

func TestALoopThatWaitsOnAConditionIsPaced(t *testing.T) {
	asked := 0
	r := leaftest.With(t, leaf.Condition("IsReady", func(context.Context, *none) (bool, error) {
		asked++
		return false, nil
	}))
	r.Start(`<RetryUntilSuccessful num_attempts="-1"><IsReady/></RetryUntilSuccessful>`)
	r.Run(5 * time.Second)
	assert.InDelta(t, 60, asked, 5)
}

func TestAnAnswerThatStandsLeavesItsOwnInputToOthers(t *testing.T) {
	type ports struct {
		N int `in:"n" out:"n"`
	}
	r := leaftest.With(t, leaf.Async("Count", func(_ context.Context, p *ports) error {
		p.N++
		return nil
	}))
	r.Set("n", 0)
	r.KeepRunning(`<ReactiveSequence><Count n="{n}"/><Sleep msec="9000"/></ReactiveSequence>`)
	r.Run(550 * time.Millisecond)
	r.Set("n", 1000)
	r.Run(time.Second)
	assert.Greater(t, r.Get("n"), int64(1000))
}

func TestAnEmergencyHaltsWhatFeedsAGuardThatHolds(t *testing.T) {
	reads, halted := 0, false
	r := leaftest.With(t, tooHot.Guard(), leaf.Async("Scan", func(ctx context.Context, p *reading) error {
		if reads, p.V = reads+1, 90; reads > 3 {
			halted = leaf.Sleep(ctx, time.Hour) != nil
		}
		return nil
	}))
	r.KeepRunning(`<ReactiveFallback><CheckEmergency/><ForEach items="1;2" item="{i}"><ReactiveSequence>
		<Scan v="{heat}"/><Inverter><TooHot value="{heat}"/></Inverter><NavigateToGoal goal="1;0;0"/></ReactiveSequence></ForEach></ReactiveFallback>`)
	r.Run(2 * time.Second)
	require.Equal(t, []any{4, false}, []any{reads, halted})
	r.Emergency(true)
	r.Run(bt.AskGap)
	assert.True(t, halted)
}
