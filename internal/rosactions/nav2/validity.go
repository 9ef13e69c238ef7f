package nav2

import (
	"errors"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/bind"
)

var validityServer = rosactions.Server{
	Kind: rosactions.ServiceKind, Name: "is_path_valid", Type: "nav2_msgs/srv/IsPathValid",
	Set: map[string]string{"wait_for_server": "1", "timeout": "1"},
}

func addIsPathValid(r *bt.Registry, types *rosmsg.Registry) error {
	access, err := validityServer.Access(r)
	if err != nil {
		return err
	}
	path, err := types.Message("nav_msgs/msg/Path")
	if err != nil {
		return err
	}
	whole, _ := path.Field("") // which every type has
	return r.Add(bt.Spec{
		Name: "IsPathValid", Kind: bt.KindCondition,
		Doc: "Asks Nav2's planner whether a path is still free. It is RUNNING until the answer comes. " +
			"It fails if there is no path, if the path is empty, or if the service is_path_valid does not appear or answer within 1 s. " +
			"While its result lets a later branch of a reactive node run, it asks again ten times a second without interrupting that branch.",
		Ports: []bt.Port{
			{Name: "path", Type: bind.FieldType(whole), Required: true, Tolerant: true, Doc: "The path."},
			{Name: "max_cost", Type: bt.Uint, Default: "253", Doc: "The cost from which a cell blocks the path. It does nothing before Kilted."},
			{Name: "consider_unknown_as_obstacle", Type: bt.Bool, Default: "false", Doc: "Whether an unknown cell blocks the path. It does nothing before Kilted."},
			serverTimeoutPort,
		},
		Check: access.Check,
		Asks:  func(*bt.Element) bool { return true },
		New: func(c *bt.Config) (bt.Behavior, error) {
			client, err := access.Client(c, nil)
			return &validity{
				client: client, path: bt.Input[any](c, "path"),
				maxCost: bt.Input[int](c, "max_cost"), unknownBlocks: bt.Input[bool](c, "consider_unknown_as_obstacle"),
			}, err
		},
	})
}

// validity differs from a RosService in that silence is an answer, and stands as one: else each new try would halt the planner.
type validity struct {
	bt.Question
	client        rosactions.Client
	path          *bt.Reader[any]
	maxCost       *bt.Reader[int]
	unknownBlocks *bt.Reader[bool]

	asking bool
	flaw   string // by the last answer
	gap    bt.Timer
}

func (v *validity) Tick(n *bt.Node) bt.Status {
	_, stands := v.Stands(n)
	if !stands && n.Status() != bt.Running {
		v.Halt(n, "") // a renewal is left from an earlier round
	}
	path, flaw := v.read()
	if flaw != "" {
		return v.conclude(n, flaw)
	}
	if !v.asking && (!stands || v.gap.Expired(n)) {
		v.asking = true
		v.client.Begin(rosmsg.Message{
			"path": path, "max_cost": rosmsg.IfDefined{Value: v.maxCost.Must(n)},
			"consider_unknown_as_obstacle": rosmsg.IfDefined{Value: v.unknownBlocks.Must(n)},
		}, nil)
	}
	if !v.asking {
		return v.repeat(n)
	}
	reply, over := v.client.Step(n)
	if over {
		v.gap.Start(n, bt.AskGap)
	}
	switch {
	case !over && stands:
		return v.repeat(n)
	case !over:
		n.Say(v.client.Waiting(n))
		return v.Await(n)
	case reply.Unanswered:
		return v.conclude(n, reply.Failure)
	case !reply.Message.Bool("is_valid"):
		return v.conclude(n, "the path is blocked")
	}
	return v.conclude(n, "")
}

// read says why there is nothing to ask about, or returns the path.
func (v *validity) read() (_ rosmsg.Message, flaw string) {
	value, err := v.path.Get()
	switch path, _ := value.(rosmsg.Message); {
	case err != nil && !errors.Is(err, bt.ErrNoValue):
		return nil, err.Error()
	case len(path.List("poses")) == 0:
		return nil, "there is no path"
	default:
		return path, ""
	}
}

func (v *validity) conclude(n *bt.Node, flaw string) bt.Status {
	v.Halt(n, "")
	v.flaw = flaw
	return v.repeat(n)
}

func (v *validity) repeat(n *bt.Node) bt.Status {
	if v.Give(n); v.flaw != "" {
		return n.Fail(v.flaw)
	}
	n.Say("the path is free")
	return bt.Success
}

func (v *validity) Halt(_ *bt.Node, cause string) {
	v.client.Drop(cause)
	v.asking = false
}
