package function

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions"
	"bt_executor/internal/rosactions/bind"
)

// leaf is a node that calls a function.
type leaf struct {
	bt.Action
	*declared
	set     *Set
	node    *bt.Node
	readers []*bt.Reader[bt.Value]
	writers []*bt.Writer
	answers bt.Answers
	reason  *bt.Writer
	clients []rosactions.Client
	isAsked bool // see [declared.asks]
	isData  bool // the tree takes its result, so a no is no failure

	run     *Run   // nil unless one is under way, or has yet to be concluded
	last    *Run   // that was concluded
	failure string // of that one
	halted  *Run   // the last, if none has begun since
	written uint64 // the writes to its outputs, after that one's
	renewal
}

func (s *Set) newLeaf(d *declared, c *bt.Config) (bt.Behavior, error) {
	l := &leaf{declared: d, set: s, node: c.Node, answers: bt.AnswersOf(c), reason: &bt.Writer{}, isAsked: d.asks(c.Element)}
	l.eager = !d.writes(c.Element)
	for _, p := range d.Inputs {
		l.readers = append(l.readers, bt.Input[bt.Value](c, p.Name))
	}
	for _, p := range d.Outputs {
		w := bt.Output(c, p.Name)
		l.writers, l.isData = append(l.writers, w), l.isData || p.Name == ResultPort && w.Bound()
		if b, _ := c.Binding(p.Name); slices.ContainsFunc(l.readers, func(r *bt.Reader[bt.Value]) bool { return r.Key() == b.Key }) {
			w = &bt.Writer{}
		}
		l.onlyWriters = append(l.onlyWriters, w)
	}
	if p := c.Spec.Port(bind.ReasonPort.Name); p != nil && p.Group != nil {
		l.reason = bt.Output(c, p.Name)
	}
	for _, access := range d.servers {
		client, err := access.Client(c, l.outdated)
		if err != nil {
			return nil, err
		}
		l.clients = append(l.clients, client)
	}
	if d.Open != nil {
		c.OnOpen(d.Open)
	}
	c.OnOpen(func(o *bt.Opening) { o.OnClose(func() { l.stop("its tree was closed") }) })
	l.Action = bt.Action{
		Start: l.start, Running: l.step, Halted: func(_ *bt.Node, cause string) { l.stop(cause) },
		Why: l.explain, Moves: func() bool { return d.moves }, Yields: l.yields,
	}
	return l, nil
}

// Tick asks a condition again where an action would only repeat its result.
func (l *leaf) Tick(n *bt.Node) bt.Status {
	if l.Condition && n.Status().Done() {
		return l.start(n)
	}
	return l.Action.Tick(n)
}

func (l *leaf) yields(n *bt.Node) bool {
	_, stands := l.stands(n)
	return !stands && slices.ContainsFunc(l.clients, func(c rosactions.Client) bool { return c.Yields(n) })
}

// outdated reports whether the inputs have changed since a halt. It lets a second pass, since some change all the time.
func (l *leaf) outdated() bool {
	return l.halted != nil && l.set.loop.Now().Sub(l.halted.halted) >= time.Second && l.changedSince(l.halted)
}

func (l *leaf) start(n *bt.Node) bt.Status {
	if limit, stands := l.stands(n); stands {
		return l.renew(n, limit)
	}
	l.stop("it was asked anew")
	if r := l.halted; r != nil && r.outcome != nil && r.outcome.Crashed && !l.isAsked && l.set.loop.Now().Sub(r.halted) < time.Minute && !l.changedSince(r) {
		l.run, l.halted = r, nil // a guard in the same process halted it before it could fail
	}
	l.pace(n)
	return l.step(n)
}

func (l *leaf) step(n *bt.Node) bt.Status {
	if l.run == nil && l.pause.Expired(n) && (l.Condition || !n.AwaitsSave()) {
		l.begin()
	}
	if l.run != nil && l.advance(n) {
		return l.conclude(n)
	}
	if l.isAsked {
		return l.Await(n)
	}
	return bt.Running
}

