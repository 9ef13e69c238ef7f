// Package config embeds the files that the binary needs wherever it is installed.
// It imports nothing of this project.
package config

import _ "embed"

// Mission is mission.xml, the tree that runs if no other is named.
//
//go:embed mission.xml
var Mission []byte

// Navigator is navigator.xml, the navigator's trees where Nav2's own are not installed.
//
//go:embed navigator.xml
var Navigator []byte

// Nav2Nodes is nav2_nodes.yaml, the leaves with the names and ports of Nav2's.
//
//go:embed nav2_nodes.yaml
var Nav2Nodes []byte
