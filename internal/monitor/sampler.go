package monitor

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
)

const (
	viewPeriod   = 200 * time.Millisecond
	recordPeriod = time.Second
	// longestSilence bounds how far a recording that breaks off can be from the truth about when.
	longestSilence = 10 * time.Second
	// stopGap is the least time before the extra sample that shows the world as a stop left it.
	stopGap = 50 * time.Millisecond
	// maxPolled bounds the nodes that one sample asks for their reason: so many that run, and so many others. The rest have their turn later.
	maxPolled = 50
)

// sampler polls what changes without telling anyone, for as long as somebody looks or records.
type sampler struct {
	m *Monitor

	period time.Duration // 0 while nobody wants samples
	timer  *loop.Timer
	due    time.Time    // of the timer
	at     time.Time    // of the latest sample
	toldAt time.Time    // of the latest that was told
	last   story.Sample // without its changes
	levels map[string]story.Level

	boards  []*board
	reasons []string // by UID-1: the last in the story
	turn    int      // the node at which the next poll of reasons starts
}

func (s *sampler) setTree(nodes int) {
	s.boards, s.reasons, s.turn, s.last = nil, make([]string, nodes), 0, story.Sample{}
}

// heard takes each entry that the narrator tells.
func (s *sampler) heard(e *story.Entry) {
	if e.Kind == story.KindChange {
		s.reasons[e.UID-1] = e.Change.Reason
	}
	// One node's change can make another's reason false, as when a second guard holds the robot.
	switch {
	case s.period == 0:
	case e.Stop:
		s.hasten(s.at.Add(stopGap))
	case e.Kind == story.KindChange:
		s.hasten(s.at.Add(viewPeriod))
	}
}

// setPeriod samples at once and then each period, or with 0 stops.
func (s *sampler) setPeriod(period time.Duration) {
	s.timer.Stop()
	if s.period = period; period > 0 {
		s.after(0)
	}
}

func (s *sampler) hasten(at time.Time) {
	if at.Before(s.due) {
		s.after(at.Sub(s.m.node.Loop.Now()))
	}
}

func (s *sampler) after(d time.Duration) {
	s.timer.Stop()
	s.due = s.m.node.Loop.Now().Add(d)
	s.timer = s.m.node.Loop.After(max(d, 0), s.sample)
}

func (s *sampler) sample() {
	if s.m.catchUp(); !s.m.telling.Idle() { // a sample is of the present, and the story has not come that far
		s.after(time.Millisecond)
		return
	}
	if s.boards == nil {
		s.boards = boardsOf(s.m.tree)
	}
	s.at = s.m.node.Loop.Now()
	s.after(s.period)
	s.timer.Slack = s.period / 2

	sample := story.Sample{Reached: reached(s.m.tree), Dropped: s.m.Dropped()}
	if inputs := s.m.opts.Inputs; inputs != nil {
		sample.Inputs = inputs()
	}
	if problems := s.m.opts.Problems; problems != nil {
		sample.Problems = problems()
	}
	s.noteProblems(sample.AllProblems())
	if world := s.m.opts.Map; world != nil {
		sample.Map = drawable(world())
	}
	same := reflect.DeepEqual(sample, s.last)
	s.last = sample
	sample.Reasons = s.changedReasons()
	for _, b := range s.boards {
		sample.Values = b.appendChanges(sample.Values)
	}
	if !same || len(sample.Reasons) > 0 || len(sample.Values) > 0 || s.at.Sub(s.toldAt) >= longestSilence {
		s.toldAt = s.at
		s.m.pass(&story.Entry{Time: s.at, Kind: story.KindSample, Sample: &sample})
		s.m.outlets.flush()
	}
}

// noteProblems tells when one comes or goes. A problem's words may hold an age, so its level decides.
func (s *sampler) noteProblems(problems []story.Problem) {
	levels := make(map[string]story.Level, len(problems))
	for _, p := range problems { // several inputs may share a topic
		if levels[p.Name] != story.Error {
			levels[p.Name] = p.Level
		}
	}
	for _, p := range problems {
		if p.Level == levels[p.Name] && p.Level != s.levels[p.Name] {
			s.levels[p.Name] = p.Level
			s.note(p.Level, clip(p.String()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.levels)) {
		if levels[name] == story.Detail {
			s.note(story.Info, name+": the problem is over")
		}
	}
	s.levels = levels
}

func (s *sampler) note(level story.Level, text string) {
	s.m.pass(&story.Entry{Time: s.at, Kind: story.KindNote, Level: level, Text: text})
}

// changedReasons asks the nodes that the latest tick reached: a distance, or the guard that decides, changes while the result stands.
// Those that say what the robot is doing come first.
func (s *sampler) changedReasons() map[int]string {
	changed := map[int]string{}
	if s.m.tree == nil {
		return changed
	}
	ask := func(n *bt.Node) (asked int) {
		if !n.Attached() || !n.Visited() || n.Last() == bt.Idle {
			return 0
		}
		if reason, i := clip(n.Reason()), n.UID()-1; reason != s.reasons[i] {
			s.reasons[i], changed[n.UID()] = reason, reason
		}
		return 1
	}
	ask(s.m.tree.Root())
	running := s.m.tree.Running()
	for _, n := range running[:min(len(running), maxPolled)] {
		ask(n)
	}
	for seen, asked := 0, 0; seen < len(s.reasons) && asked < maxPolled; seen++ {
		asked += ask(s.m.tree.Nodes()[s.turn])
		s.turn = (s.turn + 1) % len(s.reasons)
	}
	return changed
}

func reached(tree *bt.Tree) [][2]int {
	if tree == nil {
		return nil
	}
	var runs [][2]int
	for _, n := range tree.Nodes() {
		switch last := len(runs) - 1; {
		case !n.Visited():
		case last >= 0 && runs[last][1] == n.UID()-1:
			runs[last][1]++
		default:
			runs = append(runs, [2]int{n.UID(), n.UID()})
		}
	}
	return runs
}

// drawable leaves out what has no place on a map, such as a goal at NaN, which JSON cannot hold either.
func drawable(world *story.Map) *story.Map {
	bad := func(a, b, c float64) bool { return math.IsNaN(a+b+c) || math.IsInf(a+b+c, 0) }
	if world == nil || bad(world.Robot.X, world.Robot.Y, world.Robot.Yaw) {
		return nil
	}
	m := *world
	for _, pose := range []**story.Pose{&m.Goal, &m.Base} {
		if p := *pose; p != nil && bad(p.X, p.Y, p.Yaw) {
			*pose = nil
		}
	}
	m.Obstacles = slices.DeleteFunc(slices.Clone(m.Obstacles), func(o story.Obstacle) bool { return bad(o.X, o.Y, o.Radius) })
	return &m
}
