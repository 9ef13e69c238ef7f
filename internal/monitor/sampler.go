package monitor

import (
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
	recordPeriod = 500 * time.Millisecond
	// stopGap is the least time before the extra sample that shows the world as a stop left it.
	stopGap = 50 * time.Millisecond
	// maxPolled bounds the leaves that one sample asks for their reason. The rest have their turn later.
	maxPolled = 50
)

// sampler polls what changes without telling anyone, for as long as somebody looks or records.
type sampler struct {
	m *Monitor

	period time.Duration // 0 while nobody wants samples
	timer  *loop.Timer
	at     time.Time    // of the latest sample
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
	if e.Stop && s.period > 0 {
		s.after(s.at.Add(stopGap).Sub(e.Time))
	}
}

// setPeriod samples at once and then each period, or with 0 stops.
func (s *sampler) setPeriod(period time.Duration) {
	s.timer.Stop()
	if s.period = period; period > 0 {
		s.after(0)
	}
}

func (s *sampler) after(d time.Duration) {
	s.timer.Stop()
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

	sample := story.Sample{Reached: reached(s.m.tree), Dropped: s.m.Dropped()}
	if inputs := s.m.opts.Inputs; inputs != nil {
		sample.Inputs = inputs()
		s.noteProblems(sample.Inputs)
	}
	if world := s.m.opts.Map; world != nil {
		sample.Map = drawable(world())
	}
	same := reflect.DeepEqual(sample, s.last)
	s.last = sample
	sample.Reasons = s.changedReasons()
	for _, b := range s.boards {
		sample.Values = b.appendChanges(sample.Values)
	}
	if !same || len(sample.Reasons) > 0 || len(sample.Values) > 0 {
		s.m.pass(&story.Entry{Time: s.at, Kind: story.KindSample, Sample: &sample})
		s.m.outlets.flush()
	}
}

// noteProblems tells when an input goes bad or recovers. A problem's words may hold an age, so its level decides.
func (s *sampler) noteProblems(inputs []story.Input) {
	levels := make(map[string]story.Level, len(inputs))
	for _, in := range inputs {
		if in.Problem != "" {
			levels[in.Topic] = story.Warn
		}
		if in.Problem != "" && in.Level == story.Error {
			levels[in.Topic] = story.Error
		}
	}
	for _, in := range inputs {
		level, was := levels[in.Topic], s.levels[in.Topic]
		switch {
		case level == was:
		case level == story.Detail:
			s.note(story.Info, "the input "+in.Topic+" is good again")
		case in.Problem != "":
			s.note(level, because("the input "+in.Topic+" has a problem", clip(in.Problem)))
		default:
			continue // another input on this topic has the problem
		}
		s.levels[in.Topic] = level
	}
	s.levels = levels
}

func (s *sampler) note(level story.Level, text string) {
	s.m.pass(&story.Entry{Time: s.at, Kind: story.KindNote, Level: level, Text: text})
}

// changedReasons asks the leaves that the latest tick reached: a distance changes while its verdict stands.
func (s *sampler) changedReasons() map[int]string {
	changed := map[int]string{}
	for seen, asked := 0, 0; seen < len(s.reasons) && asked < maxPolled; seen++ {
		i := s.turn
		s.turn = (s.turn + 1) % len(s.reasons)
		n := s.m.tree.Nodes()[i]
		if !n.Kind().IsLeaf() || !n.Visited() || n.Last() == bt.Idle {
			continue
		}
		asked++
		if reason := clip(n.Reason()); reason != s.reasons[i] {
			s.reasons[i], changed[n.UID()] = reason, reason
		}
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
