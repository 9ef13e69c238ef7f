// Package monitor watches an executor, and tells what it did and why.
//
// It turns transitions, goal events and states into the entries of package story, and hands them to
// the log, the behavior_tree_log topic, the page, Groot2 and recordings. None of those can delay a
// tick. It may import bt, goals, ros and loop, and knows nothing of the executor or its leaves.
package monitor

import (
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

const (
	// maxUntold is how far the story may lag, in nodes and changes. Beyond that the loop waits for it.
	maxUntold = 1 << 16
	// shortStory is how many entries are told at once, however slow the machine.
	shortStory = 64
	// flushGap is how many entries of a long tick are told before their readers are woken.
	flushGap = 256
)

// Options says who watches. With no page, Groot2 or recording, a Monitor starts no goroutine
// and repeats exactly on virtual time; those three need a real loop.
type Options struct {
	// PageAddress and Groot2Address are host:port, or "" for off.
	PageAddress, Groot2Address string
	// Recording is where this run is recorded. The zero value is off.
	Recording record.Place

	// Inputs, Problems and Map are optional. They are called on the loop, a few times a second, and only
	// while somebody looks or records. What they return must not be changed afterwards.
	Inputs   func() []story.Input
	Problems func() []story.Problem
	Map      func() *story.Map
	// AsNavigator puts behavior_tree_log where Nav2 has it: in the namespace, and not under the node's name.
	// It also says that the robot drives, so that not even the first plan counts as a stop.
	AsNavigator bool
	// Now, if not nil, is ROS time, which stamps behavior_tree_log.
	Now func() time.Time
	// OnEntry, if not nil, gets every entry, on the loop. It must not call the Monitor.
	OnEntry func(story.Entry)
}

// Monitor tells one executor's story. Call it on the node's loop.
type Monitor struct {
	node    *ros.Node
	opts    Options
	started time.Time

	backlog  backlog
	telling  *loop.Jobs // all that is told waits here, in order, so that a long story holds up no reaction
	untold   int        // nodes and items in those jobs
	narrator *narrator
	log      *logger
	topic    *statusTopic
	sampler  *sampler
	outlets  *outlets

	tree     *bt.Tree
	unwatch  func()
	state    string
	stateWhy string
	closed   bool
}

// New opens the topic, and the ports and the recording that opts asks for.
func New(node *ros.Node, opts Options) (*Monitor, error) {
	m := &Monitor{node: node, opts: opts, started: node.Loop.Now(), log: newLogger(node.Log, node.Loop), telling: loop.NewJobs(node.Loop)}
	m.backlog = backlog{loop: node.Loop, due: m.catchUp}
	m.narrator = newNarrator(node.Loop, m.tell, m.tellNow)
	m.narrator.stops.drives = opts.AsNavigator
	m.sampler = &sampler{m: m, levels: map[string]story.Level{}}
	var err error
	if m.topic, err = newStatusTopic(node, opts.AsNavigator, opts.Now); err != nil {
		return nil, err
	}
	if m.outlets, err = openOutlets(m); err != nil {
		_ = m.topic.writer.Close() // the first error is the one to report
		return nil, err
	}
	return m, nil
}

// SetTree starts to watch a tree, or with nil none. Halt the tree before it first, or its
// halts are not heard. Call it again for the same tree when a graft has changed that.
func (m *Monitor) SetTree(tree *bt.Tree) {
	m.catchUp()
	if tree == nil && m.tree == nil || m.closed {
		return
	}
	if m.tree != nil {
		m.unwatch()
	}
	m.tree = tree
	standing := m.backlog.setTree(tree)
	at, nodes := m.node.Loop.Now(), m.backlog.nodes
	var described *story.Tree
	if tree != nil {
		m.unwatch = tree.Observe(bt.Changes, m.backlog.transition)
		description := story.Describe(tree)
		described = description.Tree
		m.inTurn(len(nodes), func(int) { description.Next() })
	}
	m.inTurn(1, func(int) {
		m.sampler.setTree(len(nodes))
		m.outlets.setTree(tree, nodes, described)
		m.tell(m.narrator.setTree(at, tree, nodes, described))
	})
	m.inTurn(len(standing), func(i int) {
		standing[i].ask()
		m.tell(change(&standing[i], at))
	})
}

// Faulted tells of an error that has stopped the robot, and that no node's result shows.
func (m *Monitor) Faulted(text string) { m.tellEnd(story.Error, text, m.narrator.stops.fault) }

// OrderEnded tells of that, since the tree goes on.
func (m *Monitor) OrderEnded(succeeded bool, text string) {
	m.tellEnd(story.Info, text, func(e *story.Entry) {
		if !succeeded {
			m.narrator.stops.orderFailed(e)
		}
	})
}

// tellEnd leaves the log to the caller.
func (m *Monitor) tellEnd(level story.Level, text string, judge func(*story.Entry)) {
	if m.catchUp(); m.closed {
		return
	}
	e := &story.Entry{Time: m.node.Loop.Now(), Kind: story.KindNote, Level: level, Text: clip(text)}
	m.inTurn(1, func(int) {
		judge(e)
		m.sampler.heard(e)
		m.pass(e)
	})
}

// Note tells something of a node that its result does not show. The node may have left the tree.
func (m *Monitor) Note(level story.Level, n *bt.Node, text string) {
	if m.catchUp(); m.closed {
		return
	}
	e := &story.Entry{Time: m.node.Loop.Now(), Kind: story.KindNote, Level: level, Text: clip(text)}
	if n.Tree() == m.tree && n.Attached() {
		e.UID = n.UID()
	}
	m.inTurn(1, func(int) { m.tell(e) })
}

// TickEnded tells what the tick changed. Call it after every tick, once the cancels have left.
// It costs nothing if nothing changed.
func (m *Monitor) TickEnded() {
	if m.backlog.hasTransitions() {
		m.backlog.addRepeats(m.untold > maxUntold/2)
	}
	m.catchUp()
}

// Goal takes the dispatcher's events. It only notes them, since a cancel may be about to leave.
func (m *Monitor) Goal(event ledger.Event) {
	if !m.closed {
		m.backlog.goal(event)
	}
}

// State tells that the executor is now running, paused, inactive and so on. why may be "".
// Saying the same again tells nothing.
func (m *Monitor) State(state, why string) {
	m.catchUp()
	if m.closed || state == m.state && why == m.stateWhy {
		return
	}
	m.state, m.stateWhy = state, why
	e := story.StateEntry(m.node.Loop.Now(), story.Info, state, why)
	m.inTurn(1, func(int) { m.tell(e) })
}

// LastStop returns why the robot last stopped.
// The Text of a halt grows when its goal has ended. Do not call it during a tick.
func (m *Monitor) LastStop() story.Stop {
	m.catchUp()
	stop, now := &m.narrator.stops.last, m.node.Loop.Now()
	// The clock may have been set since, and a reader takes this time from its own.
	if byNow := now.Add(-now.Sub(stop.Time)); stop.Text != "" && byNow.Round(0).Sub(stop.Time).Abs() > story.ClockStep {
		stop.Time = byNow
	}
	return *stop
}

// Dropped counts what was lost so that no tick had to wait.
func (m *Monitor) Dropped() story.Drops {
	return story.Drops{Story: m.backlog.dropped, Page: m.outlets.pageDropped.Load(), Recording: m.outlets.recordsDropped.Load()}
}

// RecordingTrouble says why nothing can be recorded at present, or is nil.
func (m *Monitor) RecordingTrouble() error {
	if m.outlets.recorder == nil {
		return nil
	}
	return m.outlets.recorder.Trouble()
}

// PageURL is the page's address, or "" if there is no page.
func (m *Monitor) PageURL() string {
	if m.outlets.page == nil {
		return ""
	}
	return m.outlets.page.URL()
}

// Close tells what is left, and gives the disk and the browsers a second to take it.
// It may also be called once the loop has stopped. The error is the recording's, if that failed.
func (m *Monitor) Close() error {
	if m.closed {
		return nil
	}
	for m.catchUp(); m.telling.Step(); {
	}
	m.closed = true
	if m.tree != nil {
		m.unwatch()
	}
	m.narrator.stopWaits()
	m.log.endWindow()
	_ = m.topic.writer.Close() // nothing is lost if it fails
	return m.outlets.close()
}

// catchUp puts what was noted in haste into words.
func (m *Monitor) catchUp() {
	if len(m.backlog.items) == 0 {
		return
	}
	items, at := m.backlog.take()
	m.inTurn(len(items), func(i int) {
		if i == 0 {
			m.narrator.beginTick(at)
		}
		items[i].ask()
		m.narrator.narrate(&items[i])
		if m.topic.add(&items[i], at); i == len(items)-1 {
			m.topic.publish()
			m.backlog.recycle(items)
		}
	})
}

// inTurn calls tell so many times, after all that is still to be told. If that is little, it is done at once.
func (m *Monitor) inTurn(count int, tell func(i int)) {
	if count == 0 {
		return
	}
	if count <= shortStory && m.telling.Idle() {
		for i := range count {
			tell(i)
		}
		m.outlets.flush()
		return
	}
	m.untold += count
	i := 0
	m.telling.Add(func() bool {
		tell(i)
		if i, m.untold = i+1, m.untold-1; i == count || i%flushGap == 0 {
			m.outlets.flush()
		}
		return i < count
	})
	for m.untold > maxUntold {
		m.telling.Step()
	}
}

func (m *Monitor) tellNow(e *story.Entry) {
	m.tell(e)
	m.outlets.flush()
}

func (m *Monitor) tell(e *story.Entry) {
	m.log.write(e)
	m.sampler.heard(e)
	m.pass(e)
}

// pass tells everyone but the log, which must not depend on whether somebody looks.
func (m *Monitor) pass(e *story.Entry) {
	e.Uptime = e.Time.Sub(m.started)
	m.outlets.tell(e)
	if m.opts.OnEntry != nil {
		m.opts.OnEntry(*e)
	}
}
