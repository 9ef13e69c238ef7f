package executor

import (
	"errors"
	"fmt"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// ErrNamesake is why an executor ends that is not the first of its name.
var ErrNamesake = errors.New("another executor of this name is running; stop it, or give this one its own name or namespace")

// claimName tells when this executor started, and ends it if a namesake started earlier.
// A killed one stays in the ROS graph for a time, but delivers no message.
func (e *Executor) claimName() error {
	const topic, typeName = "~/_started", "builtin_interfaces/msg/Time"
	started := e.node.Loop.Now()
	claim, err := e.node.Advertise(topic, typeName, ros.Latched)
	if err != nil {
		return err
	}
	e.claim = claim
	_, err = e.node.Subscribe(topic, typeName, ros.QoS{Latched: true, Depth: 10}, func(m rosmsg.Message) {
		name := e.node.Identity().FullName()
		switch theirs := (rosmsg.Message{"at": m}).Time("at"); {
		case theirs.After(started):
			e.log.Warn("a second executor has started as " + name + ", and will refuse to run")
		case theirs.Before(started) && e.opts.Finished != nil:
			e.refusal = fmt.Errorf("%s: %w", name, ErrNamesake)
			e.deactivate("it is not the first executor of its name")
			e.opts.Finished(e.refusal)
		}
	})
	return errors.Join(err, claim.Write(rosmsg.Stamp(started)))
}
