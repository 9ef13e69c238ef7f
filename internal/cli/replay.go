package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"bt_executor/internal/goals/journal"
	"bt_executor/internal/monitor/groot2"
	"bt_executor/internal/monitor/page"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
)

// replay tells recordings again: as text, on the page, or as a file for Groot2.
type replay struct {
	all, page, list bool
	port            uint16
	btlog, at       string
	tree, number    int

	runs, chosen []*record.Run
	moment       time.Time // of --at
	out, errOut  io.Writer
}

func (a *app) replayCommand() *cobra.Command {
	r := &replay{}
	cmd := &cobra.Command{
		Use:   "replay [FILE|FOLDER...]",
		Short: "Tell what a recording holds, and why the robot stopped",
		Long: "Tell what a recording holds, and why the robot stopped.\nWith no name, it tells the latest run that was recorded under $ROS_HOME or ~/.ros.\n" +
			"A folder, such as the executor's record_dir, stands for the runs in it, oldest first.",
		Example: "  bt_executor replay\n  bt_executor replay --at 03:00\n  bt_executor replay --list\n  bt_executor replay --run 2 --page\n" +
			"  bt_executor replay --btlog run.btlog recordings",
		RunE: func(cmd *cobra.Command, paths []string) error {
			given := cmd.Flags().Changed
			if given("tree") && !given("btlog") {
				return errors.New("--tree chooses what --btlog exports; give both")
			}
			r.out, r.errOut = cmd.OutOrStdout(), cmd.ErrOrStderr()
			if err := r.choose(paths, given); err != nil {
				return err
			}
			switch {
			case given("btlog"):
				return r.export()
			case r.page || given("port"):
				return r.serve(cmd.Context())
			}
			return r.print()
		},
	}
	cmd.Flags().BoolVar(&r.list, "list", false, "list the runs, and how each ended")
	cmd.Flags().IntVar(&r.number, "run", 0, "only the run with this `number` in the list")
	cmd.Flags().StringVar(&r.at, "at", "", "go to this `time`, by the robot's clock: 03:00, 03:00:15 or '2027-01-31 03:00'")
	cmd.Flags().BoolVar(&r.all, "all", false, "also print every node's changes and the blackboard's")
	cmd.Flags().BoolVar(&r.page, "page", false, "serve the page, with a time slider, on loopback until Ctrl-C")
	cmd.Flags().Uint16Var(&r.port, "port", 0, "serve the page on this port (default: any free one)")
	cmd.Flags().StringVar(&r.btlog, "btlog", "", "write this `file` for Groot2")
	cmd.Flags().IntVar(&r.tree, "tree", 0, "which tree goes into the .btlog, if the recording holds several")
	cmd.MarkFlagsMutuallyExclusive("list", "all", "page", "btlog")
	cmd.MarkFlagsMutuallyExclusive("list", "all", "port", "btlog")
	cmd.MarkFlagsMutuallyExclusive("list", "at", "btlog")
	cmd.MarkFlagsMutuallyExclusive("list", "run")
	return cmd
}

// choose finds the runs, and those among them that were asked for.
func (r *replay) choose(paths []string, given func(flag string) bool) (err error) {
	if r.runs, err = r.find(paths); err != nil {
		return err
	}
	switch r.chosen = r.runs; {
	case given("run") && (r.number < 1 || r.number > len(r.runs)):
		return fmt.Errorf("--run takes a number from 1 to %d; see them with --list", len(r.runs))
	case given("run"):
		r.chosen = r.runs[r.number-1 : r.number]
	case len(paths) == 0 && !given("at"):
		r.chosen = []*record.Run{record.Latest(r.runs)}
	}
	if !given("at") {
		return nil
	}
	if r.moment, err = record.ParseTime(r.at, r.chosen, time.Now()); err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	run := record.RunAt(r.chosen, r.moment)
	if run == nil {
		return fmt.Errorf("the recording starts at %s, which is after %s", r.chosen[0].Start.Format(time.DateTime), r.moment.Format(time.DateTime))
	}
	r.chosen = []*record.Run{run}
	return nil
}

func (r *replay) find(paths []string) ([]*record.Run, error) {
	if len(paths) == 0 {
		home, err := journal.Resolve("")
		if err != nil {
			return nil, err
		}
		paths = []string{record.Home(home)}
		if _, err := os.Stat(paths[0]); errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("nothing has been recorded in %s; name the executor's record_dir, or a file", paths[0])
		}
	}
	return record.Find(paths, r.warn)
}

func (r *replay) warn(text string) { fmt.Fprintln(r.errOut, "warning:", printable.Line(text)) }

func (r *replay) export() error {
	if filepath.Ext(r.btlog) != ".btlog" { // which also keeps a forgotten argument from overwriting a recording
		return fmt.Errorf("--btlog takes the file to write, and Groot2 wants its name to end in .btlog, which %q does not", r.btlog)
	}
	var export groot2.Export
	for _, run := range r.chosen {
		if err := run.Read(func(e *story.Entry) error { export.Add(e); return nil }, r.warn); err != nil {
			return err
		}
	}
	file, err := export.File(r.tree)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(r.btlog, file, 0o644); err != nil {
		return fmt.Errorf("cannot write %s: %w", r.btlog, err)
	}
	return nil
}

func (r *replay) serve(ctx context.Context) error {
	opened := record.Latest(r.chosen)
	// A bad file is told of here, since the page cannot.
	if err := opened.Read(func(*story.Entry) error { return nil }, r.warn); err != nil {
		return err
	}
	link := url.Values{"run": {opened.ID}}.Encode()
	if !r.moment.IsZero() {
		uptime, err := opened.UptimeAt(r.moment)
		if err != nil {
			return err
		}
		link += "&at=" + strconv.FormatFloat(uptime.Seconds(), 'f', 3, 64)
	}
	var runs []page.Run
	for _, run := range r.runs {
		var before strings.Builder
		if run.Before != nil {
			describe(&before, "Before that: ", run.Before)
		}
		runs = append(runs, page.Run{ID: run.ID, Node: run.Node, Label: run.String(), Before: before.String(), Read: func(take func(*story.Entry) error) error {
			return run.Read(take, func(string) {})
		}})
	}
	ctx, release := interruptible(ctx)
	defer release()
	server, err := page.Serve(fmt.Sprintf("127.0.0.1:%d", r.port), page.Recorded(runs))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	defer server.Close(context.Background())
	fmt.Fprintf(r.out, "Open %s#%s and end with Ctrl-C.\n", server.URL(), link)
	<-ctx.Done()
	return nil
}
