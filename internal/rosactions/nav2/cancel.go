package nav2

import (
	"errors"

	"bt_executor/internal/bt"
)

// addCancels adds the leaves that cancel the goals on one of Nav2's servers.
func (s *Set) addCancels(r *bt.Registry) (err error) {
	const (
		succeeds = "A leaf of this tree whose goal it ends succeeds."
		fails    = "A leaf of this tree whose goal it ends fails, since the robot has not arrived."
	)
	for _, c := range []struct{ name, action, typeName, sibling string }{
		{"CancelControl", "follow_path", "FollowPath", fails},
		{"CancelComputeAndTrackRoute", "compute_and_track_route", "ComputeAndTrackRoute", fails},
		{"CancelSpin", "spin", "Spin", succeeds},
		{"CancelBackUp", "backup", "BackUp", succeeds},
		{"CancelDriveOnHeading", "drive_on_heading", "DriveOnHeading", succeeds},
		{"CancelWait", "wait", "Wait", succeeds},
		{"CancelAssistedTeleop", "assisted_teleop", "AssistedTeleop", succeeds},
	} {
		doc := "Cancels the goals on " + c.action + ", whoever sent them. It succeeds once the server has answered, or at once if that has no goal. " + c.sibling
		spec := s.Senders.Cancel(c.name, doc, c.action, "nav2_msgs/action/"+c.typeName)
		spec.Ports = append(spec.Ports, serverTimeoutPort)
		err = errors.Join(err, r.Add(spec))
	}
	return err
}
