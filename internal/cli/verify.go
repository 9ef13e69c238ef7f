package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/formula"
	"bt_executor/internal/printable"
	"bt_executor/internal/verify"
)

// The exit statuses of verify, besides exitFailed for a violation.
const (
	exitBadInput  = 2
	exitNotProved = 3
)

// verifier is one run of the verify command.
type verifier struct {
	*app
	opts                          verify.Options
	nodeFiles, nevers, neverFiles []string
	counterexample                string
	origins                       map[*formula.Formula]string // the flag, or the file and line
}

func (a *app) verifyCommand() *cobra.Command {
	v := &verifier{app: a, origins: map[*formula.Formula]string{}}
	cmd := &cobra.Command{
		Use:   "verify TREE.xml...",
		Short: "Prove that an emergency always stops the robot, and more; needs no ROS",
		Long: "Explores every state of each tree. It checks that an emergency stops the robot, that no two goals want one resource at once,\n" +
			"that the tree can always finish or start over, and that no tick ends in an error. docs/testing.md says what a proof covers.\n\n" +
			"A TREE may be a folder. A file that ends in .yaml, .yml or .py is read as with --nodes.\n" +
			"The exit status is 0 if all is proved, 1 for a violation, 2 for bad input, and 3 if something is not proved.",
		Example: "  bt_executor verify patrol.xml --counterexample fault.yaml\n  bt_executor verify spray.xml --never 'DoorOpen && running(Spray)'",
		RunE: func(cmd *cobra.Command, files []string) error {
			worst, err := v.run(cmd, files)
			switch {
			case err != nil:
				return exitError{err, exitBadInput}
			case worst == verify.Proved:
				return nil
			case worst == verify.Violated:
				return errReported
			}
			return exitError{errReported, exitNotProved}
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return exitError{withHelp(cmd, err), exitBadInput} })
	nodesFlag(cmd, &v.nodeFiles)
	flags := cmd.Flags()
	flags.BoolVar(&v.opts.AllowUnknown, "allow-unknown", false, "let a node of an unknown type do anything, and drive")
	flags.StringVar(&v.opts.MainTree, "main-tree", "", "the `ID` of the tree that will run, as the main_tree parameter")
	flags.StringArrayVar(&v.nevers, "never", nil, "an `EXPR` of conditions, running(NAME), !, && and || that must never be true; may be repeated")
	flags.StringArrayVar(&v.neverFiles, "never-file", nil, "a `FILE` with one such expression on each line, and # comments; may be repeated")
	flags.StringArrayVar(&v.opts.Emergencies, "emergency", nil, "the `NAME` of a condition of your own that holds in an emergency; may be repeated")
	flags.BoolVar(&v.opts.Unguarded, "unguarded", false, "the tree need have no emergency condition, since the stop is elsewhere")
	flags.StringVar(&v.counterexample, "counterexample", "", "write the violations to `FILE`, as scenarios for bt_executor test")
	flags.IntVar(&v.opts.MaxStates, "max-states", 2_000_000, "give up on a tree after `N` states; 0 is no limit")
	flags.DurationVar(&v.opts.MaxTime, "max-time", time.Minute, "give up on a tree after this `TIME`; 0 is no limit")
	return cmd
}

func (v *verifier) run(cmd *cobra.Command, files []string) (worst verify.Verdict, _ error) {
	trees, err := v.prepare(cmd, files)
	if err != nil {
		return worst, err
	}
	var reports []*verify.Report
	var errs []error
	for _, tree := range trees {
		v.opts.Progress = func(states int) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: %d states so far\n", printable.Line(tree), states)
		}
		report, err := verify.Check(verify.Subject{Path: tree, NodeFiles: v.nodeFiles, Functions: v.functions}, v.opts)
		if err != nil {
			errs = append(errs, v.locate(tree, err))
			continue
		}
		report.Print(cmd.OutOrStdout())
		reports, worst = append(reports, report), max(worst, report.Verdict())
	}
	if v.counterexample != "" {
		switch count, err := verify.WriteCounterexamples(v.counterexample, reports); {
		case err != nil:
			errs = append(errs, fmt.Errorf("--counterexample: %w", err))
		case count > 0:
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s, for bt_executor test.\n", counted(count, "scenario"), printable.Line(v.counterexample))
		default:
			fmt.Fprintf(cmd.OutOrStdout(), "No violation has replayed, so %s was not written.\n", printable.Line(v.counterexample))
		}
	}
	return worst, errors.Join(errs...)
}

// prepare checks the command line, and reads all but the trees.
func (v *verifier) prepare(cmd *cobra.Command, files []string) (trees []string, err error) {
	trees, nodeFiles := splitNodeFiles(files)
	switch v.nodeFiles = append(v.nodeFiles, nodeFiles...); {
	case len(v.rosArgs) > 0:
		return nil, v.refuseROSArgs(cmd, nil)
	case len(trees) == 0:
		return nil, errors.New("name the trees to verify, as in: bt_executor verify patrol.xml")
	case slices.Contains(trees, "") || cmd.Flags().Changed("counterexample") && v.counterexample == "":
		return nil, errors.New("a file name is empty")
	case v.opts.MaxStates < 0 || v.opts.MaxTime < 0:
		return nil, errors.New("--max-states and --max-time cannot be negative; 0 is no limit")
	case strings.EqualFold(filepath.Ext(v.counterexample), ".xml"):
		return nil, fmt.Errorf("--counterexample writes a scenario, not a tree such as %s; name a file such as fault.yaml", v.counterexample)
	}
	var errs []error
	if v.counterexample != "" {
		if err := verify.CheckCounterexampleFile(v.counterexample); err != nil {
			errs = append(errs, fmt.Errorf("--counterexample: %w", err))
		}
	}
	for _, text := range v.nevers {
		errs = append(errs, v.addNever("--never", text))
	}
	for _, path := range v.neverFiles {
		errs = append(errs, v.readNevers(path))
	}
	v.opts.Registry, err = v.offlineRegistry(v.nodeFiles)
	return trees, errors.Join(append(errs, err)...)
}

// locate says of each error where its cause is written.
func (v *verifier) locate(tree string, err error) error {
	switch e := err.(type) { //nolint:errorlint // errors.As would find only the first of those joined
	case verify.NeverError:
		return fmt.Errorf("%s: in %s, %w", v.origins[e.Formula], tree, e)
	case interface{ Unwrap() []error }:
		var all []error
		for _, part := range e.Unwrap() {
			all = append(all, v.locate(tree, part))
		}
		return errors.Join(all...)
	}
	if !strings.Contains(err.Error(), ".xml") && !strings.Contains(err.Error(), tree) {
		return fmt.Errorf("%s: %w", tree, err)
	}
	return err
}