// begin makes a run, which is over at once if an input has no value.
func (l *leaf) begin() {
	l.halted = nil
	l.run = &Run{declared: l.declared, leaf: l, began: l.set.loop.Now(), inputs: make([]input, len(l.readers))}
	for i, reader := range l.readers {
		l.run.inputs[i] = input{reader.Value().Shared(), reader.Frame(), reader.Version()}
		if reader.Value().IsNone() && reader.Key() != "" && !l.Inputs[i].Tolerant {
			_, err := reader.Get()
			l.run.outcome, l.run.unanswered = &Outcome{Error: err.Error()}, true
			return
		}
	}
	if l.set.enter(l.run); l.isAsked {
		l.watch(l.run)
	}
}

// advance reports whether the run is over. A function gets no chance to undo what an operator has done.
func (l *leaf) advance(n *bt.Node) (over bool) {
	if r := l.run; r.outcome == nil {
		if why := r.serve(n); why != "" {
			l.stop(why)
			l.run = &Run{inputs: r.inputs, began: r.began, outcome: &Outcome{Error: why}}
		}
	}
	return l.run.outcome != nil
}

func (l *leaf) stop(cause string) {
	if l.setSilence(""); l.run != nil {
		l.set.halt(l.run, cause)
		l.run, l.halted = nil, l.run
	}
}

func (l *leaf) conclude(n *bt.Node) bt.Status {
	r, o := l.run, l.run.outcome
	if o.Trace != "" && o.Error != l.failure {
		l.set.logError(n.Name()+" failed", o)
	}
	if l.run, l.last, l.failure = nil, r, o.Error; o.Error == "" && o.No && !l.isData {
		l.failure = cmp.Or(l.describe(r), "its answer is no")
	}
	l.answers.Retract(n)
	l.write(n, l.writers)
	l.answers.Settle(n)
	result := bind.Finish(n, l.reason, l.failure)
	noAnswer := o.Trace != "" || o.Error != "" && (r.unanswered || l.Condition)
	switch {
	case !l.isAsked:
	case noAnswer && l.isCheck(n):
		return l.missed(n)
	default:
		l.answered(n, r)
	}
	return result
}

// isCheck tells a leaf whose failure would be taken for a no from a step of work.
func (l *leaf) isCheck(n *bt.Node) bool { return l.Condition || l.Answers && !l.isData || n.Informs() }

func (l *leaf) write(n *bt.Node, writers []*bt.Writer) {
	for i, v := range l.last.outcome.Outputs {
		if v.IsNone() { // so that nothing takes an earlier value for this run's
			writers[i].Store(v)
		} else if err := writers[i].SetAnswer(v); err != nil {
			n.Abort(err)
		}
	}
	l.written = l.writes()
}

// writes counts those to the keys that it only writes.
func (l *leaf) writes() (count uint64) {
	for _, w := range l.onlyWriters {
		count += w.Version()
	}
	return count
}

// describe spells a run's inputs, as far as they are short.
func (l *leaf) describe(r *Run) string {
	var parts []string
	for i, in := range r.inputs {
		if !in.value.IsNone() && in.value.Kind() != script.Other {
			parts = append(parts, fmt.Sprintf("%s=%.40s", l.Inputs[i].Name, in.value.String()))
		}
	}
	return strings.Join(parts, ", ")
}

func (l *leaf) explain(n *bt.Node) string {
	switch r := l.run; {
	case n.Last() == bt.Running && l.silence != "":
		return l.silence
	case n.Last() != bt.Running && l.Condition && l.last != nil:
		return l.describe(l.last)
	case n.Last() != bt.Running || r == nil || r.outcome != nil:
		return ""
	case r.work == nil && l.set.loop.Now().Sub(r.began) > time.Millisecond:
		return "waiting for its last run to end"
	}
	for _, q := range l.run.requests {
		if q.begun && q.Wait == 0 {
			return l.clients[q.Server].Waiting(n)
		}
	}
	return ""
}
