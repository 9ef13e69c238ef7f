package leaf_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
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
