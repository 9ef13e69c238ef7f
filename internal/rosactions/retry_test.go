package rosactions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
)

func TestOnlyALimitedRecoveryRetriesAtOnce(t *testing.T) {
	recovery := func(retries, child string) string {
		return `<RecoveryNode number_of_retries="` + retries + `">` + child + `<AlwaysSuccess/></RecoveryNode>`
	}
	const spin = `<Spin/>`
	for xml, goals := range map[string]int{
		recovery("3", spin): 4, // and then the tree starts over, which waits
		recovery("2", `<Sequence>`+recovery("1", spin)+`</Sequence>`):                            6,
		recovery("3", `<Spin retry_delay="1"/>`):                                                 1,
		recovery("3", `<NavigateToPose goal="1;0;0"/>`):                                          1,
		recovery("3", `<NavigateToGoal goal="1;0;0"/>`):                                          1,
		recovery("-1", spin):                                                                     1,
		recovery("999999", spin):                                                                 1,
		recovery("-1", recovery("1", spin)):                                                      2,
		recovery("3", `<RetryUntilSuccessful num_attempts="-1">`+spin+`</RetryUntilSuccessful>`): 1,
		// Each run of the tree reaches the leaf only in its retry.
		`<Sequence><Script code="n := 0"/>` + recovery("1", `<Sequence><Script code="n += 1"/><ScriptCondition code="n == 2"/>`+spin+`</Sequence>`) + `</Sequence>`: 1,
	} {
		t.Run(xml, func(t *testing.T) {
			r := leaftest.New(t)
			spins := r.Serve("spin", "nav2_msgs/Spin").Ending(ros.GoalAborted, 0, nil)
			nav := r.Navigator().Ending(ros.GoalAborted, 0, nil)
			r.KeepRunning(xml)
			r.Run(700 * time.Millisecond)
			assert.Equal(t, goals, len(spins.Goals)+len(nav.Goals))
		})
	}
}

func TestAnOutdatedLeafForgetsItsFailuresAndItsArrival(t *testing.T) {
	for _, end := range []ros.GoalState{ros.GoalAborted, ros.GoalSucceeded} {
		r := leaftest.New(t)
		spins := r.Serve("spin", "nav2_msgs/Spin").Ending(end, 0, nil)
		r.KeepRunning(`<Spin resend="if_new" retry_delay="10"/>`)
		r.Run(time.Second)
		assert.Len(t, spins.Goals, 1)
		r.Tree().Outdate()
		r.Tick()
		r.Run(time.Second)
		assert.Len(t, spins.Goals, 2)
	}
}
