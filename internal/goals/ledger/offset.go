package ledger

import "time"

// This file reads a server's clock, so that its stamps can be compared with another's.

const (
	// A round of readings ends with one this exact, or else with the best of a few.
	exactEnough = 10 * time.Millisecond
	maxReadings = 4
	// A server that leaves patientAsks requests unanswered is not waited for, and after maxAsks the round ends.
	patientAsks, maxAsks = 3, 8
	// offsetAge is how long a round's result is used. Clocks drift by a few milliseconds in that time.
	offsetAge = time.Minute
)

// Offset bounds how far a server's system clock is ahead of ours. It is ±Forever until that is known.
type Offset struct {
	Least, Most time.Duration

	since    time.Time // the round began
	readings int       // in it
	retry    Retry
	read     bool // in any round
}

// ReadClock keeps a server's Offset fresh, for as long as it is called in each Poll.
// It reports whether the offset is known, or cannot be for now.
func (l *Ledger) ReadClock(s *Server) (known bool) {
	o := &s.Offset
	if l.Now.Sub(o.since) > offsetAge || s.FoundAt.After(o.since) {
		o.since, o.readings, o.retry = l.Now, 0, Retry{}
	}
	if s.Answers() && o.readings < maxReadings && o.retry.count < maxAsks && l.Due(o.retry.At) {
		l.Due(o.retry.Sent(l.Now, recheckDelay, LongestCancelGap))
		l.batch.Commands = append(l.batch.Commands, Command{Kind: AskTime, Action: s.Name})
	}
	return o.read || !s.Answers() || o.retry.count > patientAsks
}

// TimeAnswered takes the answer to an AskTime: the server's stamp on it, or 0 for none.
func (l *Ledger) TimeAnswered(s *Server, askedAt time.Time, stamp int64) {
	l.Heard(s)
	o := &s.Offset
	if o.read = true; stamp == 0 {
		o.readings = maxReadings
		return
	}
	least, most := time.Duration(stamp-l.Now.UnixNano()), time.Duration(stamp-askedAt.UnixNano())
	if o.readings == 0 || most-least < o.Most-o.Least {
		o.Least, o.Most = least, most
	}
	if o.readings, o.retry = o.readings+1, (Retry{}); most-least <= exactEnough {
		o.readings = maxReadings
	}
}
