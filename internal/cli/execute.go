package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/heap"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/ros/rosout"
)

func (a *app) executeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "bt_executor [--ros-args ...]",
		Short: "Tick behavior trees beside Nav2, and leave no goal behind",
		Long:  "Tick behavior trees beside Nav2, and leave no goal behind.\n\nWith no command it runs the ROS 2 node. Parameters, set with --ros-args -p NAME:=VALUE:\n\n" + parameterHelp(executor.Parameters()),
		Example: `  bt_executor demo
  bt_executor --ros-args -p 'blackboard.goal:=3;1;0' -p 'blackboard.base:=0;0;0'
  bt_executor --ros-args -p tree:=patrol.xml -p monitor_port:=8080 -r __ns:=/robot1`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set := executor.Parameters()
			args, err := a.parseFor(defaultExecutor, set)
			if err != nil {
				return exitError{err, exitCannotStart}
			}
			ctx, release := interruptible(cmd.Context())
			defer release()
			return a.execute(ctx, args, cmd.ErrOrStderr(), executor.Options{Params: set}, func(*host, *executor.Executor) {})
		},
	}
}

// parseFor is parse for a node that has parameters. It keeps a slip such as tree:=patrol from running the shipped mission, as a remapping would.
func (a *app) parseFor(node string, set *params.Set) (*rosargs.Args, error) {
	for _, decl := range set.Decls() {
		for _, name := range a.bare {
			if family, _, dotted := strings.Cut(name, "."); family == decl.Name && decl.Family == dotted {
				return nil, fmt.Errorf("%s is a parameter, and a bare NAME:=VALUE remaps a topic: write --ros-args -p %s:=VALUE", name, name)
			}
		}
	}
	return a.parse(node)
}

func parameterHelp(set *params.Set) string {
	var help strings.Builder
	table := tabwriter.NewWriter(&help, 0, 0, 2, ' ', 0)
	for _, decl := range set.Decls() {
		name := decl.Name
		if decl.Family {
			name += ".KEY"
		}
		first, _, _ := strings.Cut(decl.Description, ". ")
		fmt.Fprintf(table, "  %s\t%s\n", name, strings.TrimSuffix(first, "."))
	}
	_ = table.Flush() // into memory
	return strings.TrimSuffix(help.String(), "\n")
}

// execute runs the executor node until ctx is done or its tree ends it. Its error is an exitError.
// started is called on the loop once the node is up.
func (a *app) execute(ctx context.Context, args *rosargs.Args, console io.Writer, opts executor.Options, started func(*host, *executor.Executor)) error {
	warnings, err := opts.Params.Apply(args.Overrides)
	if err != nil {
		return exitError{err, exitCannotStart}
	}
	args.Warnings = append(args.Warnings, warnings...)
	releaseName, err := reserveName(args.Identity)
	if err != nil {
		return exitError{err, exitCannotStart}
	}
	defer releaseName()
	closeState, err := executor.OpenState(&opts)
	if err != nil {
		return exitError{err, exitCannotStart}
	}
	defer closeState()
	h, err := a.join(args, console)
	if err != nil {
		return exitError{err, exitCannotStart}
	}
	defer h.leave()
	heap.Trim(h.loop)
	loop.KeepAProcessor()
	service := notifySystemd(h.node, &opts)
	defer service.close()
	defer executor.Safeguard(&opts, args, h.node.Log)()

	var e *executor.Executor
	var failure exitError
	stopping := false
	stop := func(why string, cause error, status int) {
		if stopping {
			return
		}
		stopping = true
		service.stopping()
		e.Stop(why, func(unsettled error) {
			if unsettled != nil {
				status = exitGoalLeft
			}
			failure = exitError{errors.Join(cause, unsettled), status}
			h.loop.Stop()
		})
	}
	opts.AroundBuild, opts.Functions = heap.Postpone, a.functions
	opts.Finished = func(err error) {
		status := exitFailed
		if errors.Is(err, executor.ErrNamesake) {
			status = exitCannotStart
		}
		h.loop.Post(func() { stop("the run is over", err, status) })
	}
	if e, err = executor.New(h.node, opts); err != nil {
		return exitError{err, exitCannotStart}
	}
	defer e.ReleaseGuardian()
	e.Start(func(err error) {
		if err != nil {
			stop("it could not start", err, exitCannotStart)
			return
		}
		service.ready()
		started(h, e)
	})
	defer context.AfterFunc(ctx, func() {
		h.loop.Post(func() { stop(context.Cause(ctx).Error(), e.Unfinished(), exitInterrupted) })
	})()
	h.loop.Run()

	if err := e.Close(); err != nil {
		h.node.Log.Warn(err.Error())
	}
	if failure.error != nil {
		h.node.Log.Log(ctx, rosout.LevelFatal, failure.Error())
		return exitError{errReported, failure.status}
	}
	return nil
}
