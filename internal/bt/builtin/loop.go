package builtin

import (
	"fmt"
	"reflect"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
)

var loopSpecs = []bt.Spec{
	loopSpec("LoopInt", intType, script.Int),
	loopSpec("LoopDouble", doubleType, script.Double),
	loopSpec("LoopBool", bt.Bool, script.Bool),
	loopSpec("LoopString", bt.String, script.String),
}

func loopSpec(name string, item *bt.Type, kind script.Kind) bt.Spec {
	queue := bt.NewType("list of "+item.Name(), func(v bt.Value) ([]bt.Value, error) { return queueOf(v, kind) })
	return bt.Spec{
		Name: name, Kind: bt.KindDecorator, Repeats: true, Only: bt.Format4,
		Doc: "Runs its child once for each " + item.Name() + " of a list, one a tick at most, and fails as soon as the child does.",
		Ports: []bt.Port{
			{Name: "queue", Type: queue, Required: true, Doc: "The items, with ; between them, or a key that holds such a text or a list. It is read at the start of each run."},
			input("if_empty", statusType, "SUCCESS", "What to return when no item is left."),
			{Name: "value", Dir: bt.Out, Type: item, FixesKey: true, Doc: "The item that the child is to work on."},
		},
		New: func(c *bt.Config) (bt.Behavior, error) {
			return &loop{
				queue:   bt.Input[[]bt.Value](c, "queue"),
				ifEmpty: bt.Input[bt.Status](c, "if_empty"),
				value:   bt.Output(c, "value"),
			}, nil
		},
	}
}

// queueOf splits a text, or copies a slice such as a parameter gives, into items of one kind.
func queueOf(v bt.Value, kind script.Kind) ([]bt.Value, error) {
	var items []bt.Value
	if list := reflect.ValueOf(v.Any()); list.Kind() == reflect.Slice {
		for i := range list.Len() {
			items = append(items, script.ValueOf(list.Index(i).Interface()))
		}
	} else if v.Kind() == script.Other {
		return nil, fmt.Errorf("a %T is not a list", v.Any())
	} else if text := v.String(); text != "" {
		for part := range strings.SplitSeq(strings.TrimSuffix(text, ";"), ";") {
			items = append(items, script.StringValue(part))
		}
	}
	for i := range items {
		var err error
		if items[i], err = convert(items[i], kind); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return items, nil
}

type loop struct {
	queue   *bt.Reader[[]bt.Value]
	ifEmpty *bt.Reader[bt.Status]
	value   *bt.Writer
	left    []bt.Value
}

func (l *loop) Tick(n *bt.Node) bt.Status {
	if n.Fresh() {
		var err error
		if l.left, err = l.queue.Get(); err != nil {
			n.Abort(err)
		}
	}
	if n.Child().Status() != bt.Running {
		if len(l.left) == 0 {
			n.Say("the loop has no item left")
			return l.ifEmpty.Must(n)
		}
		if err := l.value.SetValue(l.left[0]); err != nil {
			n.Abort(err)
		}
		l.left = l.left[1:]
	}
	switch runChild(n) {
	case bt.Failure:
		return bt.Failure
	case bt.Running:
		return bt.Running
	}
	return yield(n)
}

func (*loop) Halt(*bt.Node, string) {}
