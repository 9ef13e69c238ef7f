package conditions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/rosactions/bind"
	"bt_executor/internal/rosactions/conditions/corridor"
	"bt_executor/internal/rosactions/course"
	"bt_executor/internal/rosactions/inputs"
)

const (
	scanType = "sensor_msgs/msg/LaserScan"
	// clearMargin is the default hysteresis in metres, above the noise of a small lidar.
	clearMargin = 0.05
	// reverseWait is how long what is behind the robot holds it, before a new goal may lead it forward.
	reverseWait = 5 * time.Second
	// defaultPatience stands in for a key that has no value.
	defaultPatience = 30 * time.Second
)

func (s *Set) obstacleCondition() bt.Spec {
	return bt.Spec{
		Name: "CheckObstacle", Kind: bt.KindCondition, Steady: true, Guard: true, Senses: senseObstacle,
		Doc: "Succeeds while a laser scan shows something in the robot's way. " +
			"It watches a corridor as wide as the robot, in the direction of travel, and no further than the goal. " +
			"By default a lidar that is silent, stale, dead or blind counts as an obstacle.",
		Ports: slices.Concat([]bt.Port{
			{Name: "topic", Type: bind.Name, Default: "scan", Doc: "A sensor_msgs/LaserScan topic."},
			{Name: "distance", Type: metres, Default: "0.5",
				Doc: "Anything nearer to the lidar than this many metres is an obstacle. The corridor always extends at least half this far past the robot's outline."},
			{Name: "clear_distance", Type: metres, Doc: "The range, in metres, at which an obstacle counts as gone. By default, distance plus 0.05."},
			{Name: "patience", Type: bind.Seconds, Tolerant: true,
				Doc: "How long to wait for an obstacle to go. The condition then fails for as long as the robot comes no nearer, so that Nav2 can plan round. " +
					"Left out or 0, it waits for ever. A key with no value counts as 30."},
			{Name: "field_of_view", Type: angle,
				Doc: "Watches a fixed sector instead of the corridor. This is its full width in radians, centred on the robot's front. 6.28 is the whole circle."},
			{Name: "odom_topic", Type: bind.Name, Default: "odom", Doc: "A nav_msgs/Odometry topic, which tells the direction of travel."},
		}, bodyPorts, dataPorts("1", noDataSuccess)),
		Check: func(c *bt.Check) {
			checkOrder(c, "distance", "clear_distance")
			checkBody(c)
		},
		New: s.constructor(s.senseScans),
	}
}

// scanSensor is an obstacle condition's reading of its scans.
type scanSensor struct {
	set       *Set
	condition *condition
	body      *body
	odometry  *Odometry // nil if a sector is watched

	rule         corridor.Rule // whose Clear is 0 if it is left out
	patience     time.Duration
	patienceText string // as written, since a key may get its value only as the tree runs
	departures   uint64 // the course's count, at the last judgment

	scanMemory
}

// scanMemory is what an obstacle condition remembers from scan to scan.
type scanMemory struct {
	watch     corridor.Watch
	since     time.Time // when the present stop began
	impatient bool      // it has stopped waiting for what is still ahead, and no goal has been sent since
	trusting  bool      // it excuses what is ahead only for a goal that turns away, and none has been sent yet
}

func (s *Set) senseScans(c *condition, l *bind.Loader) {
	scan := &scanSensor{set: s, condition: c, body: s.newBody(l)}
	if _, sector := l.Binding("field_of_view"); !sector {
		topic := bind.Load[string](l, "odom_topic")
		l.OnOpen(func(o *bt.Opening) { scan.odometry = s.Odometry(o, topic) })
	}
	if b, patient := l.Binding("patience"); patient {
		scan.patience, scan.patienceText = defaultPatience, b.Text
	}
	c.listen(l, "topic", scanType)
	c.sensor, c.settings = scan, []setting{scan.departed}
	follow(c, l, "distance", &scan.rule.Distance)
	follow(c, l, "clear_distance", &scan.rule.Clear)
	follow(c, l, "field_of_view", &scan.rule.FieldOfView)
	follow(c, l, "patience", &scan.patience)
	l.OnOpen(func(o *bt.Opening) { s.scans.Keep(o, scan) })
}

// departed has the last scan judged again when a goal sets another direction.
func (s *scanSensor) departed() (changed bool, _ error) {
	changed, s.departures = s.departures != s.set.course.Departures, s.set.course.Departures
	return changed, nil
}

// fullRule is the rule with its default filled in.
func (s *scanSensor) fullRule() corridor.Rule {
	rule := s.rule
	rule.Clear = cmp.Or(rule.Clear, rule.Distance+clearMargin)
	return rule
}

