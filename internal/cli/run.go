package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
	"bt_executor/internal/ros/rosmsg"
)

// The outcomes of bt_executor/action/ExecuteTree, and one for when no result has come.
const (
	orderDone      = string(executor.Done)
	orderFailed    = string(executor.Failed)
	orderRefused   = string(executor.Refused)
	orderCancelled = string(executor.Cancelled)
	orderDisplaced = string(executor.Displaced)
	orderUnknown   = "unknown"
)

var outcomeStatuses = map[string]int{
	orderDone: 0, orderFailed: exitFailed, orderRefused: exitCannotStart,
	orderCancelled: exitInterrupted, orderUnknown: exitUnknown, orderDisplaced: exitDisplaced,
}

// verdict is how an order ended, with the keys that docs/service.md promises.
type verdict struct {
	ID      string            `json:"id"` // empty if it was never sent
	Outcome string            `json:"outcome"`
	Reason  string            `json:"reason"`
	Outputs map[string]string `json:"outputs"`
}

func (a *app) runCommand() *cobra.Command {
	var (
		name                       string
		priority                   int32
		queue, keepTicking, asJSON bool
		limits                     waits
	)
	cmd := &cobra.Command{
		Use:   "run TREE [KEY=VALUE...]",
		Short: "Have a running executor run one of its trees, and wait for the outcome",
		Long: "Have a running executor run one of its trees, and wait for the outcome.\n" +
			"Progress goes to stderr, and the keys that the tree wrote to stdout. Ctrl-C cancels the order, and waits for its end.\n\n" +
			"The exit status is 0 for done, 1 failed, 2 refused, 3 cancelled, 4 no executor or no known outcome, and 5 displaced.",
		Example: "  bt_executor run Visit 'place=1;1;0'\n  bt_executor run Deliver to=lab --queue --priority 5 --node /robot1/bt_executor",
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(a.bare) > 0 {
				return exitError{fmt.Errorf("a key is given as %s=VALUE, not with :=", a.bare[0]), exitCannotStart}
			}
			goal, err := orderOf(words)
			if err = errors.Join(err, limits.check()); err != nil {
				return exitError{err, exitCannotStart}
			}
			goal["queue"], goal["priority"], goal["keep_ticking"] = queue, priority, keepTicking
			ctx, release := interruptible(cmd.Context())
			defer release()
			h, name, err := a.approach(cmd, name)
			if err != nil {
				return exitError{err, exitCannotStart}
			}
			o, err := placeOrder(h.node, name, goal, limits, h.loop.Stop)
			if err != nil {
				h.leave()
				return exitError{err, exitCannotStart}
			}
			defer context.AfterFunc(ctx, func() { h.loop.Post(o.cancel) })()
			h.loop.Run()
			h.leave() // first, so that the progress has been printed
			return o.verdict.print(cmd.OutOrStdout(), asJSON)
		},
	}
	cmd.Flags().StringVar(&name, "node", defaultExecutor, "the executor's `name`")
	cmd.Flags().BoolVar(&queue, "queue", false, "wait for its turn, rather than take over from an order that is as urgent")
	cmd.Flags().Int32Var(&priority, "priority", 0, "a higher one interrupts a lower, which goes on afterwards")
	cmd.Flags().BoolVar(&keepTicking, "keep-ticking", false, "run the tree again and again, until cancelled")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {id, outcome, reason, outputs} in place of the keys")
	limits.addFlags(cmd, "an executor that has gone to come back")
	// The usual status would read as a tree that failed.
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return exitError{withHelp(cmd, err), exitCannotStart} })
	return cmd
}

// orderOf reads TREE KEY=VALUE... as a goal.
func orderOf(words []string) (rosmsg.Message, error) {
	if len(words) == 0 || words[0] == "" { // which the executor would take for its main tree
		return nil, errors.New("name the tree to run, as in: bt_executor run Visit 'place=1;1;0'")
	}
	entries, given := []rosmsg.Message{}, map[string]bool{}
	for _, word := range words[1:] {
		key, value, found := strings.Cut(word, "=")
		switch {
		case !found || key == "":
			return nil, fmt.Errorf("%.100q is not KEY=VALUE", word)
		case given[key]:
			return nil, fmt.Errorf("the key %.100q is given twice", key)
		}
		given[key], entries = true, append(entries, rosmsg.Message{"key": key, "value": value})
	}
	return rosmsg.Message{"tree": words[0], "blackboard": entries}, nil
}

// print returns the error that carries the outcome's exit status, or nil for done.
func (v *verdict) print(out io.Writer, asJSON bool) error {
	if asJSON {
		_ = printJSON(out, v) // the status must tell of the order, whatever became of stdout
	} else {
		for _, key := range slices.Sorted(maps.Keys(v.Outputs)) {
			fmt.Fprintln(out, printable.Line(key+"="+v.Outputs[key]))
		}
	}
	if v.Outcome == orderDone {
		return nil
	}
	return exitError{errors.New(story.Because(v.Outcome, v.Reason)), outcomeStatuses[v.Outcome]}
}
