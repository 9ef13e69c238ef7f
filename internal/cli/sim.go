package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/loop"
	"bt_executor/internal/simrobot"
)

var floors = map[string]func() simrobot.Floor{"open": simrobot.Open, "office": simrobot.Office}

func (a *app) simCommand() *cobra.Command {
	var opts simrobot.Options
	var commands []string
	var world string
	cmd := &cobra.Command{
		Use:   "sim [--ros-args ...]",
		Short: "Run a simulated robot that behaves as Nav2 does",
		Long: "Run a simulated robot. It serves navigate_to_pose and backup, and publishes scan,\nbattery_state, odom and emergency_stop. Its base is at 0;0, where it starts.\n\n" +
			"The office has two rooms, a door at 3.55;1 and an aisle at 6;-0.5. There the robot plans its way,\nits lidar is off-centre and turned, and it publishes TF. Its base is 0;0;3.14, facing a wall.\n\n" +
			"Type these while it runs, or publish them on ~/command:\n\n" + simrobot.Help(),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Speed == 0 || opts.Drain == 0 { // which the robot would take for its defaults
				return errors.New("--speed and --drain must be above 0")
			}
			if floors[world] == nil {
				return fmt.Errorf("--world is open or office, not %.40q", world)
			}
			opts.Floor = new(floors[world]())
			opts.Start = opts.Floor.Base
			args, err := a.parse("sim_robot")
			if err != nil {
				return err
			}
			for _, o := range args.Overrides {
				args.Warnings = append(args.Warnings, o.Origin+": ignored: the simulated robot has no parameters; see bt_executor sim --help")
			}
			ctx, release := interruptible(cmd.Context())
			defer release()
			h, err := a.join(args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer h.leave()
			opts.Observe = func(event simrobot.Event) {
				if !event.Inner || event.Kind == simrobot.Leaked {
					h.node.Log.Info(event.String())
				}
			}
			robot, err := simrobot.New(h.node, opts)
			if err != nil {
				return err
			}
			for _, line := range commands {
				if err := robot.Command(line); err != nil {
					return fmt.Errorf("--do: %w", err)
				}
			}
			h.node.Log.Info("the robot is ready; type help for its commands")
			go readLines(cmd.InOrStdin(), func(line string) {
				h.loop.Post(func() {
					if err := robot.Command(line); err != nil {
						h.node.Log.Warn(err.Error())
					}
				})
			})
			h.runUntil(lingering(ctx, h.loop, robot))
			counts := robot.Counts()
			if fmt.Fprintln(cmd.OutOrStdout(), tally(counts)); counts.Running > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "The simulated robot was ended in mid-drive, and no cancel had stopped it %v later.\n", lingerLimit)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&world, "world", "open", "the floor: open or office")
	cmd.Flags().BoolVar(&opts.NoNavigator, "no-navigator", false, "leave navigate_to_pose to bt_executor navigator, and serve the planners and recoveries that it calls")
	cmd.Flags().Float64Var(&opts.Speed, "speed", 0.5, "metres a second")
	cmd.Flags().Float64Var(&opts.Drain, "drain", 0.01, "the share of the battery that a metre uses")
	cmd.Flags().StringArrayVar(&commands, "do", nil, "a `command` to obey at the start; may be repeated")
	return cmd
}

const (
	// lingerLimit is below the 5 s that ros2 launch waits before it sends a further signal.
	lingerLimit = 2 * time.Second
	lingerStep  = 100 * time.Millisecond
)

// lingering ends after ctx, once the robot's goals have ended. Ctrl-C under ros2 launch reaches
// the robot and the executor together, and the executor's cancel must still find a server.
func lingering(ctx context.Context, l loop.Loop, robot *simrobot.Robot) context.Context {
	later, end := context.WithCancel(context.Background())
	var look func(left time.Duration)
	look = func(left time.Duration) {
		if robot.Counts().Running == 0 || left <= 0 {
			l.After(lingerStep, end) // for the client to hear of it
			return
		}
		l.After(lingerStep, func() { look(left - lingerStep) })
	}
	context.AfterFunc(ctx, func() { l.Post(func() { look(lingerLimit) }) })
	return later
}

// readLines hands on what a person types, until there is no more.
func readLines(r io.Reader, take func(line string)) {
	signal.Ignore(syscall.SIGTTIN) // a background job's read then fails, rather than stop the process
	for lines := bufio.NewScanner(r); lines.Scan(); {
		take(lines.Text())
	}
}

func tally(c simrobot.Counts) string {
	running, inner := c.Accepted-c.Cancelled-c.Succeeded-c.Aborted, ""
	if c.Running > running {
		inner = " The controller is still following a path."
	}
	return fmt.Sprintf("The server's count of goals: %d accepted, %d cancelled, %d succeeded, %d aborted, %d still running.%s", c.Accepted, c.Cancelled, c.Succeeded, c.Aborted, running, inner)
}
