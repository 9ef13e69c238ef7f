package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"time"

	"github.com/spf13/cobra"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
)

// This file has what the commands that call a running executor share.

const (
	defaultExecutor = "bt_executor"
	checkDiscovery  = "check that it runs, and ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY and the discovery settings"
)

// visitorName is that of a command's own node. The underscore hides it.
func visitorName(cmd *cobra.Command) string {
	return fmt.Sprintf("_bt_executor_%s_%d", cmd.Name(), os.Getpid())
}

// visit is join for a node that only calls others.
func (a *app) visit(args *rosargs.Args, console io.Writer) (*host, error) {
	args.NoRosout = true
	return a.join(args, console)
}

// approach is visit for a command that changes something, and also returns the executor's full name.
// It refuses whatever looks meant for the executor but would be ignored, since the default one would then be changed by mistake.
func (a *app) approach(cmd *cobra.Command, name string) (_ *host, fullName string, _ error) {
	if len(a.bare) > 0 {
		return nil, "", withHelp(cmd, fmt.Errorf("%s takes no NAME:=VALUE, as in %s:=", cmd.Name(), a.bare[0]))
	}
	args, err := a.parse(visitorName(cmd))
	switch {
	case err != nil:
		return nil, "", err
	case len(args.Overrides) > 0:
		return nil, "", withHelp(cmd, errors.New(cmd.Name()+" takes no parameters"))
	case args.Identity.Name != visitorName(cmd):
		return nil, "", withHelp(cmd, errors.New("__node does not name the executor"))
	}
	if err := ros.CheckName(name); err != nil {
		return nil, "", err
	}
	if !path.IsAbs(name) {
		name = path.Join(args.Identity.Namespace, name)
	}
	h, err := a.visit(args, cmd.ErrOrStderr())
	return h, name, err
}

// waits bound a command that changes something.
type waits struct {
	timeout  time.Duration // for the executor to be found
	patience time.Duration // for its answer after that
}

func (w *waits) addFlags(cmd *cobra.Command, patienceFor string) {
	cmd.Flags().DurationVar(&w.timeout, "timeout", 5*time.Second, "how long to look for the executor")
	cmd.Flags().DurationVar(&w.patience, "patience", time.Minute, "how long to wait for "+patienceFor)
}

func (w *waits) check() error {
	if w.timeout <= 0 || w.patience <= 0 {
		return errors.New("--timeout and --patience must be above 0")
	}
	return nil
}

func noAnswer(node *ros.Node, name string, waited time.Duration) string {
	return fmt.Sprintf("%s did not answer in ROS domain %d within %v", name, node.Identity().Domain, waited)
}

// notFound says why nothing was sent. mismatch is that of the client, or nil.
func notFound(node *ros.Node, name string, waited time.Duration, mismatch error) error {
	if mismatch != nil {
		return fmt.Errorf("nothing was sent: %w", mismatch)
	}
	return fmt.Errorf("nothing was sent: %s; %s", noAnswer(node, name, waited), checkDiscovery)
}
