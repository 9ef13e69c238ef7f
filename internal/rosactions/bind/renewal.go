package bind

import (
	"cmp"
	"time"

	"bt_executor/internal/bt"
)

// An answer is overdue once it has taken minPatience, and slowFactor times as long as the slowest before it.
const (
	minPatience = 2 * time.Second
	slowFactor  = 3
)

// Renewal is a question that is asked again while its last answer stands.
type Renewal struct {
	bt.Question
	Patience time.Duration // in place of the usual, unless it is 0
	slowest  time.Duration
}

// Answered notes how long an answer took.
func (r *Renewal) Answered(after time.Duration) { r.slowest = max(r.slowest, after) }

// Overdue reports whether the last answer no longer stands, since the next has taken too long. limit is that of Stands.
func (r *Renewal) Overdue(n *bt.Node, age, limit time.Duration) bool {
	patience := cmp.Or(r.Patience, max(minPatience, slowFactor*r.slowest))
	if age >= min(patience, cmp.Or(limit, patience)) {
		return true
	}
	if age > r.slowest+bt.AskGap {
		r.Late(n)
	}
	return false
}
