package cli

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/printable"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// lastWords is how long an answer may trail the news that its executor has left.
const lastWords = 500 * time.Millisecond

// controlCommands are each named for the std_srvs/Trigger that they call.
func (a *app) controlCommands() []*cobra.Command {
	return []*cobra.Command{
		a.controlCommand("pause", "Halt a running executor's tree, and wait until its goals have ended"),
		a.controlCommand("resume", "Have a paused or idle executor go on"),
		a.controlCommand("reload", "Have a running executor read its trees again, and keep its place"),
		a.controlCommand("reset", "Have a running executor read its trees again, and start the main tree afresh"),
	}
}

func (a *app) controlCommand(service, does string) *cobra.Command {
	var limits waits
	cmd := &cobra.Command{
		Use:   service + " [NODE]",
		Short: does,
		Long: does + ".\nWith no name it calls /bt_executor, and never another.\n" +
			"The exit status is 1 if that is refused, and 4 if no answer comes.",
		Example: fmt.Sprintf("  bt_executor %s\n  bt_executor %[1]s /robot1/bt_executor", service),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := limits.check(); err != nil {
				return err
			}
			h, name, err := a.approach(cmd, append(names, defaultExecutor)[0])
			if err != nil {
				return err
			}
			defer h.leave()
			answer, err := h.trigger(name, service, limits)
			if err != nil {
				return exitError{err, exitUnknown}
			}
			// A broken file's answer has a line for each mistake.
			for line := range strings.SplitSeq(answer.Text("message"), "\n") {
				if answer.Bool("success") {
					fmt.Fprintln(cmd.OutOrStdout(), printable.Line(line))
				} else {
					err = errors.Join(err, errors.New(line))
				}
			}
			return err
		},
	}
	limits.addFlags(cmd, "its answer")
	return cmd
}

// trigger calls an executor's service, and runs the loop until the answer has come.
// It calls only once: a second reset would undo whatever followed the first.
func (h *host) trigger(name, service string, limits waits) (answer rosmsg.Message, failure error) {
	end := func(m rosmsg.Message, err error) {
		if answer == nil && failure == nil {
			answer, failure = m, err
			h.loop.Stop()
		}
	}
	unanswered := func(why string) {
		end(nil, fmt.Errorf("%s %s, so the %s may or may not happen; see bt_executor status", name, why, service))
	}
	var client *ros.ServiceClient
	search := h.loop.After(limits.timeout, func() { end(nil, notFound(h.node, name, limits.timeout, client.Mismatch())) })
	called := false
	client, err := h.node.Connect(path.Join(name, service), "std_srvs/srv/Trigger", func(ready bool) {
		switch {
		case !ready:
			h.loop.After(lastWords, func() { unanswered("has gone without an answer") })
		case !called && failure == nil:
			called = true
			search.Stop()
			h.loop.After(limits.patience, func() { unanswered(fmt.Sprintf("has not answered for %v", limits.patience)) })
			client.Call(rosmsg.Message{}, end)
		}
	})
	if err != nil {
		return nil, err
	}
	h.loop.Run()
	return answer, failure
}
