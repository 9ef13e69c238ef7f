package verify

import (
	"fmt"
	"time"

	"bt_executor/internal/bt"
)

// This file decides for loops and timers.

const (
	// longCount is the highest limit up to which a loop's rounds are counted one by one.
	longCount = 10
	// endless stands for the limit of a loop that has none now, but may be given one.
	endless = 1_000_000
)

type loops struct {
	// rounds are the nodes whose end is that of a round of work.
	rounds map[*bt.Node]bool
	// always is set if loops that are counted could by themselves use up the rounds of a tick, and unbounded if any in this tick could.
	always, unbounded bool
}

func (l *loops) survey(nodes []*bt.Node) {
	l.rounds = map[*bt.Node]bool{}
	times, total := map[*bt.Node]int{nil: 1}, 0 // that a node's children may be ticked in one tick
	for _, n := range nodes {
		spec := n.Element().Spec
		if spec.Kind == bt.KindDecorator && spec.Loops() && n.Has(func(s *bt.Spec) bool { return s.Kind == bt.KindAction && (!s.Instant || s.Pure == nil) }) {
			l.rounds[n.Child()] = true
		}
		times[n] = max(1, times[n.Parent()])
		if b, counts := limitOf(n); counts {
			limit, known := bt.Literal[int](n.Element(), b.Name)
			if known && 0 < limit && limit <= longCount {
				total += times[n] * limit
				times[n] = min(times[n]*(limit+1), bt.MaxRounds+1)
			}
		}
	}
	l.always = total > bt.MaxRounds
}

func limitOf(n *bt.Node) (_ bt.Binding, counts bool) {
	for _, b := range n.Element().Bindings {
		if b.Port.Counts {
			return b, true
		}
	}
	return bt.Binding{}, false
}

func (l *loops) begin() { l.unbounded = l.always }

// CountUp implements bt.Oracle. A long count stays at 1, until it leaps to its limit.
func (m *model) CountUp(n *bt.Node, count, limit int) int {
	port, _ := limitOf(n)
	if port.Key == "" && 0 <= limit && limit <= longCount {
		return count + 1
	}
	switch m.unbounded = true; {
	case port.Key == "" && (limit < 0 || limit >= 1<<31):
		return 1
	case port.Key == "":
		return []int{1, limit}[m.guess(n, fmt.Sprintf("counts to %d, and may get there after any round", limit), 2, true)]
	case limit < 0:
		limit = endless
	}
	// The key may change, so the count must be able to lie on either side of another limit.
	return []int{1, max(1, limit), max(1, limit-1)}[m.guess(n, "counts to {"+port.Key+"}, and may get there after any round", 3, true)]
}

// RunsOut implements bt.Oracle.
func (m *model) RunsOut(n *bt.Node) bool {
	return m.unbounded && (m.chooseAt(n, 2) == 1 || m.dropped)
}

// Starts implements bt.Oracle.
func (m *model) Starts(n *bt.Node, length time.Duration) {
	if m.step != nil {
		m.step.Started = append(m.step.Started, Timer{n, length})
	}
}

// Expires implements bt.Oracle.
func (m *model) Expires(n *bt.Node) bool {
	expires := m.choose(2) == 1
	if m.step != nil && expires {
		m.step.Expired = append(m.step.Expired, n)
	}
	return expires
}
