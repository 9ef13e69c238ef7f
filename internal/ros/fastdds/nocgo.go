//go:build !cgo

package fastdds

import (
	"errors"

	"bt_executor/internal/ros"
)

// Name is the transport's name for people.
const Name = "none (built with CGO_ENABLED=0)"

// Dial fails: Fast DDS is reached through cgo, which this build lacks.
func Dial(ros.Identity) (ros.Transport, error) {
	return nil, errors.New("this binary cannot join ROS: it was built with CGO_ENABLED=0; " +
		"build it again with cgo, as make build does")
}
