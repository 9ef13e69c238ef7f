package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/simrobot"
)

// demo is the executor and the simulated robot, each a node with its own loop and DDS participant.
type demo struct {
	stay      bool
	port      uint16
	recordDir string

	timeline *timeline
	world    *host
	robot    *simrobot.Robot
	view     atomic.Pointer[story.Map]
}

func (a *app) demoCommand() *cobra.Command {
	d := &demo{}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play the shipped mission against the simulated robot",
		Long: "Play the shipped mission in the simulated office: drive, stop for a person, pass a door,\n" +
			"run low, stop in an emergency, dock at the wall. It stays on loopback, in a ROS domain and a namespace of its own,\nso it cannot move a real robot. It fails if a goal is still running at the end.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(a, cmd) },
	}
	cmd.Flags().BoolVar(&d.stay, "stay", false, "keep running afterwards, and take commands")
	cmd.Flags().Uint16Var(&d.port, "port", 0, "the live page's port (default: any free one)")
	cmd.Flags().StringVar(&d.recordDir, "record", "", "write a recording into this `folder`")
	return cmd
}

// demoArgs keeps a node away from every real one: the domain is not the user's, and
// no one else's servers are in the namespace. Of the user's network settings only security applies,
// since the others can only keep the two nodes apart.
func demoArgs(name string) *rosargs.Args {
	user, _, _ := network.Read(os.Getenv, "") // its error is about profiles
	domain := 49
	if strings.TrimLeft(os.Getenv("ROS_DOMAIN_ID"), " 0") == "49" {
		domain = 48
	}
	return &rosargs.Args{
		Identity: ros.Identity{
			Name: name, Namespace: fmt.Sprintf("/demo%d", os.Getpid()), Domain: domain, Localhost: true,
			Network: network.Settings{Security: user.Security},
		},
		LogLevel: slog.LevelError,
	}
}

func (d *demo) run(a *app, cmd *cobra.Command) error {
	ctx, release := interruptible(cmd.Context())
	defer release()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if d.recordDir != "" { // the node would only warn, and the demo hides its warnings
		if err := os.MkdirAll(d.recordDir, 0o755); err != nil {
			return fmt.Errorf("--record: %w", err)
		}
	}
	journal, err := os.MkdirTemp("", "bt_executor-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(journal)

	args := demoArgs("bt_executor")
	args.Overrides = []params.Override{
		{Name: "blackboard.goal", Value: "7.2;1.6;0"}, {Name: "blackboard.base", Value: "0;0;3.14"},
		{Name: "journal_dir", Value: journal}, {Name: "record", Value: d.recordDir != ""}, {Name: "record_dir", Value: d.recordDir},
	}
	d.timeline = newTimeline(cmd.OutOrStdout(), args.Identity.Namespace)
	defer d.timeline.close()
	if err := d.makeWorld(a, cmd.ErrOrStderr()); err != nil {
		return err
	}
	defer d.world.leave()
	worldStopped := make(chan struct{})
	go func() {
		defer close(worldStopped)
		d.world.loop.Run()
	}()

	var playErr error // the world's loop owns it
	opts := executor.Options{
		Params:      executor.Parameters(),
		PageAddress: fmt.Sprintf("127.0.0.1:%d", d.port), Map: d.view.Load, OnEntry: d.timeline.entry,
	}
	err = a.execute(ctx, args, cmd.ErrOrStderr(), opts, func(h *host, e *executor.Executor) {
		d.timeline.say("Live page: " + e.PageURL())
		d.world.loop.Post(func() {
			d.play(acts, func(err error) {
				if playErr = err; err != nil || !d.stay {
					end(errors.New("the demo is over"))
					return
				}
				d.takeCommands(cmd.InOrStdin(), h, opts.Params)
			})
		})
	})
	d.world.loop.Stop()
	<-worldStopped
	if err != nil && !errors.Is(err, errReported) { // it never began
		return errors.New(strings.ReplaceAll(err.Error(), "monitor_port", "--port"))
	}

	counts := d.robot.Counts()
	d.timeline.say("\n" + tally(counts))
	if counts.Running > 0 {
		err = errors.New("a goal was left running")
	}
	return errors.Join(playErr, err)
}

func (d *demo) makeWorld(a *app, console io.Writer) (err error) {
	if d.world, err = a.join(demoArgs("sim_robot"), console); err != nil {
		return err
	}
	office := simrobot.Office()
	if d.robot, err = simrobot.New(d.world.node, simrobot.Options{Floor: &office, Start: office.Base, Speed: 0.8, Observe: d.timeline.event}); err != nil {
		d.world.leave()
		return err
	}
	loop.Every(d.world.loop, 50*time.Millisecond, func() { d.view.Store(mapOf(d.robot.Snapshot())) })
	return nil
}

// takeCommands lets a person play: the robot's own commands, and a new goal for the mission.
func (d *demo) takeCommands(typed io.Reader, node *host, parameters *params.Set) {
	help := fmt.Sprintf("%-26s%s\n%s", "goal X Y [YAW]", "send the robot somewhere", simrobot.Help())
	d.timeline.say("\nYour turn. Type one of these, or Ctrl-C to end:\n" + help + "\n")
	complain := func(err error) {
		if err != nil {
			d.timeline.say(err.Error())
		}
	}
	go readLines(typed, func(line string) {
		switch words := strings.Fields(strings.ReplaceAll(strings.ToLower(line), ";", " ")); {
		case len(words) == 0:
		case words[0] == "help":
			d.timeline.say(help)
		case words[0] == "goal" && len(words) != 3 && len(words) != 4:
			d.timeline.say("goal takes two or three numbers: goal 6 -0.5")
		case words[0] == "goal":
			pose := append(words[1:], "0")[:3]
			node.loop.Post(func() { complain(parameters.Put("blackboard.goal", pose)) })
		default:
			d.world.loop.Post(func() { complain(d.robot.Command(line)) })
		}
	})
}

func mapOf(s simrobot.Snapshot) *story.Map {
	m := &story.Map{Robot: story.Pose(s.Pose), Goal: (*story.Pose)(s.Goal), Base: (*story.Pose)(&s.Base)}
	for _, obstacle := range s.Obstacles {
		m.Obstacles = append(m.Obstacles, story.Obstacle(obstacle))
	}
	for _, wall := range s.Walls {
		m.Walls = append(m.Walls, story.Wall(wall))
	}
	return m
}
