package cli

import (
	"github.com/spf13/cobra"

	"bt_executor/internal/goals/guardian"
)

func (a *app) guardianCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    "guardian",
		Short:  "Cancel the goals of the executor that started it, should that die or hang",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			clean, err := guardian.Run(a.transport.Dial, cmd.ErrOrStderr())
			if err == nil && !clean {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().String("for", "", "the executor's `name`, for ps to show")
	return cmd
}
