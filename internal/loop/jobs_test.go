package loop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/loop"
)

// working is a virtual loop on which work takes time.
type working struct {
	*loop.Virtual
	spent time.Duration
}

func (w *working) Now() time.Time { return w.Virtual.Now().Add(w.spent) }

func TestJobsTakeTurnsAndLetOthersIn(t *testing.T) {
	l := &working{Virtual: loop.NewVirtual()}
	jobs, done := loop.NewJobs(l), ""
	work := func(name string) { done, l.spent = done+name, l.spent+150*time.Microsecond }
	l.Post(func() { done += "!" })
	jobs.Add(loop.Each([]string{"a", "b", "c"}, func(name string) {
		if work(name); name == "c" {
			jobs.Add(loop.Each([]string{"e"}, work))
		}
	}))
	jobs.Add(loop.Each([]string{"d"}, work))
	assert.Equal(t, "ab", done)
	assert.False(t, jobs.Idle())
	l.RunFor(time.Millisecond)
	assert.Equal(t, "ab!cde", done)
	assert.True(t, jobs.Idle())
}
