package app

import (
	"bt_executor/internal/cli"
	"bt_executor/internal/ros/fastdds"
)

// transport is all that this file has, since rclgo/build puts another in its place.
var transport = cli.Transport{Name: fastdds.Name, Dial: fastdds.Dial}
