// Command floor is the least that a client can do: it keeps a goal running while the battery is
// full, and cancels it in the callback of a message that says otherwise. It has no tree and no ledger.
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/google/uuid"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/fastdds"
	"bt_executor/internal/ros/rosmsg"
)

func main() {
	domain := must(strconv.Atoi(os.Getenv("ROS_DOMAIN_ID")))
	l := loop.NewReal()
	node := must(ros.NewNode(l, fastdds.Dial, ros.Options{Identity: ros.Identity{Name: "floor", Domain: domain, Localhost: true}}))
	client := must(node.WatchAction("/navigate_to_pose", ros.ActionEvents{
		Link: func() {}, Status: func([]ros.GoalStatus) {}, Feedback: func(ros.GoalID, ros.Sample) {},
	}))
	if err := client.SetType(must(node.Types.Action("nav2_msgs/action/NavigateToPose"))); err != nil {
		log.Fatal(err)
	}
	var goal ros.GoalID
	running := false
	must(node.Subscribe("/battery_status", "sensor_msgs/msg/BatteryState", ros.Reliable, func(m rosmsg.Message) {
		switch low := m.Float("percentage") <= 0.2; {
		case low && running:
			client.Cancel(goal, func(ros.CancelAnswer) {})
			running = false
		case !low && !running && client.CanSend():
			goal, running = uuid.New(), true
			client.SendGoal(must(ros.EncodeGoal(client.Type, goal, rosmsg.Message{})), func(bool) {})
		}
	}))
	l.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
