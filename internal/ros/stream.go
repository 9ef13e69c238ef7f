package ros

import "time"

// readerLag is how long after one reader another may still bring older messages: more than DDS's lease, for which it repairs them.
const readerLag = 30 * time.Second

// stream is one publisher's messages. Its clock need not be ours, so only the gaps between its stamps are used.
type stream struct {
	stamp     int64   // of the last message
	reader    *reader // which brought it
	arrivedAt time.Time
	delay     time.Duration
	reliable  *reader // a reliable one that has heard this publisher, if any has
}

// setBack reports whether a stamp shows that the clock was set back. One reader alone never brings messages out of order.
func (s *stream) setBack(reader *reader, stamp int64) bool {
	return reader == s.reader && stamp < s.stamp
}

// take returns a message's delay, unless another reader has brought it already.
func (s *stream) take(now time.Time, reader *reader, stamp int64) (delay time.Duration, fresh bool) {
	sent, arrived := time.Duration(stamp-s.stamp), now.Sub(s.arrivedAt)
	switch {
	case stamp == 0 || s.stamp == 0: // not every RMW stamps its samples
	case sent <= 0 && reader != s.reader && (arrived <= readerLag || -sent <= arrived+readerOverlap):
		return 0, false
	case sent > 0: // or else its clock was set back
		// A backlog comes in a burst. A delay that lasts while messages come at their own pace is the clocks' doing, and fades.
		delay = max(0, s.delay+arrived-sent-min(sent, arrived)/10)
	}
	s.stamp, s.reader, s.arrivedAt, s.delay = stamp, reader, now, delay
	return delay, true
}
