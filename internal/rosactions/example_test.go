package rosactions_test

import (
	"fmt"
	"math"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
	"bt_executor/internal/ros/rosmsg"
)

// turnTo declares a leaf with logic of its own: it works out the shorter way round, and has Nav2 turn that far.
func turnTo(dispatcher *goals.Dispatcher) bt.Spec {
	return bt.Spec{
		Name: "TurnTo", Kind: bt.KindAction,
		Doc: "Turns to a heading, the shorter way round.",
		Ports: []bt.Port{
			{Name: "from", Type: bt.Double, Required: true, Doc: "The present heading, in degrees."},
			{Name: "to", Type: bt.Double, Required: true, Doc: "The wanted heading, in degrees."},
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			// This may run beside another tree's ticks, so it touches nothing but its own node.
			request := goals.Request{Owner: c.Node.Name(), Node: c.Node.UID(), Resource: "base"}
			from, to := bt.Input[float64](c, "from"), bt.Input[float64](c, "to")
			c.OnOpen(func(o *bt.Opening) {
				route, err := dispatcher.Open("spin", "nav2_msgs/action/Spin", nav2.Habits{})
				if !o.Failed(err) {
					request.Route = route
					o.OnClose(func() { dispatcher.Close(route) })
				}
			})
			var goal *goals.Goal
			return &bt.Action{
				Start: func(n *bt.Node) bt.Status {
					yaw := math.Remainder(to.Must(n)-from.Must(n), 360) * math.Pi / 180
					var err error
					if goal, err = dispatcher.Start(request, rosmsg.Message{"target_yaw": yaw}, nil); err != nil {
						return n.Fail(err.Error())
					}
					return bt.Running
				},
				Running: func(n *bt.Node) bt.Status {
					switch goal.Outcome() {
					case ledger.Succeeded:
						return bt.Success
					case ledger.Failed:
						return n.Fail(goal.Reason())
					}
					return bt.Running
				},
				// The ledger keeps cancelling until the server says that the goal is over.
				Halted: func(_ *bt.Node, cause string) { dispatcher.Abandon(goal, cause) },
			}, nil
		},
	}
}

// A leaf in Go sends a goal, and a halt cancels it. The bus is in memory, and time is virtual.
func Example_leafInGo() {
	clock := loop.NewVirtual()
	bus := membus.New(clock)
	join := func(name string) *ros.Node {
		return must(ros.NewNode(clock, bus.Dial, ros.Options{Identity: ros.Identity{Name: name}, Types: rosmsg.Embedded()}))
	}
	must(join("robot").ServeAction("spin", "nav2_msgs/action/Spin", ros.ActionHandler{
		Goal: func(g *ros.ServerGoal) {
			fmt.Printf("robot: turning by %.2f rad\n", g.Goal.Float("target_yaw"))
			g.Accept()
		},
		Canceling: func(g *ros.ServerGoal) {
			fmt.Println("robot: stopped")
			g.Finish(ros.GoalCanceled, nil)
		},
	}))

	registry := builtin.Registry()
	registry.Replace(turnTo(goals.NewDispatcher(join("bt_executor"), goals.Options{})))
	xml := `<Timeout msec="1500"> <TurnTo from="350" to="80"/> </Timeout>`
	doc, _ := btxml.Load("turn.xml", []byte(xml), btxml.Options{Registry: registry})
	tree := must(doc.Instantiate("", nil, clock))
	if err := tree.Open(); err != nil {
		panic(err)
	}
	for range 3 {
		fmt.Println(must(tree.Tick()))
		clock.RunFor(time.Second)
	}
	// Output:
	// RUNNING
	// robot: turning by 1.57 rad
	// RUNNING
	// FAILURE
	// robot: stopped
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
