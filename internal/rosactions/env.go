package rosactions

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/conditions/estop"
)

// Env is what the leaves of one node share. Keep one for as long as the node lives, so that
// a reloaded tree finds its topics' last values. To register and check leaves without
// building them, &Env{Types: types} is enough.
type Env struct {
	Node  *ros.Node
	Goals *goals.Dispatcher
	// Clock is the trees' clock, on which data ages.
	Clock bt.Clock
	// Stamp is the time for message headers. NewEnv makes it the clock's, which under use_sim_time is not that of /clock.
	Stamp func() time.Time
	// Wake asks for a tick soon. It is called between ticks, and must not tick before it returns.
	Wake  func()
	Types *rosmsg.Registry

	// Stops and LeftTo are what holds the robot and must outlive the process. Set them before a tree is built.
	// Stops is by topic, and is replaced rather than changed. HoldsChanged is called when either has changed.
	Stops        map[string]*estop.Memory
	LeftTo       string // why the robot is left to an operator, or ""
	HoldsChanged func()

	inputs        []*input
	circuits      map[string]*circuit // by topic
	motionServers []motionServer      // nil until a leaf needs them
	velocities    pool[*velocityTopic]
	publishers    pool[*publisher]
	services      pool[*service]
	actions       pool[action]
	transforms    pool[*tf.Listener]
	footprints    pool[*footprint]
	odometries    pool[*odometry]
	gauges        map[string]gauge // by topic

	// The leaves of the loaded trees that others look at.
	senders     roster[*goalLeaf]
	movers      roster[*mover]
	lookouts    roster[*scanSensor]
	backAways   roster[*backAway]
	guards      roster[*condition]
	emergencies roster[*circuit]
	stops       roster[*stop]
	deferrers   roster[struct{}] // the CheckOperator leaves

	overruled    string // see Overruled
	lastOverrule overrule
	lastUser     map[string]*goalLeaf // of each resource
	departures   uint64               // counts the goals that have set the direction of travel
	lastLeg      leg                  // of the last goal that moved the robot
	lastLegAt    time.Time
}

// NewEnv returns an Env whose leaves can run.
func NewEnv(node *ros.Node, dispatcher *goals.Dispatcher, clock bt.Clock, wake func()) *Env {
	e := &Env{
		Node: node, Goals: dispatcher, Clock: clock, Stamp: clock.Now, Wake: wake, Types: node.Types, lastUser: map[string]*goalLeaf{}, gauges: map[string]gauge{},
		HoldsChanged: func() {}, circuits: map[string]*circuit{},
	}
	dispatcher.OnIntervention(e.intervened)
	loop.Every(node.Loop, reviewPeriod, e.reviewInputs)
	return e
}

// Register adds every ROS leaf to r, Nav2's included. Like RegisterYAML, it may be called away from the loop.
func (e *Env) Register(r *bt.Registry) error {
	if err := r.Add(e.rosAction(), e.rosService(), e.rosPublish(), e.rosSubscribe(), e.rosCondition()); err != nil {
		return err
	}
	reader, root := nav2File()
	nav2, err := e.readFile(r, reader, root)
	if err != nil {
		return err
	}
	return r.Add(slices.Concat(nav2, e.navigationLeaves(), e.batteryConditions(), []bt.Spec{
		e.emergencyCondition("CheckEmergency"), e.emergencyCondition("IsEmergencyDetected"),
		e.obstacleCondition("CheckObstacle"), e.obstacleCondition("IsObstacleNear"),
		e.backAwayCondition(), e.operatorCondition(), e.emergencyProtocol(),
	})...)
}

// RegisterYAML adds the leaves of a YAML file to r, which Register has filled. They may replace
// any leaf but the built-in and the generic ones. The error joins a yamlfile.Error for
// every problem. The leaves without one are added all the same, so that trees can still be checked.
func (e *Env) RegisterYAML(r *bt.Registry, name string, data []byte) error {
	reader, root := parseFile(name, data)
	specs, err := e.readFile(r, reader, root)
	for _, s := range specs {
		r.Replace(s)
	}
	return err
}

// online makes a constructor refuse to run without a node.
func (e *Env) online(construct func(*bt.Config) (bt.Behavior, error)) func(*bt.Config) (bt.Behavior, error) {
	return func(c *bt.Config) (bt.Behavior, error) {
		if e.Node == nil {
			return nil, errors.New("it needs a ROS node to run")
		}
		return construct(c)
	}
}

// Server is an action or service server that a loaded leaf uses.
type Server struct {
	Name      string // resolved
	Type      string
	Kind      string // "action" or "service"
	Available bool
	Mismatch  error // names the type of a server that has only its name
}

// Servers lists the servers of the trees that are loaded, by name.
func (e *Env) Servers() []Server {
	var servers []Server
	for _, a := range e.actions.all() {
		servers = append(servers, Server{a.name, a.typeName, "action", e.Goals.Available(a.name), e.Goals.Mismatch(a.name)})
	}
	for _, s := range e.services.all() {
		servers = append(servers, Server{s.Name, s.Type.Name, "service", s.Ready(), s.Mismatch()})
	}
	slices.SortStableFunc(servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
	return servers
}
