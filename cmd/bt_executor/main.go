// Command bt_executor is the node and its tools, with no leaves but the shipped ones.
package main

import "bt_executor/app"

func main() { app.Main() }
