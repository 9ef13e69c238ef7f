package builtin

import "bt_executor/internal/bt"

var sequenceSpecs = []bt.Spec{
	{
		Name: "Sequence", Kind: bt.KindControl, Steady: true, Sequence: true, New: newSeries(bt.Success, false),
		Doc: "Ticks its children in order until one fails. While a child is RUNNING, the earlier children are not ticked again.",
	},
	{
		Name: "Fallback", Kind: bt.KindControl, Steady: true, Fallback: true, New: newSeries(bt.Failure, false),
		Doc: "Ticks its children in order until one succeeds. While a child is RUNNING, the earlier children are not ticked again.",
	},
	{
		Name: "AsyncSequence", Kind: bt.KindControl, Sequence: true, Only: bt.Format4, Returns: bt.Also(bt.Running), New: newSeries(bt.Success, true),
		Doc: "A Sequence that returns RUNNING after each child that succeeds at once. This lets a reactive parent interrupt it.",
	},
	{
		Name: "AsyncFallback", Kind: bt.KindControl, Only: bt.Format4, Fallback: true, Returns: bt.Also(bt.Running), New: newSeries(bt.Failure, true),
		Doc: "A Fallback that returns RUNNING after each child that fails at once. This lets a reactive parent interrupt it.",
	},
}

// series is a Sequence or a Fallback, which differ only in the result that moves them on.
type series struct {
	goOn   bt.Status
	yields bool // after a child that finished in the tick that started it
	keeps  bool // its place, when a child fails

	next, skipped int
}

func newSeries(goOn bt.Status, yields bool) func(*bt.Config) (bt.Behavior, error) {
	return func(c *bt.Config) (bt.Behavior, error) { return remembering(c, &series{goOn: goOn, yields: yields}) }
}

func (s *series) progress(m *bt.Memory) {
	m.Count("next", &s.next)
	m.Count("skipped", &s.skipped)
	m.Finished(s.next)
}

func (s *series) Tick(n *bt.Node) bt.Status {
	children := n.Children()
	if n.Fresh() {
		s.skipped = 0
	}
	for s.next < len(children) {
		child := children[s.next]
		fresh := child.Fresh()
		switch result := child.Tick(); {
		case result == bt.Running:
			return bt.Running
		case result == bt.Skipped:
			s.next++
			s.skipped++
		case result == s.goOn:
			s.next++
			if s.yields && fresh && s.next < len(children) {
				return yield(n)
			}
		case s.keeps:
			child.Reset()
			return result
		default:
			return s.finish(n, result)
		}
	}
	if s.skipped == len(children) {
		return s.finish(n, bt.Skipped)
	}
	return s.finish(n, s.goOn)
}

func (s *series) finish(n *bt.Node, result bt.Status) bt.Status {
	n.ResetChildren()
	s.next, s.skipped = 0, 0
	return result
}

func (s *series) Halt(*bt.Node, string) { s.next, s.skipped = 0, 0 }

var memorySpecs = []bt.Spec{
	{
		Name: "SequenceStar", Kind: bt.KindControl, Sequence: true, Only: bt.Format3, Counterpart: "SequenceWithMemory",
		Doc: "A Sequence that, after a failure, resumes at the child that failed. After a halt it starts over.",
		New: func(c *bt.Config) (bt.Behavior, error) { return newMemory(c, false), nil },
	},
	{
		Name: "SequenceWithMemory", Kind: bt.KindControl, Sequence: true, Only: bt.Format4, Counterpart: "SequenceStar", Returns: bt.Also(bt.Running),
		Doc: "An AsyncSequence that, after a failure or a halt, resumes at the child where it stopped.",
		New: func(c *bt.Config) (bt.Behavior, error) { return sequenceWithMemory{newMemory(c, true)}, nil },
	},
}

func newMemory(c *bt.Config, yields bool) *series {
	s := &series{goOn: bt.Success, yields: yields, keeps: true}
	c.OnRewind(func() {
		s.next = 0
		c.Node.ResetChildren() // after a failure, those that had succeeded would only repeat their result
	})
	c.Remember(s.progress)
	return s
}

type sequenceWithMemory struct{ *series }

func (sequenceWithMemory) Halt(*bt.Node, string) {}
