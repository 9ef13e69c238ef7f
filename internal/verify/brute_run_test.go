package verify_test

import (
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/executor"
	"bt_executor/internal/rosactions/lists"
	"bt_executor/internal/rosactions/schedule"
	"bt_executor/internal/verify"
)

// This file runs a tree on the plain engine, as the executor would. It has nothing of the explorer's.

// plain is the node types, and the one run that they belong to.
type plain struct {
	registry *bt.Registry
	plainRun
}

type plainRun struct {
	doc       *btxml.Document
	tree      *bt.Tree
	host      *executor.Host
	untilDone bool
	now       time.Time
	// choose decides all that comes from outside.
	choose func(options int) int
	// told, while a story is played, has the results that the leaves have yet to give in this move.
	told    *[]verify.Outcome
	strayed bool // from that story

	nodes    []*bt.Node // also those of orders that have left
	boards   []*bt.Blackboard
	active   []*bt.Node // have started, and have neither ended nor been halted
	orderEnd bool
	lingers  bool // a clean-up has outlasted its order, or met an order for its own tree; a proof covers neither
	paused   bool
	given    bool // a parameter has given {n} a value
	ordered  bool // at some time
	stopped  bool // the stop has been found set, at some time
	moves    int
	log      []any

	// Of the latest move:
	topics     map[string]bool // as far as they have been read
	instants   []*bt.Node      // that were ticked
	handedBack bool            // an order has succeeded, and the main tree has gone on. The order no longer counts as running then.
	alarmed    bool
	finished   bool // a run or a round has ended, and not for a guard
	over       bool
	err        error
}

func forAll[T any](v T) func(*bt.Element) T { return func(*bt.Element) T { return v } }

func newPlain() *plain {
	p := &plain{registry: builtin.Registry()}
	sensor := func(name string, guard, emergency bool) bt.Spec {
		return bt.Spec{Name: name, Kind: bt.KindCondition, Guard: guard, Emergency: emergency, Senses: forAll(bt.Sense{Topic: name, Test: "is set"}), New: p.newSensor}
	}
	never := func() bool { return false }
	for _, spec := range []bt.Spec{
		sensor("Stop", true, true), sensor("Danger", true, false), sensor("Check", false, false),
		{Name: "Drive", Moves: forAll(true), Resource: forAll("base"), New: p.newAction},
		{Name: "Lift", Resource: forAll("arm"), New: p.newAction},
		{Name: "Work", New: p.newAction},
		{Name: "Note", Instant: true, New: p.newInstant},
		{Name: "Measure", Instant: true, Ports: []bt.Port{{Name: "out", Dir: bt.Out}}, New: p.newInstant},
		{Name: "Call", Asks: forAll(true), New: p.newAsker},
		{Name: "Ask", Kind: bt.KindCondition, Asks: forAll(true), New: p.newAsker},
		{Name: "AskDanger", Kind: bt.KindCondition, Guard: true, Asks: forAll(true), New: p.newAsker},
		{Name: "Orders", Slot: true, Instant: true, New: behaving(func(*bt.Node) bt.Status { return bt.Failure })},
		lists.ForEach(nil, never), schedule.Spec(func() time.Time { return p.now }, never, func(string) {}),
	} {
		p.registry.Replace(spec)
	}
	return p
}

func behaving(tick bt.Func) func(*bt.Config) (bt.Behavior, error) {
	return func(*bt.Config) (bt.Behavior, error) { return tick, nil }
}

// result is that of the story, or else one of some.
func (p *plain) result(n *bt.Node, results ...bt.Status) bt.Status {
	result := results[0]
	switch {
	case p.told == nil:
		result = results[p.choose(len(results))]
	case len(*p.told) > 0 && (*p.told)[0].Node.Name() == n.Name():
		result, *p.told = (*p.told)[0].Status, (*p.told)[1:]
	default:
		p.strayed = true
	}
	p.alarmed = p.alarmed || result == bt.Success && n.Element().Spec.Guard
	p.log = append(p.log, n.Name(), result)
	return result
}

func (p *plain) newSensor(c *bt.Config) (bt.Behavior, error) {
	return &bt.Condition{Holds: func(n *bt.Node) bool {
		results := []bt.Status{bt.Failure, bt.Success}
		was, read := p.topics[n.Type()]
		if read {
			results = []bt.Status{bt.SuccessIf(was)}
		}
		holds := p.result(n, results...) == bt.Success
		p.topics[n.Type()], p.strayed, p.stopped = holds, p.strayed || read && holds != was, p.stopped || holds && c.Spec.Emergency
		return holds
	}}, nil
}

