package executor

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"bt_executor/internal/executor/holds"
	"bt_executor/internal/executor/statefile"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/goals/journal"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/rosactions/inputs"
)

// This file wires what outlives the process: the guardian and the journal, which end its goals, the holds, the state and the recording.

// exitWait is how long an exit waits for the guardian's own, and for the disk.
const exitWait = 2 * time.Second

// Safeguard fills in the Options of a node that has a process and a disk of its own. Defer closeFiles.
func Safeguard(opts *Options, args *rosargs.Args, log *slog.Logger) (closeFiles func()) {
	j, recovered := journal.Open(opts.Params.Text("journal_dir"), args.Identity, log)
	opts.Recording = recordingPlace(opts.Params, args.Identity, log)
	place, _ := json.Marshal(opts.Recording) // which has only texts
	opts.Journal, opts.Recovered, opts.Guardian = j, recovered, guardian.Exec(args, j.Path(), place)
	path := "" // without a folder the journal has said so, and the holds' trouble says the rest
	if j.Path() != "" {
		path = filepath.Join(filepath.Dir(j.Path()), args.Identity.Name+".holds.json")
	}
	keeper := holds.NewKeeper(path)
	opts.Holds, opts.KeepHolds = holds.Read(path), keeper.Keep
	opts.Health = func() []Finding {
		return []Finding{troubled("journal", errors.Join(j.Trouble(), keeper.Trouble()), j.Path())}
	}
	return func() {
		keeper.Flush(exitWait)
		if err := j.Close(); err != nil {
			log.Warn(err.Error())
		}
	}
}

// OpenState fills in the Options' state file, if the parameters name one. Defer closeFile.
func OpenState(opts *Options) (closeFile func(), err error) {
	if opts.Front != nil || opts.Params.Text("state_file") == "" {
		return func() {}, nil
	}
	path := opts.Params.Text("state_file")
	var file *statefile.OnDisk
	if path, err = journal.Resolve(path); err == nil {
		file, err = statefile.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("state_file: %w", err)
	}
	opts.State = file
	return func() { _ = file.Close() }, nil // the process's end unlocks it too
}

func recordingPlace(p *params.Set, node ros.Identity, log *slog.Logger) record.Place {
	if !p.Bool("record") {
		return record.Place{}
	}
	dir, err := journal.Resolve(p.Text("record_dir"))
	switch {
	case err != nil:
		log.Warn(fmt.Sprintf("cannot record: %v; set record_dir", err))
		return record.Place{}
	case p.Text("record_dir") == "":
		return record.AtHome(dir, node.Domain, node.FullName())
	}
	return record.In(dir, node.FullName())
}

// startStores starts the guardian, and lists all that must know of a goal before it is sent.
func (e *Executor) startStores() (stores []goals.Store) {
	if e.opts.Journal != nil {
		stores = append(stores, e.opts.Journal)
	}
	if e.opts.Guardian != nil && e.params.Bool("guardian") {
		e.guardian = guardian.Supervise(e.node.Loop, e.log, e.opts.Guardian)
		e.guardian.Stalled = func(why error) { e.monitor.Faulted(why.Error()) }
		stores = append(stores, e.guardian)
	}
	return stores
}

// dismissGuardian sends it home after an orderly stop, or leaves it the goals that did not end.
func (e *Executor) dismissGuardian(unsettled error) {
	switch {
	case e.guardian == nil:
	case unsettled == nil:
		e.guardian.Dismiss()
	default:
		e.guardian.Leave()
		e.log.Warn("the guardian goes on cancelling, for as long as the server is there")
	}
}

// ReleaseGuardian does at once what this process's death would: the guardian ends the open goals.
// Defer it so that it runs before any deferred call that waits, since a panic runs those first.
func (e *Executor) ReleaseGuardian() {
	if e.guardian != nil {
		e.guardian.Release()
		e.guardian.Wait(exitWait)
	}
}

func (e *Executor) guardianFinding() Finding {
	if e.guardian == nil {
		return troubled("guardian", nil, "turned off")
	}
	return troubled("guardian", e.guardian.Trouble(), "watching")
}

func troubled(name string, trouble error, well string) Finding {
	if trouble != nil {
		return Finding{name, inputs.Warn, trouble.Error()}
	}
	return Finding{name, inputs.OK, well}
}
