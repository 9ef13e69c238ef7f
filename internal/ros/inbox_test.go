package ros

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/loop"
)

func TestAnInboxKeepsTheNewestThatFitItsBytes(t *testing.T) {
	v := loop.NewVirtual()
	var got []int
	in := newInbox(v, 100, func(n int) { got = append(got, n) })
	for n := range 10 {
		in.put(n, inboxBytes/3)
	}
	v.RunFor(0)
	in.put(10, 1)
	in.put(11, 2*inboxBytes)
	v.RunFor(0)
	assert.Equal(t, []int{7, 8, 9, 11}, got)
	assert.EqualValues(t, 8, in.lost())
	assert.Zero(t, in.bytes)
}

// slowLoop is one on which callbacks take time.
type slowLoop struct {
	*loop.Virtual
	spent time.Duration
}

func (l *slowLoop) Now() time.Time { return l.Virtual.Now().Add(l.spent) }

func TestABacklogLetsAnotherInboxIn(t *testing.T) {
	l := &slowLoop{Virtual: loop.NewVirtual()}
	var got []string
	deliver := func(s string) { got, l.spent = append(got, s), l.spent+inboxTurn }
	flood, stop := newInbox(l, 100, deliver), newInbox(l, 100, deliver)
	for range 4 {
		flood.put("scan", 0)
	}
	stop.put("stop", 0)
	l.RunFor(0)
	assert.Equal(t, []string{"scan", "stop", "scan", "scan", "scan"}, got)
}

// lateLoop finishes work aside only when it is told to.
type lateLoop struct {
	*loop.Virtual
	finish func()
}

func (l *lateLoop) Aside(work, done func()) { l.finish = func() { l.Virtual.Aside(work, done) } }

func TestLaterValuesWaitForWorkAside(t *testing.T) {
	for _, closed := range []bool{false, true} {
		l := &lateLoop{Virtual: loop.NewVirtual()}
		var got []string
		var in *inbox[string]
		in = newInbox(l, 100, func(s string) {
			if s == "big" {
				in.aside(func() {}, func() { got = append(got, s) })
			} else {
				got = append(got, s)
			}
		})
		in.put("big", 0)
		l.RunFor(0)
		in.put("small", 0)
		l.RunFor(time.Second)
		assert.Empty(t, got)
		in.closed = closed
		l.finish()
		l.RunFor(0)
		in.put("next", 0)
		l.RunFor(0)
		assert.Equal(t, map[bool][]string{false: {"big", "small", "next"}}[closed], got)
	}
}

// A transport hands on a whole backlog from one goroutine, and finds the loop idle after each message.
func TestABacklogInTheTransportLetsAnotherInboxIn(t *testing.T) {
	const backlog = 100
	l := loop.NewReal()
	go l.Run()
	defer l.Stop()
	l.Do(func() {})
	time.Sleep(10 * time.Millisecond) // for it to fall idle
	scans, before := 0, make(chan int, 1)
	flood := newInbox(l, backlog, func(int) {
		scans++
		time.Sleep(2 * time.Millisecond)
	})
	stop := newInbox(l, 1, func(int) { before <- scans })
	for n := range backlog {
		flood.put(n, 0)
	}
	stop.put(0, 0)
	assert.Less(t, <-before, backlog, "scans that the stop waited for")
}
