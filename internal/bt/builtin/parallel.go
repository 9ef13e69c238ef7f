package builtin

import (
	"fmt"
	"strconv"

	"bt_executor/internal/bt"
)

const (
	successesDoc = "How many children must succeed. -1 is all of them, -2 all but one."
	failuresDoc  = "How many failed children make it fail. -1 is all of them, -2 all but one."
)

var parallelSpecs = []bt.Spec{
	{
		Name: "Parallel", Kind: bt.KindControl, Parallel: true, Check: checkThresholds, New: newParallel,
		Doc: "Ticks all its children until enough have succeeded or too many have failed, then halts the rest.",
		Ports: []bt.Port{
			only(bt.Format4, "success_threshold", ofChildren(input("success_count", intType, "-1", successesDoc))),
			only(bt.Format4, "failure_threshold", ofChildren(input("failure_count", intType, "1", failuresDoc))),
			only(bt.Format3, "success_count", ofChildren(input("success_threshold", intType, "", successesDoc))),
			only(bt.Format3, "failure_count", ofChildren(input("failure_threshold", intType, "1", failuresDoc))),
		},
	},
	{
		Name: "ParallelAll", Kind: bt.KindControl, Only: bt.Format4, Parallel: true, Check: checkThresholds,
		Doc:   "Ticks all its children until every one has finished, and halts none.",
		Ports: []bt.Port{ofChildren(input("max_failures", intType, "1", failuresDoc))},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return remembering(c, &parallelAll{tally{failure: bt.Input[int](c, "max_failures"), finished: make([]bool, len(c.Children))}})
		},
	},
}

func only(f bt.Format, counterpart string, p bt.Port) bt.Port {
	p.Only, p.Counterpart = f, counterpart
	return p
}

// ofChildren completes a port that is a threshold.
func ofChildren(p bt.Port) bt.Port {
	p.Guesses = func(e *bt.Element) (all []string) {
		for count := range len(e.Children) + 1 {
			all = append(all, strconv.Itoa(-1-count), strconv.Itoa(count))
		}
		return all
	}
	return p
}

// threshold turns the value of a port into a number of children.
func threshold(value, count int, f bt.Format) (int, error) {
	wanted := value
	if value < 0 {
		wanted = count + value + 1
	}
	if wanted > count || wanted < 0 && f == bt.Format3 {
		return 0, fmt.Errorf("%d can never be met with %s", value, children(count))
	}
	return max(wanted, 0), nil
}

func checkThresholds(c *bt.Check) {
	for _, b := range c.Bindings {
		if value, ok := bt.Literal[int](c.Element, b.Name); ok {
			if wanted, err := threshold(value, len(c.Children), c.Format); err != nil {
				c.Defectf("port %q of %s: %v", b.Name, c.Spec.Name, err)
			} else if wanted == 0 && b.Name == "max_failures" {
				c.Warnf("ParallelAll always fails if max_failures is 0; to allow no failure, use 1")
			}
		}
	}
}

func mustThreshold(n *bt.Node, port *bt.Reader[int]) int {
	wanted, err := threshold(port.Must(n), len(n.Children()), n.Element().Format)
	if err != nil {
		n.Abort(fmt.Errorf("the threshold %w", err))
	}
	return wanted
}

// tally remembers which children have finished. They keep their status until the node is over.
type tally struct {
	success, failure    *bt.Reader[int] // the thresholds
	finished            []bool
	successes, failures int
}

// tick ticks a child unless it has finished, and returns 1 if it was skipped.
func (t *tally) tick(i int, child *bt.Node) (skipped int) {
	if !t.finished[i] && t.count(i, child.Tick()) == bt.Skipped {
		return 1
	}
	return 0
}

func (t *tally) count(i int, result bt.Status) bt.Status {
	t.finished[i] = result.Done()
	switch result {
	case bt.Success:
		t.successes++
	case bt.Failure:
		t.failures++
	}
	return result
}

func (t *tally) finish(n *bt.Node, result bt.Status) bt.Status {
	for _, child := range n.Children() {
		if result == bt.Failure && child.Status() == bt.Failure {
			n.Blame(child)
		}
	}
	n.ResetChildren()
	t.Halt(n, "")
	return result
}

func (t *tally) Halt(*bt.Node, string) {
	clear(t.finished)
	t.successes, t.failures = 0, 0
}

func (t *tally) progress(m *bt.Memory) {
	for i := range t.finished {
		if m.Taking() || t.finished[i] {
			m.Flag(fmt.Sprint("finished ", i+1), &t.finished[i])
		}
	}
	m.Count("successes", &t.successes)
	m.Count("failures", &t.failures)
}

func newParallel(c *bt.Config) (bt.Behavior, error) {
	finished := make([]bool, len(c.Children))
	if c.Format == bt.Format3 {
		return remembering(c, &parallel3{tally{success: bt.Input[int](c, "success_threshold"), failure: bt.Input[int](c, "failure_threshold"), finished: finished}})
	}
	return remembering(c, &parallel4{tally{success: bt.Input[int](c, "success_count"), failure: bt.Input[int](c, "failure_count"), finished: finished}})
}

// parallel4 keeps its totals from tick to tick, and stops as soon as one is met.
type parallel4 struct{ tally }

func (p *parallel4) Tick(n *bt.Node) bt.Status {
	needed, fatal := mustThreshold(n, p.success), mustThreshold(n, p.failure)
	skipsCount := p.success.Must(n) < 0
	children, skipped := n.Children(), 0
	for i, child := range children {
		skipped += p.tick(i, child)
		if p.successes >= needed || skipsCount && p.successes+skipped >= needed {
			return p.finish(n, bt.Success)
		}
		if len(children)-p.failures < needed || p.failures == fatal {
			return p.finish(n, bt.Failure)
		}
	}
	if skipped == len(children) {
		return bt.Skipped
	}
	return bt.Running
}

// parallel3 counts again from the first child on each tick, so an old result counts only once it is reached.
type parallel3 struct{ tally }

func (p *parallel3) Tick(n *bt.Node) bt.Status {
	needed, fatal := mustThreshold(n, p.success), mustThreshold(n, p.failure)
	children := n.Children()
	p.successes, p.failures = 0, 0
	for i, child := range children {
		result := child.Status()
		if !p.finished[i] {
			result = child.Tick()
		}
		p.count(i, result)
		if result == bt.Success && p.successes == needed {
			n.Blame(child)
			return p.finish(n, bt.Success)
		}
		if result == bt.Failure && (len(children)-p.failures < needed || p.failures == fatal) {
			return p.finish(n, bt.Failure)
		}
	}
	return bt.Running
}

type parallelAll struct{ tally }

func (p *parallelAll) Tick(n *bt.Node) bt.Status {
	fatal := mustThreshold(n, p.failure)
	children, skipped := n.Children(), 0
	for i, child := range children {
		skipped += p.tick(i, child)
	}
	switch {
	case skipped == len(children):
		return bt.Skipped
	case skipped+p.successes+p.failures < len(children):
		return bt.Running
	}
	return p.finish(n, bt.SuccessIf(p.failures < fatal))
}
