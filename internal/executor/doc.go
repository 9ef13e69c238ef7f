// Package executor is the node: it loads trees, ticks them when something has
// happened, and takes orders through the lifecycle, parameters, services and
// ~/execute_tree. It runs on the node's loop, and builds trees aside from it, so it also runs on
// virtual time. It may import monitor, rosactions and the packages under it, goals, ros, bt and loop.
package executor
