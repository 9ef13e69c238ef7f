package conditions

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/corridor"
)

// defaultRadius is small, since what lies inside an outline is never an obstacle.
const defaultRadius = 0.15

var defaultOutline = corridor.Circle(defaultRadius)

var bodyPorts = []bt.Port{
	{Name: "radius", Type: metres, Doc: "The radius of a round robot. Without radius or footprint, the outline comes from footprint_topic, and is a circle of radius 0.15 until that has a message."},
	{Name: "footprint", Type: bt.TextType("corners", corridor.ParseOutline), Doc: "The robot's corners, as in Nav2: [[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]."},
	{Name: "footprint_topic", Type: bind.Name, Default: "local_costmap/published_footprint", Doc: "A geometry_msgs/PolygonStamped topic with the robot's outline."},
	{Name: "mask", Type: bt.TextType("sectors", corridor.ParseMask),
		Doc: "Sectors of the scan to leave out. Each is from;to, anticlockwise in the scan's own radians, with | between them."},
	{Name: "base_frame", Type: frameName, Default: "base_link", Doc: "The robot's frame, whose x points forward."},
	{Name: "scan_yaw", Type: bearing, Doc: "How far the lidar is turned to the left, in radians, if TF has no transform for it."},
}

func checkBody(c *bt.Check) {
	_, round := c.Binding("radius")
	if _, cornered := c.Binding("footprint"); round && cornered {
		c.Errorf("%s: give radius or footprint, not both", c.Spec.Name)
	}
}

// body is a robot's outline, and where its lidar sits.
type body struct {
	given     string // all that the ports say of it
	tf        *tf.Listener
	frame     string
	mask      corridor.Mask
	outline   *corridor.Outline
	footprint *footprint // nil if the ports give the outline
	traced    uint64     // the footprint's count for outline

	yaw      float64
	yawGiven bool
	unplaced error // why TF did not say where the last scan was taken
}

func (s *Set) newBody(l *bind.Loader) *body {
	b := &body{
		frame: bind.Load[string](l, "base_frame"), mask: bind.Load[corridor.Mask](l, "mask"),
		outline: bind.Load[*corridor.Outline](l, "footprint"), yaw: bind.Load[float64](l, "scan_yaw"),
	}
	_, b.yawGiven = l.Binding("scan_yaw")
	if radius := bind.Load[float64](l, "radius"); radius > 0 {
		b.outline = corridor.Circle(radius)
	}
	topic := bind.Load[string](l, "footprint_topic")
	b.given = fmt.Sprint(b.frame, b.mask, b.outline, b.yaw, topic)
	l.OnOpen(func(o *bt.Opening) { b.tf = s.Frames(o) })
	if b.outline == nil {
		b.outline = defaultOutline
		l.OnOpen(func(o *bt.Opening) { b.footprint = s.readFootprint(o, topic) })
	}
	return b
}

func (s *Set) readFootprint(o *bt.Opening, topic string) *footprint {
	node := s.inputs.Node
	return s.footprints.Take(o, node, topic, "", func(string) (f *footprint, err error) {
		f = &footprint{}
		f.Follower, err = node.Follow(topic, "geometry_msgs/msg/PolygonStamped", func(m ros.Received) { f.data, f.count = m.Data, f.count+1 })
		return f, err
	})
}

// see puts a scan into the robot's frame.
func (b *body) see(view *corridor.View, scan *corridor.Scan) {
	if f := b.footprint; f != nil && f.count != b.traced {
		if outline := b.trace(f.data); outline != nil {
			b.outline, b.traced = outline, f.count
		}
	}
	mount, err := b.tf.Lookup(b.frame, cmp.Or(scan.Frame, b.frame), tf.Latest)
	if b.unplaced = err; err != nil || scan.Frame == "" || scan.Frame == b.frame {
		mount = tf.Planar(0, 0, b.yaw)
	}
	view.See(scan, mount, b.outline, b.mask)
}

// footprint is the last message of the topic on which Nav2 tells where the robot's outline is.
type footprint struct {
	*ros.Follower
	data  []byte
	count uint64
}

// trace returns the outline that a footprint shows. It is nil for a bad one, and while TF lacks the pose that it was drawn at.
func (b *body) trace(data []byte) *corridor.Outline {
	const pointSize = 12
	r := rosmsg.NewReader(data)
	stamp, frame := r.Header()
	toBase, err := b.tf.Lookup(b.frame, cmp.Or(string(frame), b.frame), stamp)
	count := r.Count(pointSize)
	if err != nil || count > corridor.MaxCorners {
		return nil
	}
	corners := make([]r2.Vec, count)
	for i := range corners {
		p := toBase.Apply(r3.Vec{X: float64(r.Float32()), Y: float64(r.Float32()), Z: float64(r.Float32())})
		corners[i] = r2.Vec{X: p.X, Y: p.Y}
	}
	outline, _ := corridor.Polygon(corners)
	return outline
}

// Frames returns the node's one TF listener, for as long as a tree is open.
func (s *Set) Frames(o *bt.Opening) *tf.Listener {
	return s.transforms.Take(o, s.inputs.Node, tf.Topic, "", func(string) (*tf.Listener, error) { return tf.Listen(s.inputs.Node) })
}

// RewindTF forgets where the moving frames are. Call it when the clock of the messages' stamps jumps back.
func (s *Set) RewindTF() {
	for _, listener := range s.transforms.Open {
		listener.Rewind()
	}
}
