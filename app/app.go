// Package app is bt_executor as a library. A binary with leaves of your own has every subcommand, and its main is one call:
//
//	func main() { app.Main(nearest, turnTo) }
//
// With go build it speaks DDS itself. The script rclgo/build makes the same source into a binary on the sourced ROS 2.
package app

import (
	"io"
	"os"

	"bt_executor/internal/cli"
	"bt_executor/internal/rosactions/function"
	"bt_executor/leaf"
)

// Main runs the process's command line, and exits with its status. The node starts the binary a second time as
// its guardian, so do nothing before this call that may be done only once, such as to open a device.
func Main(leaves ...leaf.Leaf) { os.Exit(cli.Main(transport, declarations(leaves)...)) }

// Run runs a subcommand such as validate or test, and returns its exit status. It is for a Go test of your trees.
func Run(args []string, stdout, stderr io.Writer, leaves ...leaf.Leaf) int {
	return cli.Run(transport, args, os.Stdin, stdout, stderr, declarations(leaves)...)
}

func declarations(leaves []leaf.Leaf) (functions []function.Function) {
	for _, l := range leaves {
		functions = append(functions, function.Of(l))
	}
	return functions
}
