// Package msgs embeds interface definitions: our own, and the field layouts of
// the standard ones, so that the binary works where ROS is not installed. It
// imports nothing else of this project.
package msgs

import "embed"

// Files holds <pkg>/msg/*.msg, <pkg>/srv/*.srv and <pkg>/action/*.action.
//
//go:embed */msg/*.msg */srv/*.srv */action/*.action
var Files embed.FS

// Later holds, under jazzy/ and kilted/, those whose fields differ from the release before.
//
//go:embed jazzy kilted
var Later embed.FS
