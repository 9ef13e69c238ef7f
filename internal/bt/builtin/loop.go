package builtin

import (
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/literal"
)

var loopSpecs = []bt.Spec{
	loopSpec("LoopInt", intType, script.Int),
	loopSpec("LoopDouble", doubleType, script.Double),
	loopSpec("LoopBool", bt.Bool, script.Bool),
	loopSpec("LoopString", bt.String, script.String),
}

func loopSpec(name string, item *bt.Type, kind script.Kind) bt.Spec {
	list := bt.NewType("list of "+item.Name(), func(v bt.Value) (queue, error) { return queueOf(v, kind) })
	return bt.Spec{
		Name: name, Kind: bt.KindDecorator, Repeats: true, Only: bt.Format4,
		Doc: "Runs its child once for each " + item.Name() + " of a list. It takes at most one item per tick, and fails as soon as the child does.",
		Ports: []bt.Port{
			{Name: "queue", Type: list, Required: true, Doc: "The items, as a;b (with | between poses), or a key with such text or a list. It is read at the start of each run."},
			input("if_empty", statusType, "SUCCESS", "What to return when no item is left."),
			{Name: "value", Dir: bt.Out, Type: item, FixesKey: true, Doc: "The current item."},
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return remembering(c, &loop{
				queue:   bt.Input[queue](c, "queue"),
				ifEmpty: bt.Input[bt.Status](c, "if_empty"),
				value:   bt.Output(c, "value"),
				items:   queue{kind: kind},
			})
		},
	}
}

// queue is the items of one run.
type queue struct {
	bt.List
	kind script.Kind
}

// queueOf checks that each item can be of one kind.
func queueOf(v bt.Value, kind script.Kind) (q queue, err error) {
	if v.Kind() != script.Other && !isWrittenList(v.String()) {
		var parts []string // as BehaviorTree.CPP cuts them, with their spaces and quotes
		if text := v.String(); text != "" {
			parts = strings.Split(strings.TrimSuffix(text, ";"), ";")
		}
		v = script.ValueOf(parts)
	}
	q.kind = kind
	q.List, err = bt.ListOf(v)
	for i := 0; i < q.Len() && kind != script.String && err == nil; i++ {
		if _, err = q.item(i); err != nil {
			err = fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return q, err
}

// isWrittenList reports whether text is a list in brackets or one of poses, and so is not to be cut at each semicolon.
func isWrittenList(text string) bool {
	items, err := literal.ParseList(text)
	return err == nil && (literal.IsList(text) || len(items) > 0 && bt.IsPose(fmt.Sprint(items[0])))
}

// item leaves a message as it is for LoopString, since a port that takes a message as text also takes it so.
func (q queue) item(i int) (bt.Value, error) {
	item := q.Item(i)
	if item.Kind() == script.Other && q.kind == script.String {
		return item, nil
	}
	return convert(item, q.kind)
}

type loop struct {
	queue   *bt.Reader[queue]
	ifEmpty *bt.Reader[bt.Status]
	value   *bt.Writer
	items   queue
	next    int
	busy    bool // with the item before that
}

func (l *loop) Tick(n *bt.Node) bt.Status {
	if n.Fresh() {
		l.items, l.next, l.busy = l.queue.Must(n), 0, false
		l.items.List = l.items.Within(l.queue.Frame())
	}
	if !l.busy {
		if n.FollowsCleanUp() {
			return bt.Running
		}
		if l.next >= l.items.Len() {
			n.Say("the loop has no item left")
			return l.ifEmpty.Must(n)
		}
		item, err := l.items.item(l.next)
		if item.Kind() == script.Other {
			l.value.Store(item)
		} else if err == nil {
			err = l.value.SetValue(item)
		}
		if l.next++; err != nil {
			n.Abort(err)
		}
	}
	result := n.RunChild()
	l.busy = result == bt.Running
	switch result {
	case bt.Failure:
		return bt.Failure
	case bt.Running:
		return bt.Running
	}
	return yield(n)
}

func (*loop) Halt(*bt.Node, string) {}

func (l *loop) progress(m *bt.Memory) {
	if m.Running() {
		m.List("items", &l.items.List)
		m.Count("next", &l.next)
		m.Flag("busy", &l.busy)
	}
}
