package loop

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func running(t *testing.T) *Real {
	r := NewReal()
	var stopped sync.WaitGroup
	stopped.Go(r.Run)
	t.Cleanup(stopped.Wait)
	t.Cleanup(r.Stop)
	return r
}

func (r *Real) awaitIdle(t *testing.T) {
	require.Eventually(t, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.idle
	}, time.Minute, time.Millisecond)
}

func TestCallbacksNeverOverlapAndKeepEachCallersOrder(t *testing.T) {
	const each = 2000
	r := running(t)
	var last [4]int // the race detector watches it
	var callers, ran sync.WaitGroup
	ran.Add(2 * each * len(last))
	for caller := range last {
		callers.Go(func() {
			for i := 1; i <= each; i++ {
				[]func(func()){r.Post, r.Deliver, r.Deliver}[(i+caller)%3](func() {
					if last[caller]++; last[caller] != i {
						t.Errorf("callback %d came as number %d", i, last[caller])
					}
					r.After(0, ran.Done)
					r.Aside(func() {}, ran.Done)
				})
			}
		})
	}
	callers.Wait()
	ran.Wait()
}

func TestAnIdleLoopIsLentForOneCallbackOnly(t *testing.T) {
	r := running(t)
	r.awaitIdle(t)
	ran, release, rang := false, make(chan struct{}), make(chan struct{})
	r.Deliver(func() {
		ran = true
		r.Post(func() { <-release }) // which would hang the test if it ran here too
	})
	assert.True(t, ran)
	close(release)

	r.awaitIdle(t)
	r.Deliver(func() { r.After(time.Millisecond, func() { close(rang) }) })
	<-rang
}

func TestATimerWithSlackRunsWithAnEarlierOne(t *testing.T) {
	r := running(t)
	ran := make(chan string, 3)
	r.Do(func() {
		r.After(time.Hour, func() { ran <- "slack" }).Slack = time.Hour - time.Millisecond
		r.After(time.Hour, func() { ran <- "too little slack" }).Slack = time.Minute
		r.After(5*time.Millisecond, func() { ran <- "due" })
	})
	assert.Equal(t, []string{"due", "slack"}, []string{<-ran, <-ran})
	r.awaitIdle(t)
	assert.Empty(t, ran)
}

func TestRoughlyRunsOnceAPeriodHoweverEarly(t *testing.T) {
	v := NewVirtual()
	runs := 0
	Roughly(v, time.Second, func() { runs++ })
	for range 100 {
		v.RunFor(100 * time.Millisecond)
		if early := v.timers.takeEarly(v.Now()); early != nil {
			early.run()
		}
	}
	assert.Equal(t, 10, runs)
}
