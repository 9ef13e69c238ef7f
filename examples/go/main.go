// Command my_robot is bt_executor with four leaves of its own. Copy this folder to start your package.
package main

import (
	"bt_executor/app"
	"bt_executor/leaf"
)

var leaves = []leaf.Leaf{
	leaf.Async("Nearest", nearest).Doc("Picks the nearest of some poses."),
	leaf.Condition("CanReach", canReach).Doc("Succeeds if the charge lasts for a distance."),
	leaf.Service("SetBase", ownParameters, setBase).Doc("Sets the parameter blackboard.base."),
	leaf.Action("Approach", navigator, approach).Doc("Drives to just before a pose, and faces it."),
}

func main() { app.Main(leaves...) }
