package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/printable"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/scenario"
)

// tester is one run of the test command.
type tester struct {
	junit, only       string
	verbose, coverage bool
	minCoverage       float64

	functions []function.Function
	out       io.Writer
	results   []*scenario.Result
	failed    int
}

func (a *app) testCommand() *cobra.Command {
	t := &tester{functions: a.functions}
	command := &cobra.Command{
		Use:   "test FILE.yaml...",
		Short: "Test trees against scenarios, on virtual time and with no ROS",
		Long: "Runs each scenario's tree with its real leaves, against the topics and servers that the scenario describes,\n" +
			"and checks what it expects and that no goal leaks. The exit status is 1 unless all pass.\n" +
			"docs/testing.md describes the files.",
		Example: "  bt_executor test config/scenarios/*.yaml --junit report.xml",
		RunE: func(command *cobra.Command, paths []string) error {
			t.out = command.OutOrStdout()
			return t.run(paths)
		},
	}
	command.Flags().StringVar(&t.junit, "junit", "", "also write the results as JUnit XML to `FILE`")
	command.Flags().StringVar(&t.only, "run", "", "run only the scenarios whose names contain `TEXT`")
	command.Flags().BoolVarP(&t.verbose, "verbose", "v", false, "print every scenario's whole timeline")
	command.Flags().BoolVar(&t.coverage, "coverage", false, "list each node's success, failure and halt that no scenario saw")
	command.Flags().Float64Var(&t.minCoverage, "min-coverage", 0, "fail if the scenarios saw under `PERCENT` of the nodes' successes, failures and halts")
	return command
}

func (t *tester) run(paths []string) error {
	if len(paths) == 0 {
		return errors.New("name the scenario files, as in: bt_executor test patrol.yaml")
	}
	if strings.HasSuffix(t.junit, ".yaml") || strings.HasSuffix(t.junit, ".yml") {
		return fmt.Errorf("--junit would overwrite %s; give it a file for the report, such as report.xml", t.junit)
	}
	if !(t.minCoverage >= 0 && t.minCoverage <= 100) {
		return fmt.Errorf("--min-coverage is %v, but must be a percentage from 0 to 100", t.minCoverage)
	}
	began := time.Now()
	for _, path := range paths {
		scenarios, err := scenario.Load(path)
		if err != nil {
			t.report(&scenario.Result{Scenario: &scenario.Scenario{Name: "reading the file", File: path}, Err: err})
		}
		for _, s := range scenarios {
			if strings.Contains(s.Name, t.only) {
				t.report(s.Run(t.functions...))
			}
		}
	}
	if len(t.results) == 0 {
		return fmt.Errorf("no scenario's name contains %q", t.only)
	}
	covered := t.cover()
	fmt.Fprintf(t.out, "%d passed, %d failed, in %v\n", len(t.results)-t.failed, t.failed, time.Since(began).Round(time.Millisecond))
	if t.junit != "" {
		var report bytes.Buffer
		_ = scenario.WriteJUnit(&report, t.results) // a buffer cannot fail
		if err := os.WriteFile(t.junit, report.Bytes(), 0o666); err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	if t.failed > 0 || !covered {
		return errReported
	}
	return nil
}

func (t *tester) report(r *scenario.Result) {
	t.results = append(t.results, r)
	verdict := "ok"
	if !r.Passed() {
		t.failed++
		if verdict = "FAIL"; r.Err != nil {
			verdict = "ERROR"
		}
	}
	fmt.Fprintf(t.out, "%-5s %s\n", verdict, printable.Line(r.File+": "+r.Name))
	if t.verbose {
		for _, line := range r.Timeline {
			fmt.Fprintln(t.out, "     ", line)
		}
	}
	problems := r.Problems()
	if n := len(t.results); n > 1 && r.Err != nil && slices.Equal(problems, t.results[n-2].Problems()) {
		problems = []string{"as above"} // it is in what the file sets for all its scenarios
	}
	for _, line := range problems {
		fmt.Fprintln(t.out, " ", line)
	}
}
