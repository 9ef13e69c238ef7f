// Package script is the expression language of BehaviorTree.CPP 4.10, with the
// values and blackboard cells that it works on. docs/scripts.md is its reference.
//
// A script is compiled once, bound once to its cells, and from then on runs
// without lookups. Of the project, the package imports only what knows no trees.
package script
