package ros

import (
	"cmp"
	"fmt"
	"log/slog"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros/rosmsg"
)

// Options says who a node is. Only Identity.Name is required.
type Options struct {
	Identity
	Remaps []Remap
	Types  *rosmsg.Registry // default: the embedded definitions
	Log    *slog.Logger     // default: discard
}

// Node is a ROS node. Its methods, and those of everything it creates, are
// called on its loop, and that is where their callbacks run. No callback comes
// from inside the call that registered it, or after its endpoint was closed.
type Node struct {
	Loop  loop.Loop
	Types *rosmsg.Registry
	Log   *slog.Logger

	transport Transport
	identity  Identity
	remaps    []Remap
	conflicts []conflict
}

// NewNode joins the ROS graph.
func NewNode(l loop.Loop, dial Dialer, opts Options) (*Node, error) {
	opts.Namespace = cmp.Or(opts.Namespace, "/")
	if err := opts.Check(); err != nil {
		return nil, err
	}
	if opts.Types == nil {
		opts.Types = rosmsg.Embedded()
	}
	transport, err := dial(opts.Identity)
	if err != nil {
		return nil, fmt.Errorf("start node %s: %w", opts.FullName(), err)
	}
	n := &Node{
		Loop: l, Types: opts.Types, Log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
		transport: transport, identity: opts.Identity, remaps: opts.Remaps,
	}
	for _, caveat := range n.Limits().Caveats {
		n.Log.Warn(caveat)
	}
	return n, nil
}

// Limits says where the node's transport falls short.
func (n *Node) Limits() Limits {
	if t, ok := n.transport.(Limited); ok {
		return t.Limits()
	}
	return Limits{}
}

// Identity is the node's name, namespace and domain.
func (n *Node) Identity() Identity { return n.identity }

// Close leaves the graph. It can take a moment (see Transport.Close), so call
// it once the loop has stopped.
func (n *Node) Close() error { return n.transport.Close() }