func (p *plain) newAction(c *bt.Config) (bt.Behavior, error) {
	return p.action(c, func(n *bt.Node) bt.Status { return p.result(n, bt.Running, bt.Success, bt.Failure) }), nil
}

func (p *plain) action(c *bt.Config, step bt.Func) *bt.Action {
	end := func(n *bt.Node, _ string) {
		p.active = slices.DeleteFunc(p.active, func(a *bt.Node) bool { return a == n })
	}
	tick := func(n *bt.Node) bt.Status {
		result := step(n)
		if end(n, ""); result == bt.Running {
			p.active = append(p.active, n)
		}
		return result
	}
	return &bt.Action{Start: tick, Running: tick, Halted: end, Moves: func() bool { return c.Spec.Moves != nil }}
}

func (p *plain) newInstant(c *bt.Config) (bt.Behavior, error) {
	out, writes := c.Binding("out")
	return bt.Func(func(n *bt.Node) bt.Status {
		if writes {
			p.set(n.Blackboard(), out.Key)
		}
		return p.result(n, bt.Success, bt.Failure)
	}), nil
}

// newAsker makes a leaf whose answer may come, be repeated, be late or be missed.
func (p *plain) newAsker(c *bt.Config) (bt.Behavior, error) {
	var q bt.Question
	step := func(n *bt.Node) bt.Status {
		_, stands := q.Stands(n)
		switch result := p.result(n, bt.Running, bt.Success, bt.Failure); {
		case result == bt.Running:
			return q.Await(n)
		case p.told == nil && stands && p.choose(2) == 1:
			p.log = append(p.log, "(late)")
			q.Late(n)
			q.Give(n)
			return result
		case p.told == nil && result == bt.Failure && p.choose(2) == 1:
			p.log = append(p.log, "(missed)")
			q.Miss(n)
			return result
		default:
			q.Give(n)
			return result
		}
	}
	if c.Spec.Kind == bt.KindCondition {
		return bt.Func(step), nil
	}
	return p.action(c, step), nil
}

func (p *plain) set(board *bt.Blackboard, key string) {
	value := 0
	if p.told == nil {
		value = p.choose(3)
	}
	p.log = append(p.log, key, value)
	_ = board.Set(key, value) // a port may have typed it otherwise
}

// fill gives the keys of a root blackboard the values of some parameters.
func (p *plain) fill(board *bt.Blackboard, keys []string) {
	for _, key := range keys {
		if key != "n" || p.choose(3) == 1 {
			p.set(board, key)
			p.given = p.given || key == "n"
		}
	}
	p.boards = append(p.boards, board)
}

func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// begin builds the tree anew.
func (p *plain) begin(doc *btxml.Document, keys []string, untilDone bool, choose func(int) int) {
	p.plainRun = plainRun{doc: doc, untilDone: untilDone, choose: choose, now: time.Unix(1000, 0), topics: map[string]bool{}, log: p.log[:0]}
	board := bt.NewBlackboard()
	p.tree = orPanic(doc.Instantiate("", board, bt.ClockFunc(func() time.Time { return p.now })))
	p.fill(board, keys)
	p.host, p.nodes = orPanic(executor.NewHost(p.tree)), slices.Clone(p.tree.OwnNodes())
	p.tree.WaitWhenHeld(func() bool { return untilDone })
}

// noteRound is an observer.
func (p *plain) noteRound(t bt.Transition) {
	loop := t.Node.Parent()
	p.finished = p.finished || t.To.Done() && !p.alarmed && loop != nil && loop.Kind() == bt.KindDecorator && loop.Element().Spec.Loops() &&
		loop.Has(func(s *bt.Spec) bool { return s.Kind == bt.KindAction && (!s.Instant || s.Pure == nil) })
}

// move lets some time pass, and then does something.
func (p *plain) move(what string, after time.Duration, do func() error) {
	p.now, p.moves, p.alarmed, p.finished, p.handedBack = p.now.Add(after), p.moves+1, false, false, false
	clear(p.topics)
	p.log = append(p.log, "\n", after, what+":")
	p.err = do()
	if p.err != nil {
		p.over, p.log = true, append(p.log, p.err)
	}
}

func (p *plain) tick() error {
	result, err := p.tree.Tick()
	p.paused, p.finished = false, p.finished || err != nil || result != bt.Running && !p.alarmed
	p.instants = p.instants[:0]
	for _, n := range p.tree.Nodes() {
		if n.Element().Spec.Instant && n.Visited() && (!p.handedBack || p.tree.Owns(n)) {
			p.instants = append(p.instants, n)
		}
	}
	if p.orderEnd && err == nil {
		return p.attach(nil)
	}
	p.over = p.untilDone && p.tree.Graft() == nil && result != bt.Running && p.tree.Root().Holder() == nil
	return err
}

