package bt_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

func TestNodesAreNumberedAndNamedAsGroot2Expects(t *testing.T) {
	r := load4(t, `<Sequence><SubTree ID="Sub1" name="left" v="1"/><SubTree ID="Sub1" v="{outer}"/></Sequence>|
		<Inverter><Act name="a" _skipIf="v == 9"/></Inverter>`, nil)
	var got []string
	for _, n := range r.tree.Nodes() {
		got = append(got, fmt.Sprint(n.UID(), " ", n.Kind(), " ", n.Path(), " ", n.Location()))
	}
	assert.Equal(t, []string{
		"1 Control Sequence::1 tree.xml:1",
		"2 SubTree left tree.xml:1", "3 Decorator left/Inverter::3 tree.xml:2", "4 Action left/a tree.xml:2",
		"5 SubTree Sub1::5 tree.xml:1", "6 Decorator Sub1::5/Inverter::6 tree.xml:2", "7 Action Sub1::5/a tree.xml:2",
	}, got)

	r.set("outer", "x")
	instances := r.tree.Instances()
	require.Len(t, instances, 3)
	assert.Same(t, instances[2], r.tree.Nodes()[4].Subtree())
	assert.Equal(t, "1", instances[1].Blackboard.Entries()[0].Value.String())
	assert.Equal(t, "x", instances[2].Blackboard.Entries()[0].Value.String())
}

func TestFormat3SubtreesOfOneNameGetPathsOfTheirOwn(t *testing.T) {
	r := load3(t, `<Sequence><SubTree ID="Sub1" name="s"/><Sub1 name="s"/></Sequence>|<Act/>`, nil)
	assert.Equal(t, "s", r.tree.Instances()[1].Path)
	assert.Equal(t, "s::4", r.tree.Instances()[2].Path)
}

// withLeaf loads a tree in which <Leaf/> is made by the given constructor.
func withLeaf(t *testing.T, ports []bt.Port, body string, construct func(*bt.Config) (bt.Behavior, error)) (*rig, error) {
	r := newRig(t, nil)
	require.NoError(t, r.registry.Add(bt.Spec{Name: "Leaf", Ports: ports, New: construct}))
	return r, r.tryLoad(document(`BTCPP_format="4"`, body), btxml.Options{})
}

func TestAPanicInALeafHaltsTheOthers(t *testing.T) {
	r, err := withLeaf(t, nil, `<Parallel><Act name="a"/><Leaf/></Parallel>`, func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(*bt.Node) bt.Status { panic("a bug") }), nil
	})
	require.NoError(t, err)
	_, err = r.tree.Tick()
	assert.ErrorContains(t, err, "tree.xml:1: Leaf: panic: a bug")
	assert.Equal(t, []string{"start:a", "halt:a"}, r.takeEvents())
}

func TestALeafMayNotReturnIdleOrTickItsOwnTree(t *testing.T) {
	var r *rig
	r, err := withLeaf(t, nil, `<Leaf/>`, func(*bt.Config) (bt.Behavior, error) {
		return bt.Func(func(*bt.Node) bt.Status {
			_, err := r.tree.Tick()
			assert.Error(t, err)
			assert.Error(t, r.tree.Halt("now"))
			return bt.Idle
		}), nil
	})
	require.NoError(t, err)
	_, err = r.tree.Tick()
	assert.EqualError(t, err, "tree.xml:1: Leaf: its tick returned IDLE")
}

func TestAnErrorInOneHaltDoesNotStopTheRest(t *testing.T) {
	r := load4(t, `<Parallel><Act name="a" _onHalted="x = missing"/><Act name="b"/></Parallel>`, nil)
	r.tick(bt.Running, "start:a start:b")
	assert.ErrorContains(t, r.tree.Halt("stop"), "a: _onHalted: ")
	assert.Equal(t, []string{"halt:a", "halt:b"}, r.takeEvents())
}

func TestClosersRunOnceAndAlsoIfTheOpeningFails(t *testing.T) {
	var closed []string
	construct := func(c *bt.Config) (bt.Behavior, error) {
		if strings.HasPrefix(c.Name, "bad") {
			return nil, errors.New("no such topic")
		}
		c.OnOpen(func(o *bt.Opening) {
			if o.OnClose(func() { closed = append(closed, c.Name) }); c.Name == "refused" {
				o.Failed(errors.New("the topic has another type"))
			}
		})
		return bt.Func(func(*bt.Node) bt.Status { return bt.Success }), nil
	}
	r, err := withLeaf(t, nil, `<Sequence><Leaf name="x"/><Leaf name="y"/><Act name="a"/></Sequence>`, construct)
	require.NoError(t, err)
	x := r.tree.Nodes()[1]
	more, err := r.tree.OpenNext()
	require.True(t, more && err == nil && !x.IsOpen())
	_, err = r.tree.Tick()
	assert.EqualError(t, err, "the tree is not open")
	require.NoError(t, r.tree.Open())
	assert.True(t, x.IsOpen())
	r.tick(bt.Running, "start:a")
	require.NoError(t, r.tree.Close())
	require.NoError(t, r.tree.Close())
	assert.False(t, x.IsOpen())
	assert.Equal(t, []string{"y", "x"}, closed)
	assert.Equal(t, "the tree was closed", r.causes["a"])
	_, err = r.tree.Tick()
	assert.Error(t, err)

	closed = nil
	_, err = withLeaf(t, nil, "<Sequence><Leaf name='x'/><Leaf name='bad1'/>\n<Leaf name='bad2'/></Sequence>", construct)
	assert.EqualError(t, err, "tree.xml:1: bad1: no such topic\ntree.xml:2: bad2: no such topic")
	assert.Empty(t, closed, "nothing was opened")

	r, err = withLeaf(t, nil, "<Sequence><Leaf name='x'/>\n<Leaf name='refused'/><Leaf name='y'/></Sequence>", construct)
	require.NoError(t, err)
	assert.EqualError(t, r.tree.Open(), "tree.xml:2: refused: the topic has another type")
	assert.Equal(t, []string{"refused", "x"}, closed)
}

