// Package lists holds ForEach, the loop over a list or a list file. docs/lists.md describes it.
// Of the project it imports bind, listfile and the engine.
package lists

import (
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/rosactions/bind"
)

// Aside runs work away from the loop, and then done on it.
type Aside func(work, done func())

// ForEach declares the node. givesWay reports whether a failure was an operator's doing, and then stops the tree for them.
// Neither is called until a tick.
func ForEach(aside Aside, givesWay func() bool) bt.Spec {
	return bt.Spec{
		Name: "ForEach", Kind: bt.KindDecorator, Repeats: true, Tallies: true, Steady: true,
		Doc: "Runs its child once for each item of a list, or row of a file. It fails as soon as the child does. After a halt it resumes with the item that was running.",
		Ports: []bt.Port{
			{Name: "items", Type: bt.ListType, Doc: "The list: a;b or [a, b], poses with | between them, or a key with such text, an array, a PoseArray or a Path."},
			{Name: "file", Type: bt.String, Doc: "Instead of items: a CSV or YAML file, relative to the tree file. It is read at the start of each round."},
			{Name: "item", Dir: bt.Out, Doc: "The current item."},
			{Name: "index", Dir: bt.Out, Doc: "Its index in the list, from 0."},
			{Name: "skip_failed", Type: bt.Bool, Default: "false", Doc: "Whether to go on with the next item when the child fails. The round then always succeeds."},
			{Name: "skipped", Dir: bt.Out, Doc: "The list of the items that have failed in this round."},
		},
		Check: checkPorts, CheckWhole: checkItems,
		New: func(c *bt.Config) (bt.Behavior, error) {
			f := &forEach{
				items: bt.Input[bt.List](c, "items"), skipFailed: bt.Input[bool](c, "skip_failed"),
				item: bt.Output(c, "item"), index: bt.Output(c, "index"), skipped: bt.Output(c, "skipped"),
				rewindBelow: c.Rewinder(), givesWay: givesWay,
			}
			if _, bound := c.Binding("file"); bound {
				f.file = newFile(c, aside)
			}
			c.Remember(f.progress)
			c.OnRewind(func() { f.place = place{} })
			return f, nil
		},
	}
}

type forEach struct {
	items                *bt.Reader[bt.List]
	file                 *file // nil if it has items
	skipFailed           *bt.Reader[bool]
	item, index, skipped *bt.Writer
	rewindBelow          func()
	givesWay             func() bool

	place
	unchecked bool // the place is from an earlier tree, and the file may have been edited since
	shown     bool // the keys hold the place
	moved     bool // on to another item, of which the nodes below have yet to be told
	attempt   bt.Attempt
}

// place is all that a round keeps through a halt. It is zero between rounds.
type place struct {
	begun  bool
	list   bt.List
	next   int      // the item that is running, or is to run
	failed bt.Value // a list of the items before that one
	source string   // the file that the list is from, as the port names it, and
	lines  []int    // the line of each item
}

var noItems = script.ListValue()

func (f *forEach) Tick(n *bt.Node) bt.Status {
	if f.begun && (n.Fresh() || n.Resumed()) {
		if f.resume(); !f.begun || f.moved {
			n.Child().Reset() // it was to go on with another item
		}
	}
	if f.begun && f.unchecked && f.takeEdits(n) == bt.Running {
		return bt.Running
	}
	if !f.begun {
		if status := f.begin(n); !f.begun {
			return status
		}
	}
	for f.next < f.list.Len() {
		if status, over := f.runItem(n); !over {
			return status
		}
		if f.next, f.shown, f.moved = f.next+1, false, true; f.next < f.list.Len() && !n.MayLoop() {
			return bt.Running
		}
	}
	if failed, _ := f.failed.Len(); failed > 0 {
		n.Say(fmt.Sprintf("%s skipped %d of %d items", n.Name(), failed, f.list.Len()))
	} else if f.list.Len() == 0 {
		n.Say("the list has no item")
	}
	return f.end(bt.Success)
}

// runItem ticks the child. Unless the item is then done or skipped, it returns the node's result.
func (f *forEach) runItem(n *bt.Node) (_ bt.Status, over bool) {
	if !f.shown && n.FollowsCleanUp() {
		return bt.Running, false
	}
	f.show(n)
	switch result, hinderer := f.attempt.Tick(n); {
	case result == bt.Running:
		return bt.Running, false
	case result != bt.Failure:
	case hinderer != nil:
		return f.hindered(n, hinderer), false
	case f.givesWay():
		return bt.Running, false
	case !f.skip(n):
		n.Say(fmt.Sprintf("%s failed at %s: %s", n.Name(), f.where(), n.Child().Account()))
		return f.end(bt.Failure), false
	}
	return bt.Idle, true
}

