// Package rosactions holds the leaves that act: those that send goals, call services and publish, and the emergency stop.
// CheckOperator is here too, since it watches goals and no topic.
// Start with navigate_to_goal.go, which has the Halt of every leaf that sends a goal.
//
// Senders, Services, Publishers and Stops each hold what one kind of leaf shares for as long as its node lives, and declare that kind.
// The declarations of a nil one can be checked and described, but not built. Everything runs on the node's loop.
//
// An operator is a person who cancels our goals or sends their own, and so overrules a leaf; their turn lasts until the robot
// is taken back. A veto is a guard's reason for a leaf not to drive. A tier is a motion server's place in Nav2.
// The package may import course, inputs, bind, goals, ros, bt and loop.
package rosactions
