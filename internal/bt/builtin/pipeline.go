package builtin

import "bt_executor/internal/bt"

var pipelineSpecs = []bt.Spec{{
	Name: "PipelineSequence", Kind: bt.KindControl, Steady: true, Sequence: true, Repeats: true, Rechecks: true,
	Doc: "Nav2's sequence that keeps ticking the earlier children while a later one runs. It fails when any child fails, and succeeds when the last one does.",
	New: func(c *bt.Config) (bt.Behavior, error) { return remembering(c, &pipeline{}) },
}}

// pipeline has no progress for a place, so that after a pause a path is planned again before it is followed. Its finished children stay so.
type pipeline struct{ furthest int }

func (p *pipeline) Tick(n *bt.Node) bt.Status {
	children, skipped := n.Children(), 0
	for i, child := range children {
		switch child.Tick() {
		case bt.Failure:
			return p.finish(n, bt.Failure)
		case bt.Skipped:
			skipped++
		case bt.Running:
			if i >= p.furthest {
				p.furthest = i
				return bt.Running
			}
		}
	}
	if skipped > 0 && skipped == len(children) {
		return p.finish(n, bt.Skipped)
	}
	return p.finish(n, bt.Success)
}

func (p *pipeline) progress(m *bt.Memory) {
	if m.Whole() {
		m.Count("furthest", &p.furthest)
	}
}

func (p *pipeline) finish(n *bt.Node, result bt.Status) bt.Status {
	n.ResetChildren()
	p.furthest = 0
	return result
}

func (p *pipeline) Halt(*bt.Node, string) { p.furthest = 0 }
