package verify

import (
	"errors"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
)

// This file builds the trees, and makes the moves that take them from state to state.

// model is a main tree with its orders, in a world that goes by a chooser. It is their bt.Oracle.
type model struct {
	chooser
	keys
	loops
	world
	rules
	opts      Options
	untilDone bool
	outcomes  btxml.Outcomes

	tree     *bt.Tree
	host     *executor.Host
	explorer *bt.Explorer
	nodes    []*bt.Node  // of the tree and all the orders
	idle     *bt.Graft   // an order that does nothing, or the wait for one
	orders   []*bt.Graft // one for each other tree that the executor would take
	free     []*bt.Node
	guessed  []Guess
	noted    map[Guess]bool

	now  time.Time
	tick tick
	step *Step // that is being told; nil in a search
}

// tick is what is known of the move under way.
type tick struct {
	alarmed   bool // a guard has succeeded
	round     bool // a loop has ended one
	idleEnded bool
	asked     bool // under a reactive node, a leaf that asks has given a result
	result    bt.Status
	err       error
}

func newModel(s *stage, document *btxml.Document, opts Options, untilDone bool) (m *model, err error) {
	m = &model{opts: opts, untilDone: untilDone, outcomes: btxml.Outcomes{}, noted: map[Guess]bool{}, now: time.Unix(0, 0)}
	s.model = m
	if m.tree, err = document.Instantiate("", nil, m); err != nil {
		return nil, err
	}
	if m.host, err = executor.NewHost(m.tree); err != nil {
		return nil, err
	}
	m.tree.WaitWhenHeld(func() bool { return untilDone })
	m.explorer, m.nodes = bt.NewExplorer(m.tree), m.tree.OwnNodes()
	if m.idle, err = m.graft(&bt.Element{Spec: &bt.Spec{Name: "Orders", New: m.newIdle}, Name: "Orders"}); err != nil {
		return nil, err
	}
	m.explorer.Add(m.idle)
	for _, id := range document.TreeIDs() {
		if root, broken := document.Root(id); broken == nil && id != m.tree.ID() {
			if err := m.addOrder(id, root); err != nil {
				return nil, err
			}
		}
	}
	m.keys.survey(m.nodes)
	m.loops.survey(m.nodes)
	if len(m.rounds) > 0 {
		m.tree.Observe(bt.Everything, m.observe) // a round may end as the last one did
	}
	return m, errors.Join(m.findConditions(), m.findRules(), m.tree.Open())
}

func (m *model) graft(e *bt.Element) (*bt.Graft, error) {
	g, err := m.host.Place().NewGraft(e)
	if err != nil {
		return nil, err
	}
	g.WaitWhenHeld(func() bool { return true })
	return g, g.Open()
}

// addOrder adds a tree as an order with keep_ticking, which does all that one without does. The idle order stands for its end.
func (m *model) addOrder(id string, root *bt.Element) error {
	again := bt.Func(func(n *bt.Node) bt.Status {
		if n.Child().Tick() != bt.Running {
			n.Child().Reset()
		}
		return bt.Running
	})
	g, err := m.graft(&bt.Element{
		Spec: &bt.Spec{Name: "SubTree", Kind: bt.KindSubTree, New: func(*bt.Config) (bt.Behavior, error) { return again, nil }},
		Name: id, File: root.File, Line: root.Line, Format: root.Format, Call: &bt.Call{ID: id, Root: root, Board: bt.NewBlackboard()},
	})
	if err != nil {
		return err
	}
	stopTopics := func(among func(*bt.Node) bool) (topics []string) {
		for _, n := range slices.Concat(m.tree.OwnNodes(), g.OwnNodes()) {
			if n.Element().Spec.Emergency && among(n) {
				topics = append(topics, topicOf(n))
			}
		}
		return topics
	}
	if !m.host.Refuses(g, stopTopics) {
		m.explorer.Add(g)
		m.orders, m.nodes = append(m.orders, g), append(slices.Clip(m.nodes), g.OwnNodes()[1:]...)
	}
	return nil
}

// newIdle makes a leaf that runs. Where an Orders node is one step of several, it may also succeed.
func (m *model) newIdle(*bt.Config) (bt.Behavior, error) {
	return bt.Func(func(n *bt.Node) bt.Status {
		if !m.host.Place().Element().Spec.Slot || m.tick.idleEnded || m.choose(2) == 0 {
			return bt.Running
		}
		m.tick.idleEnded = true
		return bt.Success
	}), nil
}

