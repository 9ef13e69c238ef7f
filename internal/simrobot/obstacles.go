package simrobot

import (
	"fmt"
	"time"
)

const (
	obstacleRadius = 0.25
	personRadius   = 0.2
	// passing is how long a passer-by stays.
	passing = 3 * time.Second
)

// SetObstacle moves the one obstacle so that its near side is distance metres ahead of the lidar; 0 takes it away.
func (r *Robot) SetObstacle(distance float64) error {
	return r.place(&r.world.obstacle, distance, obstacleRadius, "an obstacle appears", "the way is clear")
}

// SetPerson has someone step in, distance metres ahead of the lidar, and stay; 0 has them leave.
func (r *Robot) SetPerson(distance float64) error {
	err := r.place(&r.world.person, distance, personRadius, "someone steps in", "they walk on")
	if err == nil {
		r.leaving.Stop()
	}
	return err
}

// PassBy is SetPerson for someone who soon leaves.
func (r *Robot) PassBy(distance float64) error {
	err := r.SetPerson(distance)
	if err == nil && distance > 0 {
		r.leaving = r.node.Loop.After(passing, func() { r.warn(r.SetPerson(0)) })
	}
	return err
}

func (r *Robot) place(o *Obstacle, distance, radius float64, comes, goes string) error {
	if distance < 0 || !finite(distance) {
		return fmt.Errorf("a distance is in metres, 0 or more, not %v", distance)
	}
	w := &r.world
	w.Remove(*o)
	if w.changes++; distance == 0 {
		r.note(goes)
	} else {
		*o = w.Ahead(w.pose, distance, radius)
		w.Obstacles = append(w.Obstacles, *o)
		r.note(fmt.Sprintf("%s %.2f m ahead", comes, distance))
	}
	r.publishScan()
	return nil
}
