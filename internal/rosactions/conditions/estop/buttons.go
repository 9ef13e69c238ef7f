// Package estop decides, from everyone who publishes on an emergency stop's topic, whether the robot may move.
//
// Like buttons wired in series, any one of them stops it, and so does a broken wire.
// The package has no I/O and no clock, and may import ros.
package estop

import (
	"slices"
	"time"

	"bt_executor/internal/ros"
)

// State is why the robot must stop. Of several reasons, the greatest is told.
type State uint8

// The states.
const (
	Clear     State = iota
	Lost            // a publisher has fallen silent, or vanished without a goodbye
	Abandoned       // a publisher said true, and has gone
	Pressed
)

// Buttons is the publishers of one topic. The zero value is one that never had any.
type Buttons struct{ buttons []*button }

func (s *Buttons) button(now time.Time, id ros.GID) *button {
	if i := slices.IndexFunc(s.buttons, func(b *button) bool { return b.id == id }); i >= 0 {
		return s.buttons[i]
	}
	b := &button{id: id, cameAt: now, expectedBy: now.Add(discoveryTime)}
	s.buttons = append(s.buttons, b)
	return b
}

// Heard takes a message.
func (s *Buttons) Heard(now time.Time, m ros.Received, pressed bool) {
	b, at := s.button(now, m.Publisher), now.Add(-m.Delay)
	if b.heard() && pressed == b.pressed {
		b.rhythm().beat(at.Sub(b.heardAt))
	}
	b.heardAt, b.stamp, b.pressed, b.everPressed = at, m.Stamp, pressed, b.everPressed || pressed
	b.lost, b.retired = false, false
}

// Listed takes the publishers that discovery knows of.
func (s *Buttons) Listed(now time.Time, publishers []ros.Peer) {
	for _, p := range publishers {
		b := s.button(now, p.ID)
		b.latched, b.expectedBy, b.unlistedAt = p.QoS.Latched, time.Time{}, time.Time{}
	}
	for _, b := range s.buttons {
		if b.listed() && !ros.Lists(publishers, b.id) {
			b.unlistedAt = now
		}
	}
}

// Announced takes any node's announcement, and reports whether it was about one of the publishers.
func (s *Buttons) Announced(now time.Time, a ros.Announcement) (news bool) {
	for _, b := range s.buttons {
		dropped, speaks := a.Drops(b.id)
		if !speaks || a.Stamp != 0 && a.Stamp < b.stamp || dropped != b.goodbyeAt.IsZero() {
			continue
		}
		if b.goodbyeAt, news = (time.Time{}), true; dropped {
			b.goodbyeAt = now
		}
	}
	return news
}

// Awaiting reports whether a publisher that keeps its last message has yet to deliver it.
func (s *Buttons) Awaiting() bool {
	return slices.ContainsFunc(s.buttons, func(b *button) bool { return b.latched && b.listed() && b.goodbyeAt.IsZero() && !b.heard() })
}

// Settle returns the state, and when it may change if nothing happens; zero for never.
func (s *Buttons) Settle(now time.Time) (state State, next time.Time) {
	var kept []*button
	for _, b := range s.buttons {
		d, due := b.departure(now)
		claim := b.claim(d)
		if d.gone && claim != Clear && slices.ContainsFunc(s.buttons, func(later *button) bool { return later.succeeds(b, d) }) {
			b.retire()
			claim = Clear
		}
		if claim == Clear && d.gone && !b.listed() && now.Sub(latest(b.heardAt, b.cameAt, b.unlistedAt, b.expectedBy)) > longestLease {
			continue // it can speak for no earlier one any more
		}
		b.claimed, state, kept = claim, max(state, claim), append(kept, b)
		if !due.IsZero() && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	s.buttons = kept
	return state, next
}

// Memory is what a later process needs to go on holding the robot. Its JSON form is stored.
type Memory struct {
	Pressed []ros.GID `json:"pressed,omitempty"`
	Lost    []ros.GID `json:"lost,omitempty"`
	// Others were there meanwhile, so their false releases nothing.
	Others []ros.GID `json:"others,omitempty"`
}

// Memory returns the buttons as of the last Settle, or nil if they were clear.
func (s *Buttons) Memory() *Memory {
	if !slices.ContainsFunc(s.buttons, func(b *button) bool { return b.claimed != Clear }) {
		return nil
	}
	m := &Memory{}
	for _, b := range s.buttons {
		list := [...]*[]ros.GID{Clear: &m.Others, Lost: &m.Lost, Abandoned: &m.Pressed, Pressed: &m.Pressed}[b.claimed]
		*list = append(*list, b.id)
	}
	return m
}

// Restore takes an earlier process's Memory, before anything else.
func (s *Buttons) Restore(now time.Time, m *Memory) {
	for _, id := range slices.Concat(m.Pressed, m.Lost, m.Others) {
		b := s.button(now, id)
		b.cameAt, b.pressed, b.lost = time.Time{}, slices.Contains(m.Pressed, id), slices.Contains(m.Lost, id)
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
