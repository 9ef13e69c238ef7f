package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/printable"
	"bt_executor/internal/rosactions/nav2"
	"bt_executor/internal/rosactions/process"
	"bt_executor/internal/yamlfile"
)

func (a *app) validateCommand() *cobra.Command {
	var opts btxml.Options
	var nodeFiles []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check tree files as the node does at load; needs no ROS",
		Long: "Check tree files as the node does at load; needs no ROS.\n\n" +
			"A FILE may be a folder of trees. One that ends in .yaml, .yml or .py is read as with --nodes. The exit status is 0 unless there is an error.",
		Example: "  bt_executor validate patrol.xml\n  bt_executor validate --nodes dock.yaml --key dock_id dock.xml\n  bt_executor validate --allow-unknown --json trees/*.xml",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files)+len(nodeFiles) == 0 {
				return errors.New("name the files to check, as in: bt_executor validate patrol.xml")
			}
			if slices.Contains(files, "") {
				return errors.New("a file name is empty")
			}
			trees, more := splitNodeFiles(files)
			problems, count := a.validate(trees, append(nodeFiles, more...), opts)
			if err := printProblems(cmd.OutOrStdout(), problems, count, asJSON); err != nil {
				return err
			}
			if problems.Err() != nil {
				return errReported
			}
			return nil
		},
	}
	nodesFlag(cmd, &nodeFiles)
	cmd.Flags().BoolVar(&opts.AllowUnknown, "allow-unknown", false, "make a node of an unknown type a warning")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of {file, line, severity, message}")
	cmd.Flags().StringSliceVar(&opts.Supplied, "key", nil, "a blackboard `KEY` that a parameter will set; may be repeated")
	cmd.Flags().StringVar(&opts.MainTree, "main-tree", "", "the `ID` of the tree that will run, as the main_tree parameter")
	return cmd
}

func splitNodeFiles(files []string) (trees, nodeFiles []string) {
	for _, file := range files {
		if ext := strings.ToLower(filepath.Ext(file)); ext == ".yaml" || ext == ".yml" || process.IsPython(file) {
			nodeFiles = append(nodeFiles, file)
		} else {
			trees = append(trees, file)
		}
	}
	return trees, nodeFiles
}

// validate returns the problems of all files, never nil, and how many were named or are in a folder that was.
// One in a file that several others include is listed once.
func (a *app) validate(trees, nodeFiles []string, opts btxml.Options) (_ btxml.Diagnostics, files int) {
	var err error
	opts.Registry, err = a.offlineRegistry(nodeFiles)
	opts.Supplied = append(opts.Supplied, nav2.Defaults.GoalsKey, nav2.RecoveriesKey, "initial_pose_received") // as the navigator does
	all := diagnosticsOf(err)
	for _, path := range trees {
		document, problems := executor.Read(path, opts)
		if all = append(all, problems...); document.IsFolder() {
			files += len(document.Files())
		} else {
			files++
		}
	}
	problems, seen := btxml.Diagnostics{}, map[btxml.Diagnostic]bool{}
	for _, d := range all {
		key := d
		if key.File = filepath.Clean(d.File); !seen[key] {
			problems, seen[key] = append(problems, d), true
		}
	}
	return problems, files + len(nodeFiles)
}

// diagnosticsOf takes apart the error of executor.Registry.
func diagnosticsOf(err error) (all btxml.Diagnostics) {
	switch e := err.(type) { //nolint:errorlint // errors.As would find only the first of those joined
	case nil:
		return nil
	case yamlfile.Error:
		return btxml.Diagnostics{{File: e.File, Line: e.Line, Severity: btxml.Error, Message: e.Message}}
	case *fs.PathError:
		return btxml.Diagnostics{{File: e.Path, Severity: btxml.Error, Message: "cannot read the file: " + e.Err.Error()}}
	case interface{ Unwrap() []error }:
		for _, part := range e.Unwrap() {
			all = append(all, diagnosticsOf(part)...)
		}
		return all
	}
	return btxml.Diagnostics{{File: "bt_executor", Severity: btxml.Error, Message: err.Error()}}
}

func printProblems(w io.Writer, problems btxml.Diagnostics, files int, asJSON bool) error {
	if asJSON {
		return printJSON(w, problems)
	}
	for _, d := range problems {
		fmt.Fprintln(w, printable.Line(d.String()))
	}
	_, err := fmt.Fprintf(w, "%s: %s, %s\n", counted(files, "file"),
		counted(len(problems.Only(btxml.Error)), "error"), counted(len(problems.Only(btxml.Warning)), "warning"))
	return err
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
