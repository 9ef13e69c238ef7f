// Package executor is the node: it loads trees, ticks them when something has
// happened, and takes orders through the lifecycle, parameters, services and
// ~/execute_tree. It runs wholly on the node's loop, so it also runs on virtual
// time. It may import monitor, rosactions and the packages under it, goals, ros, bt and loop.
package executor
