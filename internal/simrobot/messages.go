package simrobot

import (
	"math"
	"time"

	"bt_executor/internal/ros/rosmsg"
)

// This file makes what a robot's drivers publish.

// The map and odom frames coincide.
const (
	mapFrame   = "map"
	odomFrame  = "odom"
	bodyFrame  = "base_link"
	lidarFrame = "laser"
)

const (
	scanRays           = 360
	scanStep           = 2 * math.Pi / scanRays
	rangeMin, rangeMax = 0.05, 8.0
)

func header(now time.Time, frame string) rosmsg.Message {
	return rosmsg.Message{"stamp": rosmsg.Stamp(now), "frame_id": frame}
}

// mounted reports whether the lidar has a frame of its own, and so needs TF.
func (f *Floor) mounted() bool { return f.Lidar != Pose{} }

// Scan is the sensor_msgs/LaserScan of a robot. It follows REP 117: +Inf where nothing
// is in range, and -Inf where something is too near to measure.
func (f *Floor) Scan(now time.Time, robot Pose) rosmsg.Message {
	lidar, ranges := robot.carrying(f.Lidar), make([]float32, scanRays)
	for i := range ranges {
		distance := f.rangeOf(Pose{X: lidar.X, Y: lidar.Y, Yaw: lidar.Yaw - math.Pi + float64(i)*scanStep})
		if distance > rangeMax {
			distance = math.Inf(1)
		} else if distance < rangeMin {
			distance = math.Inf(-1)
		}
		ranges[i] = float32(distance)
	}
	return rosmsg.Message{
		"header": header(now, either(f.mounted(), lidarFrame, bodyFrame)), "angle_min": -math.Pi, "angle_max": math.Pi - scanStep, "angle_increment": scanStep,
		"scan_time": sensorPeriod.Seconds(), "range_min": rangeMin, "range_max": rangeMax, "ranges": ranges,
	}
}

// Odometry is the nav_msgs/Odometry of a robot, which drives at speed m/s and turns at turn rad/s.
func Odometry(now time.Time, robot Pose, speed, turn float64) rosmsg.Message {
	return rosmsg.Message{
		"header": header(now, odomFrame), "child_frame_id": bodyFrame,
		"pose": rosmsg.Message{"pose": robot.message()}, "twist": rosmsg.Message{"twist": velocity{speed, turn}.message()},
	}
}

// MovingFrames is the tf2_msgs/TFMessage that says where a robot is.
func MovingFrames(now time.Time, robot Pose) rosmsg.Message {
	return rosmsg.Message{"transforms": []rosmsg.Message{transform(now, odomFrame, bodyFrame, robot)}}
}

// StaticFrames is the tf2_msgs/TFMessage for the rest.
func (f *Floor) StaticFrames(now time.Time) rosmsg.Message {
	return rosmsg.Message{"transforms": []rosmsg.Message{
		transform(now, mapFrame, odomFrame, Pose{}), transform(now, bodyFrame, "base_footprint", Pose{}), transform(now, bodyFrame, lidarFrame, f.Lidar),
	}}
}

func transform(now time.Time, parent, child string, p Pose) rosmsg.Message {
	pose := p.message()
	return rosmsg.Message{
		"header": header(now, parent), "child_frame_id": child,
		"transform": rosmsg.Message{"translation": pose["position"], "rotation": pose["orientation"]},
	}
}

// footprint is the geometry_msgs/PolygonStamped that Nav2's local costmap makes of a round robot.
func (f *Floor) footprint(now time.Time, robot Pose) rosmsg.Message {
	points := make([]rosmsg.Message, 16)
	for i := range points {
		p := Pose{X: robot.X, Y: robot.Y, Yaw: robot.Yaw + 2*math.Pi*float64(i)/float64(len(points))}.ahead(f.Radius)
		points[i] = rosmsg.Message{"x": p.X, "y": p.Y}
	}
	return rosmsg.Message{"header": header(now, odomFrame), "polygon": rosmsg.Message{"points": points}}
}
