// Package goals sees every ROS goal through to its end.
//
// A leaf only says that it wants a goal (Start), or no longer does (Abandon). The ledger decides when to
// send, cancel and ask again, under the nav2 policy, and the Dispatcher carries that out on a node.
// The package may import ledger, liveness, nav2, ros and loop, and knows nothing of behavior trees.
package goals
