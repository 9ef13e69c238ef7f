// Package transport is the ros.Transport for machines with ROS 2, on
// whichever RMW is configured. It may import ros and rclgo.
//
// rclgo owns the context, the node and the endpoints. It has no graph events, no
// wait set that can grow and no calls that do not block, so for those this
// package reaches rcl through the handles inside rclgo's objects.
//
// Messages are bytes, so no Go code is generated; but each type's C libraries
// must be installed.
package transport
