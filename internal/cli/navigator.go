package cli

import (
	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/navigator"
)

func (a *app) navigatorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "navigator [--ros-args ...]",
		Short: "Run in place of Nav2's bt_navigator, on its trees and parameters",
		Long: "Run in place of Nav2's bt_navigator, on its trees and parameters.\n\n" +
			"It waits for Nav2's lifecycle manager, unless autostart is set. Parameters:\n\n" + parameterHelp(navigator.Parameters()),
		Example: `  bt_executor navigator --ros-args --params-file nav2_params.yaml
  bt_executor navigator --ros-args -p autostart:=true -p monitor_port:=8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set := navigator.Parameters()
			args, err := a.parseFor(navigator.Name, set)
			if err != nil {
				return exitError{err, exitCannotStart}
			}
			overrides, warnings := navigator.Adapt(set, args.Overrides)
			args.Overrides, args.Warnings = overrides, append(args.Warnings, warnings...)
			ctx, release := interruptible(cmd.Context())
			defer release()
			return a.execute(ctx, args, cmd.ErrOrStderr(), executor.Options{Params: set, Front: navigator.New(set)}, func(*host, *executor.Executor) {})
		},
	}
}
