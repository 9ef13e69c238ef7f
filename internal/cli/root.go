// Package cli is the command line: a file for each subcommand, and the process
// around a node, with its signals, log and exit status. It may import every other package.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bt_executor/internal/printable"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/rosactions/function"
)

// Transport is the middleware that a binary is built on.
type Transport struct {
	Name string
	Dial ros.Dialer
}

// app is what the subcommands share.
type app struct {
	transport Transport
	functions []function.Function // the binary's own leaves
	rosArgs   []string            // the --ros-args sections of the command line, and its bare remappings
	bare      []string            // the names that those remap
}

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// The exit statuses, which docs/ros.md lists for the node, and docs/service.md for the commands that call it. The others have only the first.
const (
	exitFailed      = 1
	exitCannotStart = 2
	exitInterrupted = 3
	exitGoalLeft    = 4
	exitUnknown     = exitGoalLeft // here too the robot may be moving
	exitDisplaced   = 5
)

// exitError is an error with its exit status.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

// suggestionInLine rewords cobra's error for an unknown command, the only one with line breaks of its own.
var suggestionInLine = strings.NewReplacer("\n\nDid you mean this?\n\t", "; did you mean ", "\n\t", " or ", "\n", "?")

// Main runs the process's command line and returns its exit status.
func Main(transport Transport, functions ...function.Function) int {
	return Run(transport, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, functions...)
}

// Run is Main with the arguments and streams given.
func Run(transport Transport, args []string, stdin io.Reader, stdout, stderr io.Writer, functions ...function.Function) int {
	own, rosArgs, bare := rosargs.Split(args)
	root := (&app{transport: transport, functions: functions, rosArgs: rosArgs, bare: bare}).rootCommand()
	root.SetArgs(append([]string{}, own...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if _, _, unknown := root.Find(own); unknown != nil {
		err = errors.New(suggestionInLine.Replace(unknown.Error()))
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(stderr, "bt_executor:", strings.Join(printable.Lines(err), "\n"))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := a.executeCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.HiddenDefaultCmd = true
	root.AddCommand(a.guardianCommand(), a.navigatorCommand(), a.runCommand(), a.simCommand(), a.statusCommand(), a.versionCommand())
	root.AddCommand(append(a.controlCommands(), a.verifyCommand())...)
	for _, cmd := range []*cobra.Command{a.demoCommand(), a.nodesCommand(), a.replayCommand(), a.testCommand(), a.validateCommand()} {
		cmd.PreRunE = a.refuseROSArgs
		root.AddCommand(cmd)
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.PreRun = func(_ *cobra.Command, topics []string) { // cobra prints an unknown one as it is
		for i, topic := range topics {
			topics[i] = printable.Line(topic)
		}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd == root {
			return exitError{fmt.Errorf("%w; the node's settings go after --ros-args, as in: bt_executor --ros-args -p tree:=patrol.xml", err), exitCannotStart}
		}
		return withHelp(cmd, err)
	})
	return root
}

func withHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func (a *app) refuseROSArgs(cmd *cobra.Command, _ []string) error {
	if len(a.rosArgs) > 0 {
		return fmt.Errorf("%s takes no --ros-args and no NAME:=VALUE; see %s --help", cmd.Name(), cmd.CommandPath())
	}
	return nil
}
