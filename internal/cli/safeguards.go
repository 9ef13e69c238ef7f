package cli

import (
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"bt_executor/internal/executor"
	"bt_executor/internal/executor/holds"
	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/goals/journal"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/rosactions"
)

// guardianWait is how long an exit waits for the guardian's own.
const guardianWait = 2 * time.Second

// safeguards are what outlives this process: the guardian and the journal, which end its goals, and the holds.
type safeguards struct {
	log     *slog.Logger
	journal *journal.Journal
	holds   *holds.Keeper
	ward    *guardian.Ward // nil if the guardian is off
}

// safeguard starts what the parameters ask for, and enters it in opts.
func safeguard(h *host, args *rosargs.Args, opts *executor.Options) *safeguards {
	s := &safeguards{log: h.node.Log}
	s.journal, opts.Recovered = journal.Open(opts.Params.Text("journal_dir"), args.Identity, s.log)
	opts.Witnesses = append(opts.Witnesses, s.journal)
	if opts.Params.Bool("guardian") {
		s.ward = guardian.NewWard(h.loop, s.log, guardianLauncher(args, s.journal.Path()))
		opts.Witnesses = append(opts.Witnesses, s.ward)
	}
	// Without a folder the journal has said so, and the holds' trouble says the rest.
	path := ""
	if dir, err := journal.Dir(opts.Params.Text("journal_dir"), args.Identity); err == nil {
		path = filepath.Join(dir, args.Identity.Name+".holds.json")
	}
	s.holds = holds.NewKeeper(path)
	opts.Holds, opts.KeepHolds, opts.Health = holds.Read(path), s.holds.Keep, s.health
	return s
}

func (s *safeguards) health() []executor.Finding {
	finding := func(name string, trouble error, well string) executor.Finding {
		if trouble != nil {
			return executor.Finding{Name: name, Level: rosactions.Warn, Message: trouble.Error()}
		}
		return executor.Finding{Name: name, Level: rosactions.OK, Message: well}
	}
	watching := finding("guardian", nil, "turned off")
	if s.ward != nil {
		watching = finding("guardian", s.ward.Trouble(), "watching")
	}
	return []executor.Finding{watching, finding("journal", errors.Join(s.journal.Trouble(), s.holds.Trouble()), s.journal.Path())}
}

// dismiss sends the guardian home after an orderly stop, or leaves it the goals that did not end.
func (s *safeguards) dismiss(unsettled error) {
	switch {
	case s.ward == nil:
	case unsettled == nil:
		s.ward.Dismiss(guardianWait)
	default:
		s.ward.Release()
		s.log.Warn("the guardian goes on cancelling, for as long as the server is there")
	}
}

// close must be the first deferred call that waits: in a panic it sets the guardian to work.
func (s *safeguards) close() {
	if s.ward != nil {
		s.ward.Release()
	}
	s.holds.Flush(guardianWait)
	if err := s.journal.Close(); err != nil {
		s.log.Warn(err.Error())
	}
}