// Now implements bt.Oracle.
func (m *model) Now() time.Time { return m.now }

// Move is what takes a tree from one state to the next.
type Move uint8

// The moves.
const (
	Tick     Move = iota
	Pause         // and the next Tick resumes
	CleanUp       // a tick of the clean-ups alone, in a pause
	Order         // for Step.Tree, if the next move does not replace it
	EndOrder      // and the main tree goes on
	Halt          // an order for the main tree itself has come and gone
)

// move is a Move, with the index of an Order's graft among the model's, from 1, or 0 for the idle one.
type move struct {
	Move
	order int32
}

// moves lists those that the present state has. Another tree is ordered by way of the idle order, since it finds the main tree as that leaves it.
func (m *model) moves(all []move) []move {
	all = append(all, move{Move: Tick})
	if m.explorer.Stirred() {
		all = append(all, move{Move: Pause})
	} else if m.tree.CleansUp() {
		all = append(all, move{Move: CleanUp})
	}
	switch m.tree.Graft() {
	case nil:
		all = append(all, move{Move: Order}, move{Move: Halt})
	case m.idle:
		all = append(all, move{Move: EndOrder})
	}
	return all
}

func (m *model) make(v move) {
	m.now, m.tick = m.now.Add(time.Nanosecond), tick{}
	m.world.begin()
	m.keys.begin()
	m.loops.begin()
	t, tree := &m.tick, m.tree
	switch v.Move {
	case Tick:
		if t.result, t.err = tree.Tick(); t.idleEnded && t.err == nil {
			t.err = m.attach(nil, "the order has ended")
		}
	case Pause:
		t.err = tree.Suspend("~/pause was called")
	case CleanUp:
		t.err = tree.TickCleanUps()
	case Order:
		g, why := m.idle, "an order has come"
		if v.order > 0 {
			g = m.orders[v.order-1]
		}
		t.err = m.attach(g, why)
	case EndOrder:
		t.err = m.attach(nil, "the order has ended")
	case Halt:
		t.err = tree.Root().Interrupt("an order has come")
	}
}

func (m *model) attach(g *bt.Graft, why string) error {
	leaves := m.host.Place()
	if old := m.tree.Graft(); old != nil {
		leaves = old.Root()
	}
	err := leaves.Interrupt(why)
	m.explorer.Attach(g)
	return err
}

// ordered reports whether another tree runs as an order.
func (m *model) ordered() bool { return m.tree.Graft() != nil && m.tree.Graft() != m.idle }

// outOfReach returns the nodes that an order which never ends keeps from running: those that it replaces, and those of lower priority.
func (m *model) outOfReach() map[*bt.Node]bool {
	place := m.host.Place()
	tops := []*bt.Node{place}
	if parent := place.Parent(); parent != nil && parent.Element().Spec.Reactive {
		tops = parent.Children()[place.Index():]
	}
	hidden := map[*bt.Node]bool{}
	for _, n := range m.tree.OwnNodes() {
		hidden[n] = hidden[n.Parent()] || slices.Contains(tops, n)
	}
	return hidden
}

func (m *model) observe(t bt.Transition) {
	m.tick.round = m.tick.round || t.To.Done() && m.rounds[t.Node] && !m.tick.alarmed
}

// guess chooses where something cannot be followed. Option 0 is the likeliest, if plain is set; otherwise none is.
func (m *model) guess(n *bt.Node, what string, options int, plain bool) int {
	return m.guessAt(nil, Guess{n, what}, options, plain)
}

func (m *model) guessAt(at *bt.Node, g Guess, options int, plain bool) int {
	if !m.noted[g] {
		m.noted[g], m.guessed = true, append(m.guessed, g)
	}
	if m.opts.NoGuesses {
		m.dropped = m.dropped || !plain
		return 0
	}
	choice := m.chooseAt(at, options)
	if m.step != nil && (choice > 0 || !plain) {
		m.step.Guesses = append(m.step.Guesses, g)
	}
	return choice
}

func (m *model) dead(reached map[*bt.Element]bool) (highest []*bt.Node) {
	listed := map[*bt.Element]bool{}
	for _, n := range m.nodes {
		if e := n.Element(); !reached[e] && !listed[e] && !n.IsRoot() && reached[n.Parent().Element()] {
			listed[e], highest = true, append(highest, n)
		}
	}
	return highest
}