type point struct{ x, y float64 }

var pointType = bt.TextType("point", func(text string) (p point, err error) {
	if _, err = fmt.Sscanf(text, "%g;%g", &p.x, &p.y); err != nil {
		err = fmt.Errorf("%q is not x;y", text)
	}
	return p, err
})

func TestPorts(t *testing.T) {
	ports := []bt.Port{
		{Name: "at", Type: pointType, Default: "{base}"}, {Name: "speed", Type: bt.Double, Default: "0.5"},
		{Name: "topic", Type: bt.String}, {Name: "goal.*"}, {Name: "result.*", Dir: bt.Out},
	}
	var c *bt.Config
	r, err := withLeaf(t, ports, `<Leaf goal.b="2" goal.a="{k}" result.p="{out}"/>`, func(config *bt.Config) (bt.Behavior, error) {
		c = config
		return bt.Func(nil), nil
	})
	require.NoError(t, err)

	at := bt.Input[point](c, "at")
	_, err = at.Get()
	assert.ErrorIs(t, err, bt.ErrNoValue)
	assert.False(t, at.Changed())
	for _, value := range []any{"1;2", point{1, 2}} {
		r.set("base", value)
		assert.True(t, at.Changed())
		got, err := at.Get()
		assert.NoError(t, err)
		assert.Equal(t, point{1, 2}, got)
	}
	r.set("base", "north")
	_, err = at.Get()
	assert.EqualError(t, err, `{base} (port "at"): "north" is not x;y`)
	assert.NotErrorIs(t, err, bt.ErrNoValue)

	speed, err := bt.AtLoad[float64](c, "speed")
	assert.NoError(t, err)
	assert.Equal(t, 0.5, speed)
	_, err = bt.AtLoad[bt.Value](c, "goal.a")
	assert.EqualError(t, err, `{k} (port "goal.a") has no value, and it is needed when the tree is loaded`)
	assert.False(t, bt.Input[string](c, "topic").Bound())

	family := c.Family("goal.")
	assert.Equal(t, []string{"goal.b", "goal.a"}, []string{family[0].Name, family[1].Name})
	assert.NoError(t, bt.Output(c, "result.p").Set(point{3, 4}))
	assert.NoError(t, bt.Output(c, "result.unused").Set(1))
	assert.Equal(t, point{3, 4}, r.get("out"))

	assert.Panics(t, func() { bt.Input[int](c, "speed") })
	assert.Panics(t, func() { bt.Input[int](c, "nope") })
}

func TestALoopTakesAListFromAParameter(t *testing.T) {
	r := loadWith(t, map[string]any{"list": []float64{1, 2.5}, "sum": 0.0},
		`<LoopDouble queue="{list}" value="{v}"><Script code="sum += v"/></LoopDouble>`, nil)
	for range 2 {
		r.tick(bt.Running, "")
		r.tick(bt.Running, "")
		r.tick(bt.Success, "")
	}
	assert.Equal(t, 7.0, r.get("sum"))
}

func TestAScriptInAKeyIsCompiledWhenItChanges(t *testing.T) {
	r := loadWith(t, map[string]any{"code": "1 < 2"}, `<ScriptCondition code="{code}"/>`, nil)
	r.tick(bt.Success, "")
	r.set("code", "1 > 2")
	r.tick(bt.Failure, "")
	r.set("code", "1 >")
	assert.Equal(t, "error", r.do("tick").Status)
	assert.Equal(t, "error", r.do("tick").Status)
}

func TestRegistry(t *testing.T) {
	construct := func(*bt.Config) (bt.Behavior, error) { return nil, nil }
	var r bt.Registry
	require.NoError(t, r.Add(bt.Spec{Name: "A", Doc: "old", New: construct}))
	for _, faulty := range []bt.Spec{
		{Name: "A", New: construct}, {Name: "B"},
		{Name: "B", New: construct, Ports: []bt.Port{{Name: "name"}}},
		{Name: "B", New: construct, Ports: []bt.Port{{Name: "p"}, {Name: "p"}}},
	} {
		assert.Error(t, r.Add(faulty))
	}
	clone := r.Clone()
	clone.Replace(bt.Spec{Name: "A", Doc: "new", New: construct})
	assert.Equal(t, "old", r.Lookup("A").Doc)
	assert.Equal(t, "new", clone.Lookup("A").Doc)

	for _, spec := range builtins.Specs() {
		assert.NoError(t, r.Add(*spec))
		assert.NotEmpty(t, spec.Doc, spec.Name)
	}
}
