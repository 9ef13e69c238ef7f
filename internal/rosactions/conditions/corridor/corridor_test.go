package corridor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/ros/tf"
)

const rays = 720

var (
	inf, nan = float32(math.Inf(1)), float32(math.NaN())
	usual    = Rule{Distance: 0.5, Clear: 0.55}
	round    = Circle(0.22)
	long, _  = ParseOutline("[ [0.6, .3], [+0.6,-0.3], [-0.4, -0.3], [-0.4, 0.3], ]")
)

func filled(value float32) *Scan {
	return &Scan{first: -math.Pi, step: 2 * math.Pi / rays, least: 0.05, most: 12, ranges: slices.Repeat([]float32{value}, rays)}
}

// fill sets the rays within an angle of a bearing.
func (s *Scan) fill(bearing, within float64, value float32) *Scan {
	for i := range s.ranges {
		if math.Abs(math.Remainder(s.first+float64(i)*s.step-bearing, 2*math.Pi)) <= within {
			s.ranges[i] = value
		}
	}
	return s
}

// robot is a body, and a watch that is told of each stop that it causes.
type robot struct {
	Watch
	outline *Outline
	mount   tf.Transform
	mask    Mask
	view    View
	stopped bool
}

func newRobot(outline *Outline) *robot { return &robot{outline: outline, mount: tf.Identity} }

func (r *robot) judge(scan *Scan, c Course) Verdict {
	r.view.See(scan, r.mount, r.outline, r.mask)
	v := r.Judge(&r.view, usual, c, r.stopped)
	r.stopped = v.Blocked
	return v
}

// among scans an open floor with thin posts at these places in the base frame.
func (r *robot) among(c Course, posts ...r2.Vec) Verdict {
	scan := filled(inf)
	for _, post := range posts {
		p := r.mount.Inverse().Apply(r3.Vec{X: post.X, Y: post.Y})
		scan.fill(math.Atan2(p.Y, p.X), scan.step*0.51, float32(math.Hypot(p.X, p.Y)))
	}
	return r.judge(scan, c)
}

func driving(speed, turn float64) Course {
	return Course{Velocity: r2.Vec{X: speed}, Turn: turn, Remaining: math.Inf(1), Driven: true}
}

func nearGoal(remaining float64) Course {
	c := driving(0.2, 0)
	c.Remaining = remaining
	return c
}

var standing = Course{Remaining: math.Inf(1)}

func TestWhatIsInTheWay(t *testing.T) {
	sideways := Course{Velocity: r2.Vec{Y: 0.3}, Remaining: math.Inf(1)}
	for name, c := range map[string]struct {
		outline *Outline
		course  Course
		x, y    float64
		blocked bool
	}{
		"ahead":                         {round, driving(0.3, 0), 0.45, 0, true},
		"far ahead":                     {round, driving(0.3, 0), 0.52, 0, false},
		"at the shoulder":               {round, driving(0.3, 0), 0.3, 0.2, true},
		"a door post":                   {round, driving(0.3, 0), 0.3, 0.24, false},
		"behind":                        {round, driving(0.3, 0), -0.3, 0, false},
		"its own mast":                  {round, driving(0.3, 0), 0.2, 0, false},
		"standing":                      {round, standing, 0.45, 0, true},
		"behind, in reverse":            {round, driving(-0.025, 0), -0.45, 0, true},
		"ahead, in reverse":             {round, driving(-0.1, 0), 0.3, 0, false},
		"behind, with jitter":           {round, driving(-0.015, 0), -0.3, 0, false},
		"beside, going sideways":        {round, sideways, 0, 0.4, true},
		"steered round":                 {round, driving(0.3, 0.8), 0.4, -0.12, false},
		"steered into":                  {round, driving(0.3, 0.8), 0.4, 0.12, true},
		"a wiggle does not miss it":     {round, driving(0.3, 0.4), 0.45, 0, true},
		"turning on the spot":           {round, driving(0, 1), 0.3, 0, false},
		"beyond the goal":               {round, nearGoal(0.1), 0.45, 0, false},
		"before the goal":               {round, nearGoal(0.3), 0.45, 0, true},
		"where the robot is to stand":   {round, nearGoal(0.2), 0.3, 0, true},
		"a large robot's margin":        {long, driving(0.3, 0), 0.83, 0.28, true},
		"past a large robot's margin":   {long, driving(0.3, 0), 0.87, 0, false},
		"what a corner would turn into": {long, driving(0, 1), 0.5, 0.36, true},
		"what it turns away from":       {long, driving(0, -1), 0.5, 0.36, false},
	} {
		assert.Equal(t, c.blocked, newRobot(c.outline).among(c.course, r2.Vec{X: c.x, Y: c.y}).Blocked, name)
	}
}

func TestAnyMountSeesTheSameWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	between := func(a, b float64) float64 { return a + (b-a)*random.Float64() }
	for range 300 {
		mount := tf.Planar(between(-0.02, 0.15), between(-0.1, 0.1), between(-4, 4))
		if random.IntN(2) == 0 {
			mount = mount.After(tf.Transform{Rotation: quat.Number{Imag: 1}}) // upside down
		}
		see := func(x, y float64) bool {
			r := newRobot(round)
			r.mount = mount
			return r.among(driving(0.3, 0), r2.Vec{X: x, Y: y}).Blocked
		}
		lidar := mount.Translation
		require.True(t, see(lidar.X+0.48, lidar.Y), "%v", mount)
		require.False(t, see(lidar.X+0.52, lidar.Y), "%v", mount)
		require.True(t, see(0.3, between(-0.2, 0.2)), "%v", mount)
		require.False(t, see(between(-0.5, 0.5), math.Copysign(between(0.24, 0.5), between(-1, 1))), "%v", mount)
	}
}

// Whatever its speeds, a robot that is driven at a post is stopped before it touches.
func TestNoSteadyCourseReachesAPost(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	stops := 0
	for range 150 {
		r, c := newRobot(round), driving(0.05+0.25*random.Float64(), 2*random.Float64()-1)
		post := r2.Vec{X: 0.3 + 0.7*random.Float64(), Y: random.Float64() - 0.5}
		for step := 0; step < 100 && !r.among(c, post).Blocked; step++ {
			const dt = 0.05
			post = r2.Rotate(r2.Sub(post, r2.Scale(dt, c.Velocity)), -c.Turn*dt, r2.Vec{})
			require.Greater(t, r2.Norm(post), 0.21, "%+v", c)
		}
		if r.stopped {
			stops++
		}
	}
	assert.Greater(t, stops, 20)
}

func TestLidarsThatSeeNothing(t *testing.T) {
	const ahead, behind = 0, math.Pi
	for name, c := range map[string]struct {
		scan           *Scan
		blind, blocked bool
	}{
		"infinite":                  {filled(inf), false, false},
		"over range_max":            {filled(13), false, false},
		"zeros, and one wall":       {filled(0).fill(behind, 0.1, 3), false, false},
		"all zeros":                 {filled(0), true, false},
		"all NaN":                   {filled(nan), true, false},
		"all negative":              {filled(-1), true, false},
		"under a bag":               {filled(0.07), true, false},
		"under range_min":           {filled(0.01), true, false},
		"zeros and its own mast":    {filled(0).fill(behind, 0.1, 0.1), true, false},
		"a hand over its front":     {filled(3).fill(ahead, 0.7, 0.07), true, false},
		"NaN for open space":        {filled(3).fill(ahead, 0.7, nan), false, false},
		"a hand with a chink":       {filled(3).fill(ahead, 0.7, 0.07).fill(ahead, 0.02, 0), true, false},
		"its body behind it":        {filled(3).fill(behind, 1.5, 0.07), false, false},
		"a mast too near to see":    {filled(3).fill(0.8, 0.05, -inf), false, false},
		"too near to see, in front": {filled(3).fill(ahead, 0.05, -inf), false, true},
		"too near to see, all over": {filled(-inf), false, true},
	} {
		v := newRobot(round).judge(c.scan, standing)
		assert.Equal(t, [2]bool{c.blind, c.blocked}, [2]bool{v.Blind, v.Blocked}, name)
	}
}

func TestMasks(t *testing.T) {
	for text, blocked := range map[string]bool{"-0.2;0.2": false, " 2;3 | 6.1 ; 0.2 |": false, "0.2;-0.2": true, "0;0.2": true, "": true} {
		r := newRobot(round)
		var err error
		r.mask, err = ParseMask(text)
		require.NoError(t, err)
		assert.Equal(t, blocked, r.judge(filled(3).fill(0, 0.1, 0.3), standing).Blocked, text)
	}
	for _, text := range []string{"1", "1;2;3", "0,5;1", "30;60", "nan;1", "-3.15;3.15"} {
		_, err := ParseMask(text)
		assert.Error(t, err, text)
	}
}

