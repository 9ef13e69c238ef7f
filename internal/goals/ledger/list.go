package ledger

import (
	"slices"
	"time"

	"bt_executor/internal/goals/liveness"
	"bt_executor/internal/ros"
)

const maxRecent = 32

// Report is what a server has said of a goal, whoever sent it.
type Report struct {
	ID    ros.GoalID
	State ros.GoalState
	// On the server's clocks, in nanoseconds, and 0 if not seen: when it accepted
	// the goal, and when it first listed it, last listed it as active, and first as over.
	Accepted, First, LastActive, Over int64
	// On ours: when we first saw it listed, and since when it has been so in that state.
	SeenAt, ChangedAt time.Time
}

func (r *Report) note(now time.Time, entry ros.GoalStatus) {
	if r.ID, r.Accepted = entry.ID, entry.Stamp; r.First == 0 {
		r.First, r.SeenAt = entry.Listed, now
	}
	if r.State != entry.State && !r.State.Over() {
		r.State, r.ChangedAt = entry.State, now
	}
	if entry.State.Active() {
		r.LastActive = entry.Listed
	}
	if entry.State.Over() && r.Over == 0 {
		r.Over = entry.Listed
	}
}

// List is what a server's status topic has said.
type List struct {
	Latest []ros.GoalStatus
	Active []*Report // the part of it that is not over
	Recent []*Report // the latest goals of all its lists, which outlive the server

	at, doubtedAt time.Time // when the latest came, and since when it may be a dead server's
	lostBusy      bool      // it had an active goal when the server's lease ran out

	// The latest feedback for a goal that was neither ours nor in the list.
	unlisted   ros.GoalID
	unlistedAt time.Time
}

// Entry finds a goal in the latest list, where the new ones come last.
func (s *List) Entry(id ros.GoalID) (ros.GoalStatus, bool) {
	for _, entry := range slices.Backward(s.Latest) {
		if entry.ID == id {
			return entry, true
		}
	}
	return ros.GoalStatus{}, false
}

// Strike takes a goal that the server denies having off the list, which must be a dead server's.
func (s *List) Strike(id ros.GoalID) {
	s.Active = slices.DeleteFunc(s.Active, func(r *Report) bool { return r.ID == id })
}

// FoundAnew says that a server has been found while one was still matched, as after a quick restart.
// The old one's list is then in doubt: a new server publishes none until it has a goal.
func (l *Ledger) FoundAnew(s *Server) { s.doubtedAt = l.Now }

// MayBeBusy reports whether anyone's goal may be running on s. One that was lost while busy stays so for
// a time: if we are cut off, other leases run out next. And feedback can come before the list does.
func (l *Ledger) MayBeBusy(s *Server) bool {
	if !s.Reachable && s.lostBusy && !l.Due(s.LostAt.Add(liveness.GoneAfter)) || l.listsActiveGoal(s) {
		return true
	}
	_, listed := s.Entry(s.unlisted)
	return !listed && !l.Due(s.unlistedAt.Add(StuckAfter))
}

func (l *Ledger) listsActiveGoal(s *Server) bool {
	return len(s.Active) > 0 && (s.doubtedAt.IsZero() || !l.Expired(s.doubtedAt.Add(restartGrace)))
}

// take reports false for a dead server's last list, just overtaken by its successor's.
func (s *List) take(now time.Time, list []ros.GoalStatus) bool {
	if s.supersedes(now, list) {
		return false
	}
	was, known := s.Active, slices.Concat(s.Active, s.Recent)
	s.Latest, s.Active, s.at, s.doubtedAt = list, nil, now, time.Time{}
	for i := range list {
		entry := &list[i]
		if entry.Listed == 0 { // not every RMW stamps its samples
			entry.Listed = now.UnixNano()
		}
		if !entry.State.Active() && i < len(list)-maxRecent/2 {
			continue
		}
		r := &Report{}
		if at := slices.IndexFunc(known, func(r *Report) bool { return r.ID == entry.ID }); at >= 0 {
			r = known[at]
		} else {
			s.Recent = append(s.Recent[max(0, len(s.Recent)+1-maxRecent):], r)
		}
		if r.note(now, *entry); entry.State.Active() {
			if s.Active = append(s.Active, r); !slices.Contains(was, r) {
				r.ChangedAt = now
			}
		}
	}
	return true
}

// supersedes goes by more than the lists' age, since a clock can be set back.
func (s *List) supersedes(now time.Time, list []ros.GoalStatus) bool {
	if len(list) == 0 || len(s.Latest) == 0 || now.Sub(s.at) > liveness.SilenceLimit {
		return false
	}
	age := time.Duration(s.Latest[0].Listed - list[0].Listed)
	return age > 0 && age <= liveness.GoneAfter && !slices.ContainsFunc(list, func(entry ros.GoalStatus) bool {
		_, shared := s.Entry(entry.ID)
		return shared
	})
}

// update brings a report up to the latest list, and says whether the goal is in it.
func (s *List) update(now time.Time, id ros.GoalID, r *Report) bool {
	entry, listed := s.Entry(id)
	if listed {
		r.note(now, entry)
	}
	return listed
}

func (s *List) noteFeedback(now time.Time, id ros.GoalID) {
	if _, listed := s.Entry(id); !listed {
		s.unlisted, s.unlistedAt = id, now
	}
}

func (s *List) lose(busy bool) { s.Latest, s.Active, s.lostBusy = nil, nil, busy }