func (s *scanSensor) criteria() criteria {
	rule := s.fullRule()
	subject := [...]any{s.body.given, s.odometry, rule.FieldOfView}
	return criteria{subject, float64(float32(rule.Distance)), float64(float32(max(rule.Distance, rule.Clear))), s.patienceText}
}

func (s *scanSensor) inherit(old sensor) {
	was := old.(*scanSensor)
	if s.scanMemory = was.scanMemory; s.patienceText != was.patienceText {
		s.watch.ForgetTries()
		s.impatient = false
	}
}

// remarkBehind is added to a distance. Any other remark on a scan stands in place of one.
const remarkBehind = " behind"

// look returns an input's last scan as this robot sees it. The view lasts until the next look of any condition.
func (s *scanSensor) look(in *inputs.Input) (*corridor.View, error) {
	if err := s.set.scan.Decode(in.Data); err != nil {
		return nil, err
	}
	s.body.see(&s.set.view, &s.set.scan)
	return &s.set.view, nil
}

func (s *scanSensor) judge(in *inputs.Input, held bool) reading {
	view, err := s.look(in)
	if err != nil {
		return reading{undecodable: err}
	}
	now, rule := s.set.inputs.Clock.Now(), s.fullRule()
	velocity, turn := s.odometry.twist()
	way := s.set.course.Course(now, velocity, turn)
	if !held {
		s.since = now
	}
	v := s.watch.Judge(view, rule, way, held)
	if v.Blocked && s.letsGo(now.Sub(s.since)) {
		v = s.watch.Judge(view, rule, way, false)
	}
	s.trusting = s.trusting && s.watch.Excusing() && !v.Blocked
	s.impatient = s.impatient && s.watch.Excusing() && !v.Blocked && !way.Driven

	r := reading{holds: v.Blocked, value: float64(float32(v.Distance)), limit: float64(float32(v.Limit))}
	switch {
	case v.Blind:
		r.unusable = "the scan has no usable reading in view: it shows only zeros, errors or the robot itself"
	case v.TooClose:
		r.remark = "something is too close to measure"
	case view.Empty():
		r.remark = "nothing in range"
	case math.IsInf(v.Distance, 1):
		r.remark = "nothing in the way"
	case v.Reversing:
		r.remark = remarkBehind
	}
	return r
}

// letsGo reports whether a robot that has been stopped for so long may set off, although the thing is still there.
func (s *scanSensor) letsGo(waited time.Duration) bool {
	tree := s.condition.node.Tree()
	outwaited := s.patience > 0 && waited >= s.patience
	switch {
	case outwaited && s.watch.Try(s.set.canBackAway(tree)):
		s.impatient = true
	case s.odometry == nil:
		return false
	case s.watch.Idle() && s.set.course.MayTurnAway(tree, s.body.tf, s.body.frame):
		s.watch.Excuse()
		s.trusting = true
	default:
		return (outwaited || waited >= reverseWait) && s.watch.Release()
	}
	return true
}

// LooksFirst takes back what was excused for a goal that would turn away, if the leaf's does not, and reports whether it did.
func (s *Set) LooksFirst(leaf *bt.Node, leg course.Leg) (looks bool) {
	for scan := range s.scans.All() {
		if !scan.trusting || !partOf(leaf.Tree(), scan.condition.node) {
			continue
		}
		bearing := leg.Bearing(scan.body.tf, scan.body.frame)
		if scan.trusting = bearing == course.Here; bearing == course.Ahead {
			scan.watch.Retract()
			looks = true
		}
	}
	if looks {
		s.course.Departures++
		leaf.WakeNow()
	}
	return looks
}

func (s *scanSensor) explain(r reading) string {
	value, limit := apart(r.value, r.limit)
	switch {
	case r.remark != "" && r.remark != remarkBehind:
		return r.remark
	case r.holds:
		return value + " m < " + limit + " m" + r.remark
	case r.value < r.limit:
		return "something is " + value + " m ahead, and the robot may go if it comes no nearer"
	}
	return value + " m >= " + limit + " m" + r.remark
}

func (*scanSensor) summary(r reading) string {
	if r.remark != "" && r.remark != remarkBehind {
		return r.remark
	}
	return fmt.Sprintf("nearest %.2f m%s", r.value, r.remark)
}

// awaiting holds the first tick back while the lidar's place may still come.
func (s *scanSensor) awaiting() bool { return s.body.unplaced != nil && s.body.tf.Published() }

func (s *scanSensor) caveat() string {
	switch b := s.body; {
	case b.unplaced != nil && !b.yawGiven:
		return b.unplaced.Error() + ", so the scan's frame is taken as the robot's; if the lidar is turned, publish its transform or set scan_yaw"
	case s.odometry != nil && b.tf.Published(): // a real robot, which has odometry somewhere
		return s.odometry.caveat()
	}
	return ""
}