func TestBadOutlines(t *testing.T) {
	for text, why := range map[string]string{
		"0.3": "not a list of corners", "[[1, 2, 3], [1, 2], [0, 0]]": "not a list of corners",
		"[[1, 1], [-1, -1]]": "3 to 256", "[[1, 1], [2, 1], [2, 2]]": "does not go round",
	} {
		_, err := ParseOutline(text)
		assert.ErrorContains(t, err, why)
	}
}

func TestAWallThatItParkedAtLetsItLeave(t *testing.T) {
	at := func(x float64) r2.Vec { return r2.Vec{X: x} }
	r := newRobot(round)
	assert.False(t, r.among(nearGoal(0.01), at(0.35)).Blocked)
	assert.False(t, r.among(standing, at(0.34)).Blocked)
	assert.True(t, r.among(standing, at(0.27)).Blocked, "someone steps between")
	assert.False(t, r.among(standing, at(0.35)).Blocked)
	assert.False(t, r.among(driving(0.1, 0), at(0.32)).Blocked)
	assert.True(t, r.among(driving(0.1, 0), at(0.29)).Blocked, "it drives at the wall")
	assert.True(t, r.among(standing, at(0.31)).Blocked, "noise does not let it creep on")

	assert.False(t, r.among(standing).Blocked)
	assert.True(t, r.among(standing, at(0.4)).Blocked, "the excuse has ended")
}

func TestAStopKeepsWatchingTheCourseThatItStopped(t *testing.T) {
	behind := r2.Vec{X: -0.4}
	r := newRobot(round)
	assert.True(t, r.among(driving(-0.1, 0), behind).Blocked)
	assert.True(t, r.among(standing, behind).Blocked)
	assert.False(t, r.among(standing).Blocked)

	pushed := driving(-0.1, 0)
	pushed.Driven = false
	assert.True(t, r.among(pushed, behind).Blocked)
	assert.False(t, r.among(standing, behind).Blocked, "it was backed onto its charger by hand")
}

func TestAMissingEchoDoesNotEndAStop(t *testing.T) {
	r, there, lost := newRobot(round), filled(3).fill(0, 0.3, 0.4), filled(3).fill(0, 0.3, 0)
	var blocked []bool
	for _, scan := range []*Scan{there, lost, there, lost, lost, lost, lost, there, filled(3)} {
		blocked = append(blocked, r.judge(scan, standing).Blocked)
	}
	assert.Equal(t, []bool{true, true, true, true, true, true, false, true, false}, blocked)
}

func TestRoomBehind(t *testing.T) {
	frontOnly := filled(3)
	frontOnly.first, frontOnly.ranges = -2.3, frontOnly.ranges[:530]
	for name, c := range map[string]struct {
		scan          *Scan
		blocked, seen bool
	}{
		"free":               {filled(3), false, true},
		"a wall, far":        {filled(3).fill(math.Pi, 0.5, 0.7), false, true},
		"a wall, near":       {filled(3).fill(math.Pi, 0.5, 0.5), true, true},
		"a thin mast":        {filled(3).fill(math.Pi, 0.05, 0.1), false, true},
		"its body":           {filled(3).fill(math.Pi, 0.4, 0.1), false, false},
		"a lidar of 265°":    {frontOnly, false, false},
		"cropped with zeros": {filled(3).fill(math.Pi, 1.5, 0), false, false},
		"a lidar that died":  {filled(0), false, false},
	} {
		var v View
		v.See(c.scan, tf.Identity, round, nil)
		blocked, seen := v.Behind(0.3)
		assert.Equal(t, [2]bool{c.blocked, c.seen}, [2]bool{blocked, seen}, name)
	}
}

// BenchmarkJudge is the work on the loop for a scan of 2,000 ranges.
func BenchmarkJudge(b *testing.B) {
	r, scan := newRobot(round), &Scan{first: -math.Pi, step: math.Pi / 1000, most: 30, ranges: slices.Repeat([]float32{5}, 2000)}
	b.ReportAllocs()
	for b.Loop() {
		r.judge(scan, driving(0.3, 0.2))
	}
}
