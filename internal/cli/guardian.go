package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"bt_executor/internal/goals/guardian"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/record"
)

func (a *app) guardianCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    "guardian",
		Short:  "Cancel the goals of the executor that started it, should that die or hang",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			clean, err := guardian.Run(a.transport.Dial, cmd.ErrOrStderr(), func(recording json.RawMessage) guardian.Observer {
				var place record.Place
				_ = json.Unmarshal(recording, &place) // this same program wrote it
				return monitor.NewEpilogue(place)
			})
			if err == nil && !clean {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().String("for", "", "the executor's `name`, for ps to show")
	return cmd
}
