package nav2

import (
	"errors"
	"sync"

	"bt_executor/config"
	"bt_executor/internal/bt"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions"
	"bt_executor/internal/rosactions/leaffile"
)

// clients is parsed once, since every reload and every scenario reads it.
var clients = sync.OnceValue(func() leaffile.Parsed { return leaffile.Parse("nav2_nodes.yaml", config.Nav2Nodes) })

// addClients adds the leaves that call Nav2's servers: AvoidObstacle, IsPathValid, and those of config/nav2_nodes.yaml.
func (s *Set) addClients(r *bt.Registry, types *rosmsg.Registry) error {
	avoid := s.Senders.Move(types, "backup", "nav2_msgs/action/BackUp", s.Conditions.ReverseVeto, &bind.Derived{
		Name: "AvoidObstacle",
		Doc: "Backs away with Nav2's BackUp. A halt cancels the goal. " +
			"It stops and waits while an obstacle condition has no usable scan, or sees obstacles both behind and ahead. " +
			"It fails if there is an obstacle only behind the robot.",
		Ports: []bind.DerivedPort{
			{Port: bt.Port{Name: "distance", Default: conditions.BackAwayDistance, Doc: "Metres to back up."}, To: "goal.target.x"},
			{Port: bt.Port{Name: "speed", Default: "0.1", Doc: "Metres a second."}, To: "goal.speed"},
			{Port: bt.Port{Name: "time_allowance", Default: "10", Doc: "How long Nav2 may take."}, To: "goal.time_allowance"},
		},
	})
	if err := errors.Join(r.Add(avoid), addIsPathValid(r, types), clients().Register(r, types)); err != nil {
		return err
	}
	s.addHabits(r)
	return nil
}