func (p *plain) pause() error {
	p.paused = true
	return p.tree.Suspend("a pause")
}

func (p *plain) attach(g *bt.Graft) (err error) {
	if old := p.tree.Graft(); old != nil {
		err = old.Root().Interrupt("the order has ended")
		p.lingers = p.lingers || old.CleansUp()
	}
	if g != nil && err == nil {
		err = g.Replaces().Interrupt("an order has come")
		p.nodes, p.lingers = append(p.nodes, g.OwnNodes()...), p.lingers || g.Root().Name() == p.tree.ID() && p.tree.CleansUp()
	}
	p.tree.Attach(g)
	p.orderEnd, p.ordered = false, true
	return err
}

// newOrder returns nil if the executor would refuse it.
func (p *plain) newOrder(id string, keys []string, keepTicking bool) *bt.Graft {
	root, place, board := orPanic(p.doc.Root(id)), p.host.Place(), bt.NewBlackboard()
	if id == p.tree.ID() {
		place = p.tree.OwnNodes()[0]
	}
	tick := func(n *bt.Node) bt.Status {
		if p.orderEnd {
			return bt.Running
		}
		result := n.Child().Tick()
		if result != bt.Running {
			n.Child().Reset()
			p.orderEnd = !keepTicking
		}
		if p.orderEnd && result == bt.Success && place.Element().Spec.Slot {
			p.handedBack = true
			return bt.Success
		}
		return bt.Running
	}
	g := orPanic(place.NewGraft(&bt.Element{
		Spec: &bt.Spec{Name: "SubTree", Kind: bt.KindSubTree, New: behaving(tick)}, Name: id, Format: root.Format, Call: &bt.Call{ID: id, Root: root, Board: board},
	}))
	g.WaitWhenHeld(func() bool { return true })
	if p.host.Refuses(g, func(among func(*bt.Node) bool) []string {
		if slices.ContainsFunc(slices.Concat(p.tree.OwnNodes(), g.OwnNodes()), func(n *bt.Node) bool { return n.Element().Spec.Emergency && among(n) }) {
			return []string{"Stop"}
		}
		return nil
	}) {
		return nil
	}
	p.fill(board, keys)
	return g
}

// newWait is what the executor grafts on while it waits for an order.
func (p *plain) newWait() *bt.Graft {
	spec := &bt.Spec{Name: "Orders", Slot: true, Instant: true, New: behaving(func(*bt.Node) bt.Status { return bt.Running })}
	return orPanic(p.host.Place().NewGraft(&bt.Element{Spec: spec, Name: "Orders"}))
}

// newAnyOrder is an order for a tree that is one action.
func (p *plain) newAnyOrder() *bt.Graft {
	tick := func(*bt.Node) bt.Status {
		if p.orderEnd || !p.host.Place().Element().Spec.Slot || p.choose(2) == 0 {
			return bt.Running
		}
		p.orderEnd = true
		return bt.Success
	}
	return orPanic(p.host.Place().NewGraft(&bt.Element{Spec: &bt.Spec{Name: "Order", New: behaving(tick)}, Name: "Order"}))
}

// play goes through a story, and reports whether the leaves were ticked just as that says. The tree must have no more than one timer.
func (p *plain) play(story []*verify.Step) bool {
	for _, step := range story {
		told, after := step.Results, time.Microsecond
		if p.told = &told; step.Expired != nil {
			after = time.Hour
		}
		if p.err != nil {
			return false
		}
		p.move(fmt.Sprint("move ", step.Move), after, map[verify.Move]func() error{
			verify.Tick: p.tick, verify.Pause: p.pause, verify.CleanUp: p.tree.TickCleanUps,
			verify.EndOrder: func() error { return p.attach(nil) },
			verify.Halt:     func() error { return p.tree.Root().Interrupt("an order has come") },
			verify.Order: func() error {
				if step.Tree == "" {
					return p.attach(p.newAnyOrder())
				}
				return p.attach(p.newOrder(step.Tree, nil, true))
			},
		}[step.Move])
		for c, holds := range step.Holds {
			if was, read := p.topics[c.Topic]; c.Topic != "" {
				p.topics[c.Topic], p.strayed = holds, p.strayed || read && was != holds
			}
		}
		if p.told = nil; p.strayed || len(told) > 0 {
			return false
		}
	}
	return true
}

// runs is the meaning of running(NAME), for an action.
func (p *plain) runs(name string) bool {
	named := func(n *bt.Node) bool { return n.Name() == name }
	return slices.ContainsFunc(p.active, named) || slices.ContainsFunc(p.instants, named)
}

func (p *plain) transcript() string { return fmt.Sprintln(p.log...) }
