package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func (a *app) statusCommand() *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:     "status [NODE]",
		Short:   "Say what a running executor is doing, and why it last stopped",
		Long:    "Say what a running executor is doing, and why it last stopped.\nThe exit status is 1 if it cannot be found, or its tree has met an error.",
		Example: "  bt_executor status\n  bt_executor status /robot1/bt_executor",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			name := append(names, "bt_executor")[0]
			args, err := a.parse(fmt.Sprintf("_bt_executor_status_%d", os.Getpid())) // the underscore hides it
			if err != nil {
				return err
			}
			args.NoRosout = true
			h, err := a.join(args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer h.leave()
			topic, err := h.node.Resolve(path.Join(name, "status"))
			if err != nil {
				return err
			}
			var status rosmsg.Message
			if _, err := h.node.Subscribe(topic, "bt_executor/msg/Status", ros.Latched, func(m rosmsg.Message) {
				status = m
				h.loop.Stop()
			}); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), wait)
			defer cancel()
			if h.runUntil(ctx); status == nil {
				return fmt.Errorf("nothing came on %s in ROS domain %d within %v; check that the executor runs, and its name, ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY and discovery settings", topic, args.Identity.Domain, wait)
			}
			printStatus(cmd.OutOrStdout(), status, time.Now())
			if status.Text("state") == string(executor.Faulted) {
				return errReported
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&wait, "timeout", 5*time.Second, "how long to look for the executor")
	return cmd
}

func printStatus(w io.Writer, status rosmsg.Message, now time.Time) {
	row := func(label, text, detail string) {
		if detail != "" {
			text += ": " + detail
		}
		if text != "" {
			fmt.Fprintf(w, "%-11s%s\n", label, (&story.Entry{Text: text}).Line())
		}
	}
	row("State", status.Text("state"), status.Text("state_reason"))
	row("Tree", strings.TrimSpace(status.Text("tree")+" "+status.Text("tree_status")), status.Text("tree_reason"))
	for _, leaf := range status.List("running") {
		row("Running", leaf.Text("name"), leaf.Text("waiting_for"))
	}
	for _, goal := range status.List("goals") {
		row("Goal", goal.Text("name"), goal.Text("waiting_for"))
	}
	if stop := status.Text("last_stop"); stop != "" {
		row("Last stop", fmt.Sprintf("%v ago", now.Sub(status.Time("last_stop_time")).Round(time.Second)), stop)
	}
	problems, _ := status["problems"].([]string)
	for _, problem := range problems {
		row("Problem", problem, "")
	}
}