// hindered keeps the place. A round that skips never fails, so it waits.
func (f *forEach) hindered(n, guard *bt.Node) bt.Status {
	if n.Blame(guard); f.skipFailed.Must(n) {
		return n.WaitFor(guard)
	}
	return bt.Failure
}

// begin takes the list of a new round. If it cannot, it returns the node's result.
func (f *forEach) begin(n *bt.Node) bt.Status {
	if n.Fresh() {
		set(n, f.skipped, noItems)
	}
	p, status := place{}, bt.Success
	if f.file != nil {
		p, status = f.file.read(n)
	} else if list, err := f.readItems(); err == nil {
		p.list = list
	} else {
		status = n.Fail(n.Name() + ": " + err.Error())
	}
	if status == bt.Success {
		p.begun, p.failed = true, noItems
		f.place, f.shown, f.moved, f.attempt, f.unchecked = p, false, true, bt.Attempt{}, false
	}
	return status
}

func (f *forEach) readItems() (bt.List, error) {
	list, err := f.items.Get()
	return list.Within(f.items.Frame()), err
}

// resume keeps the place after a halt, unless it is one in another list.
func (f *forEach) resume() {
	if f.file != nil {
		if name, _ := f.file.port.Get(); name != f.source {
			f.place = place{}
		}
		return
	}
	if !f.items.Changed() {
		return
	}
	list, err := f.readItems()
	same := f.sameSoFar(list)
	f.moved = f.moved || same <= f.next
	if f.list = list; err != nil || same < f.next {
		f.place = place{}
	}
}

// sameSoFar counts the items that another list begins with too, up to the one that is running.
func (f *forEach) sameSoFar(list bt.List) (same int) {
	for same <= f.next && same < min(list.Len(), f.list.Len()) && bind.Same(list.Item(same).Exact(), f.list.Item(same).Exact()) {
		same++
	}
	return same
}

// takeEdits is for a round that an earlier tree began. It goes on with the file as it is now, if that has the finished rows as they were.
func (f *forEach) takeEdits(n *bt.Node) bt.Status {
	p, status := f.file.read(n)
	f.unchecked = status == bt.Running
	if same := f.sameSoFar(p.list); status == bt.Success && same >= f.next {
		if f.list, f.lines = p.list, p.lines; same == f.next {
			f.shown, f.moved = false, true
			n.Child().Reset()
		}
	}
	return status
}

func (f *forEach) show(n *bt.Node) {
	if f.moved {
		f.rewindBelow()
		f.moved = false
	}
	if !f.shown {
		set(n, f.item, f.list.Item(f.next))
		set(n, f.index, script.IntValue(int64(f.next)))
		set(n, f.skipped, f.failed)
		f.shown = true
	}
}

// skip notes that the item has failed, if it may be skipped.
func (f *forEach) skip(n *bt.Node) bool {
	if !f.skipFailed.Must(n) {
		return false
	}
	failed, err := f.failed.Append(f.list.Item(f.next))
	if err != nil {
		n.Abort(err)
	}
	f.failed = failed
	set(n, f.skipped, failed)
	return true
}

func (f *forEach) where() string {
	if f.source != "" {
		return fmt.Sprintf("%s:%d", beside(f.file.element, f.source), f.lines[f.next])
	}
	return fmt.Sprintf("item %d of %d", f.next+1, f.list.Len())
}

func (f *forEach) end(result bt.Status) bt.Status {
	f.place = place{}
	return result
}

func (f *forEach) Halt(*bt.Node, string) {
	f.attempt.Halt()
	if f.shown = false; f.file != nil {
		f.file.forget()
	}
}

func (f *forEach) progress(m *bt.Memory) {
	if !f.begun && !m.Taking() {
		return
	}
	var lines bt.Value
	if f.lines != nil {
		lines = script.ValueOf(f.lines)
	}
	m.Flag("begun", &f.begun)
	m.List("items", &f.list)
	m.Count("next", &f.next)
	m.Flag("moved", &f.moved)
	m.Value("skipped", &f.failed)
	m.Text("file", &f.source)
	m.Value("lines", &lines)
	f.lines, _ = lines.Any().([]int)
	f.unchecked = f.file != nil && f.file.good == nil
}

func set(n *bt.Node, port *bt.Writer, v bt.Value) {
	if err := port.SetValue(v); err != nil {
		n.Abort(err)
	}
}
