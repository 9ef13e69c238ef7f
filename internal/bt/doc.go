// Package bt is the behavior tree engine: nodes, ports, the blackboard, ticks and halts.
//
// A node type is declared once, as a [Spec], and kept in a [Registry]. Package btxml reads a
// file into checked [Element] values, [Build] turns those into a [Tree], and the tree's owner
// opens it and calls [Tree.Tick]. Package builtin holds the standard controls, decorators and actions.
//
// Any goroutine may build a tree, and then hands it and its blackboard to the one that owns them. The engine starts no goroutine and no timer,
// and takes no lock. Ports and scripts are bound to their blackboard cells when the tree is
// built, so a tick in which nothing changes looks nothing up and allocates nothing.
//
// The package knows nothing of ROS or XML. Of the project it imports only script.
package bt
