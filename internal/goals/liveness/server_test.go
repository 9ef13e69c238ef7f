package liveness

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const ms = time.Millisecond

var start = time.Unix(1e9, 0)

func found() (*Clock, *Server) {
	c, s := &Clock{Now: start}, &Server{}
	s.Link(c, true, true)
	return c, s
}

func pass(c *Clock, d time.Duration) bool { return c.Advance(c.Now.Add(d)) }

func TestAServerFallsSilentAfterFourProbes(t *testing.T) {
	c, s := found()
	s.Heard(c.Now)
	var probes, doubted []time.Duration
	for silent := false; !silent; {
		next := c.Round(func() {
			if silent = s.FallsSilent(c); !silent && s.Probe(c, len(probes) == 0) {
				probes = append(probes, c.Now.Sub(start))
			}
		})
		if s.Doubted() {
			doubted = append(doubted, c.Now.Sub(start))
		}
		if !silent {
			require.True(t, next.After(c.Now) && len(probes) <= MaxProbes)
			c.Advance(next)
		}
	}
	assert.Equal(t, []time.Duration{400 * ms, 800 * ms, 1200 * ms, 1600 * ms}, probes)
	assert.Equal(t, 800*ms, doubted[0])
	assert.Equal(t, SilenceLimit, c.Now.Sub(start))
	assert.False(t, s.Answers() || s.FallsSilent(c), "it is told once")

	s.Heard(c.Now)
	assert.True(t, s.Answers())
	assert.Equal(t, c.Now, s.FoundAt)
}

func TestOnlyAServerThatMattersIsProbed(t *testing.T) {
	c, s := found()
	assert.False(t, s.Probe(c, false))
	s.Asked(c)
	assert.False(t, s.Probe(c, true), "the answer to a request will do")
	pass(c, probeGap)
	assert.True(t, s.Probe(c, true))
	pass(c, probeGap)
	s.Asked(c)
	assert.True(t, s.Probe(c, true), "requests do not put off the verdict")
	s.Link(c, false, false)
	pass(c, probeGap)
	assert.False(t, s.Probe(c, true))
}

func TestAGoodbyeIsToldFromALease(t *testing.T) {
	for _, c := range []struct {
		sinceStall, quiet time.Duration
		want              Loss
	}{{time.Hour, 999 * ms, Goodbye}, {time.Hour, time.Second, Lease}, {time.Second, 0, Goodbye}, {999 * ms, 0, Lease}} {
		clock, s := found()
		clock.Round(func() { clock.Due(start.Add(ms)) })
		require.True(t, pass(clock, time.Minute))
		pass(clock, c.sinceStall)
		s.Heard(clock.Now)
		pass(clock, c.quiet)
		assert.Equal(t, NotLost, s.Link(clock, true, false))
		assert.Equal(t, c.want, s.Link(clock, false, false), "%+v", c)
		assert.Equal(t, NotLost, s.Link(clock, false, false))
	}
}

func TestALostServerIsExpectedBackSoonAfterAnother(t *testing.T) {
	c, lost := found()
	lost.Link(c, false, false)
	pass(c, time.Minute)
	other := &Server{}
	other.Link(c, true, true)
	pass(c, 4*time.Second-1)
	assert.True(t, lost.ExpectedBack(c, other))
	assert.False(t, (&Server{}).ExpectedBack(c, other), "one that has never been there")
	pass(c, 1)
	assert.False(t, lost.ExpectedBack(c, other))
}

func TestAStallIsNotHeldAgainstAServer(t *testing.T) {
	for late, want := range map[time.Duration][2]bool{probeGap - 1: {}, probeGap: {true, false}, hang - 1: {true, false}, hang: {true, true}} {
		c, deadline := &Clock{Now: start}, start.Add(time.Second)
		assert.Equal(t, deadline, c.Round(func() {
			c.Due(deadline.Add(time.Hour))
			c.Expired(deadline)
			c.Due(deadline.Add(time.Minute))
		}))
		stalled := c.Advance(deadline.Add(late))
		assert.Equal(t, want, [2]bool{stalled, c.HungAt.Equal(c.Now)}, late)
		assert.True(t, c.Due(deadline))
		assert.Equal(t, !stalled, c.Expired(deadline), late)
		pass(c, probeGap)
		assert.True(t, c.Expired(deadline) || !stalled)
	}
}
