package cli

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// searchTime is how long the search for executors goes on after the first is found. Each speaks on /diagnostics once a second.
const searchTime = 1500 * time.Millisecond

func (a *app) statusCommand() *cobra.Command {
	var wait time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status [NODE]",
		Short: "Say what a running executor is doing, and why it last stopped",
		Long: "Say what a running executor is doing, and why it last stopped.\nWith no name it asks /bt_executor or, if that is not there, every executor that it can find.\n" +
			"The exit status is 1 if none is found, or a tree has met an error.",
		Example: "  bt_executor status\n  bt_executor status /robot1/bt_executor",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			args, err := a.parse(visitorName(cmd))
			if err != nil {
				return err
			}
			h, err := a.visit(args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer h.leave()
			s := &search{host: h, orOthers: len(names) == 0, found: map[string]rosmsg.Message{}}
			if err := s.start(append(names, defaultExecutor)[0]); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), wait)
			defer cancel()
			h.runUntil(ctx)
			found, err := s.answers(wait)
			if err != nil {
				return err
			}
			return printStatuses(cmd.OutOrStdout(), found, asJSON)
		},
	}
	cmd.Flags().DurationVar(&wait, "timeout", 5*time.Second, "how long to look for the executor")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array, with an object for each executor")
	return cmd
}

// search asks one executor for its status, and meanwhile the others that it hears of.
type search struct {
	*host
	wanted   string
	orOthers bool
	found    map[string]rosmsg.Message // by node; nil until it has answered
}

func (s *search) start(name string) error {
	topic, err := s.node.Resolve(path.Join(name, "status"))
	if err != nil {
		return err
	}
	s.wanted = path.Dir(topic)
	if err := s.ask(s.wanted, topic); err != nil {
		return err
	}
	_, err = s.node.Subscribe("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.Reliable, func(m rosmsg.Message) {
		name := executor.Author(m)
		if _, asked := s.found[name]; name != "" && !asked {
			_ = s.ask(name, path.Join(name, "status")) // if that is no topic's name, it is no executor
		}
	})
	return err
}

func (s *search) ask(name, topic string) error {
	s.found[name] = nil
	_, err := s.node.Subscribe(topic, "bt_executor/msg/Status", ros.Latched, func(m rosmsg.Message) {
		if s.found[name] = m; name == s.wanted {
			s.loop.Stop()
		} else if s.orOthers {
			s.loop.After(searchTime, s.loop.Stop)
		}
	})
	return err
}

// answers returns the wanted executor's or, if that is allowed, the others'.
func (s *search) answers(waited time.Duration) (found []nodeStatus, _ error) {
	maps.DeleteFunc(s.found, func(_ string, m rosmsg.Message) bool { return m == nil })
	names := slices.Sorted(maps.Keys(s.found))
	switch missing := noAnswer(s.node, s.wanted, waited); {
	case s.found[s.wanted] != nil:
		names = []string{s.wanted}
	case len(names) == 0:
		return nil, fmt.Errorf("%s, nor did any other executor; %s", missing, checkDiscovery)
	case !s.orOthers:
		return nil, fmt.Errorf("%s; these did: %s", missing, strings.Join(names, ", "))
	}
	for _, name := range names {
		found = append(found, nodeStatus{name, executor.ReadStatus(s.found[name])})
	}
	return found, nil
}
