package leaf_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/rosactions/inputs"
	"bt_executor/leaf"
)

type none struct{}

func TestPortsConvertTheirValues(t *testing.T) {
	type speed float32
	type ports struct {
		Flag     bool          `in:"flag"`
		Count    uint8         `in:"count" out:"count"`
		Speed    speed         `in:"speed" default:"0.5"`
		Code     string        `in:"code"`
		Wait     time.Duration `in:"wait" out:"wait"`
		Place    leaf.Pose     `in:"place"`
		Route    []leaf.Pose   `in:"route"`
		Names    []string      `in:"names"`
		Grid     [][]int       `in:"grid"`
		Record   leaf.Message  `in:"record"`
		Anything any           `in:"anything" default:""`
		Absent   *float64      `in:"absent"`
		Last     leaf.Pose     `out:"last"`
		Nothing  *string       `out:"nothing"`
	}
	var got ports
	r := leaftest.With(t, leaf.Async("Take", func(_ context.Context, p *ports) error {
		got = *p
		p.Count, p.Last = p.Count+1, p.Route[1]
		return nil
	}))
	r.Start(`<Sequence><Script code="n:=7; w:='200ms'"/>
		<Take flag="true" count="{n}" code="0042" wait="{w}" place="0;odom;1;2;3;0;0;0;1" route="1;0;0|2;3;0.5" names="a|b;c" grid="[[1, 2], [3]]"
		      record="{x: 1, ok: true, tags: [a, '2']}" absent="{unset}" last="{last}" nothing="{nothing}"/>
		<Script code="y:=last.pose.position.y"/></Sequence>`)
	r.Expect(bt.Success, "")
	require.Len(t, got.Route, 2)
	assert.InDelta(t, 0.5, got.Route[1].Yaw, 1e-12)
	assert.Equal(t, ports{
		Flag: true, Count: 7, Speed: 0.5, Code: "0042", Wait: 200 * time.Millisecond, Place: leaf.Pose{X: 1, Y: 2, Z: 3, Frame: "odom"},
		Route: []leaf.Pose{{X: 1}, {X: 2, Y: 3, Yaw: got.Route[1].Yaw}}, Names: []string{"a|b", "c"}, Grid: [][]int{{1, 2}, {3}},
		Record: leaf.Message{"x": int64(1), "ok": true, "tags": []any{"a", "2"}},
	}, got)
	assert.Equal(t, []any{int64(8), 3.0, nil}, []any{r.Get("n"), r.Get("y"), r.Get("nothing")})
}

func TestAPoseKeepsItsOrientation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 500 {
		angle := func() float64 { return (random.Float64()*2 - 1) * math.Pi }
		pose := leaf.Pose{X: 1, Yaw: angle(), Roll: angle(), Pitch: []float64{0, math.Pi / 2, -math.Pi / 2, angle() / 2}[i%4]}
		first, _ := function.Plain(pose)
		back := leaf.Message{"p": first}.Pose("p")
		second, _ := function.Plain(back)
		dot := 0.0
		for _, axis := range "xyzw" {
			path := "p.pose.orientation." + string(axis)
			dot += leaf.Message{"p": first}.Float(path) * leaf.Message{"p": second}.Float(path)
		}
		require.InDelta(t, 1, math.Abs(dot), 1e-12, "%+v came back as %+v", pose, back)
		if i%4 == 0 || i%4 == 3 {
			require.InDeltaSlice(t, []float64{pose.Roll, pose.Pitch, pose.Yaw}, []float64{back.Roll, back.Pitch, back.Yaw}, 1e-9)
		}
	}
}

func TestFaultyDeclarationsAreNamed(t *testing.T) {
	idle := func(context.Context, *none) error { return nil }
	acts := func(context.Context, *none, leaf.Send) error { return nil }
	type channel struct {
		C chan int `in:"c"`
	}
	type hidden struct {
		x int `in:"x"` //nolint:unused // that is the fault
	}
	type mistagged struct {
		X int `input:"x"`
	}
	type badDefault struct {
		X int `in:"x" default:"fast"`
	}
	type reserved struct {
		X string `in:"name"`
	}
	type output struct {
		X int `out:"x"`
	}
	for want, leaves := range map[string][]leaf.Leaf{
		"is a chan int":              {leaf.Async("A", func(context.Context, *channel) error { return nil })},
		"a capital letter":           {leaf.Async("A", func(context.Context, *hidden) error { return nil })},
		"has a tag but is no port":   {leaf.Async("A", func(context.Context, *mistagged) error { return nil })},
		"port x of A":                {leaf.Async("A", func(context.Context, *badDefault) error { return nil })},
		`a port called "name"`:       {leaf.Async("A", func(context.Context, *reserved) error { return nil })},
		"must be a struct":           {leaf.Async("A", func(context.Context, *int) error { return nil })},
		"it can have no output":      {leaf.Condition("A", func(context.Context, *output) (bool, error) { return true, nil })},
		"cannot be a guard":          {leaf.Async("A", idle).Guard()},
		"Sequence is built in":       {leaf.Async("Sequence", idle)},
		"two leaves called A":        {leaf.Async("A", idle), leaf.Async("A", idle)},
		`did you mean "resource"`:    {leaf.Action("A", leaf.Server{Name: "a", Type: "b/C", Set: map[string]string{"resorce": "arm"}}, acts)},
		"must be written out":        {leaf.Action("A", leaf.Server{Name: "{a}", Type: "b/C"}, acts)},
		"cannot be the name of an X": {leaf.Async("two words", idle)},
	} {
		var functions []function.Function
		for _, l := range leaves {
			functions = append(functions, function.Of(l))
		}
		_, err := executor.Registry(leaftest.Types, nil, functions...)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "leaf_test.go:")
	}
}

func TestAFailureHasAReasonAndTheExecutorGoesOn(t *testing.T) {
	type ports struct {
		How string `in:"how"`
		N   int8   `in:"n" default:"0"`
		Out any    `out:"out"`
	}
	_, _, line, _ := runtime.Caller(0)
	fail := leaf.Async("Fail", func(_ context.Context, p *ports) error {
		p.Out = 1
		switch p.How {
		case "panic":
			_ = []int{}[p.N]
		case "exit":
			runtime.Goexit()
		case "cycle":
			cycle := leaf.Message{}
			cycle["self"], p.Out = cycle, cycle
			return nil
		}
		return errors.New("no charger is free")
	})
	for attributes, want := range map[string]string{
		`how="error"`:         "no charger is free",
		`how="panic"`:         fmt.Sprintf("leaf_test.go:%d: panic: runtime error: index out of range", line+5),
		`how="exit"`:          "runtime.Goexit",
		`how="cycle"`:         "contains itself",
		`how="{unset}"`:       `{unset} (port "how") has no value`,
		`how="error" n="300"`: "300 is out of range for int8",
	} {
		r := leaftest.With(t, fail)
		r.Start(`<Fallback><Fail out="{out}" reason="{why}" ` + attributes + `/><AlwaysSuccess/></Fallback>`)
		r.Expect(bt.Success, "")
		assert.Contains(t, r.Get("why"), want)
		assert.Contains(t, r.Logged.String(), strings.ReplaceAll(want, `"`, `\"`))
		assert.Nil(t, r.Get("out"))
	}
}

func TestAnOutputDoesNotOutliveItsRun(t *testing.T) {
	type ports struct {
		Code string `out:"code"`
	}
	runs := 0
	r := leaftest.With(t, leaf.Async("Read", func(_ context.Context, p *ports) error {
		if p.Code, runs = "A", runs+1; runs > 1 {
			return errors.New("no label")
		}
		return nil
	}))
	r.Start(`<Sequence><Read code="{code}"/><Script code="first:=code"/><Read code="{code}"/></Sequence>`)
	r.Expect(bt.Failure, "no label")
	assert.Equal(t, []any{"A", nil}, []any{r.Get("first"), r.Get("code")})
}

const underAnEmergency = `<ReactiveFallback><CheckEmergency/>%s</ReactiveFallback>`

func TestAHaltCancelsTheContextAndTheNextRunWaitsForTheLast(t *testing.T) {
	type ports struct {
		Colour string `in:"colour"`
	}
	var lamp []string
	r := leaftest.With(t, leaf.Async("Shine", func(ctx context.Context, p *ports) error {
		lamp = append(lamp, p.Colour)
		err := leaf.Sleep(ctx, time.Hour)
		lamp = append(lamp, fmt.Sprint("off: ", errors.Is(err, context.Canceled), " ", context.Cause(ctx)))
		return err
	}))
	r.Load(`<ReactiveFallback><Sequence><CheckEmergency/><Shine colour="red"/></Sequence><Shine colour="green"/></ReactiveFallback>`)
	r.Emergency(true)
	require.Len(t, lamp, 3)
	assert.Equal(t, []string{"green", "red"}, []string{lamp[0], lamp[2]})
	assert.Contains(t, lamp[1], "off: true halted: CheckEmergency succeeded")
}

func TestAFunctionThatOutlivesItsHalt(t *testing.T) {
	t.Parallel()
	type ports struct {
		Out string `out:"out"`
	}
	release, runs := make(chan struct{}), atomic.Int32{}
	defer close(release)
	r := leaftest.With(t, leaf.Async("Stubborn", func(ctx context.Context, p *ports) error {
		if p.Out = "fresh"; runs.Add(1) == 1 {
			_ = leaf.Sleep(ctx, time.Hour)
			<-release
			p.Out = "late"
		}
		return nil
	}))
	r.Load(fmt.Sprintf(underAnEmergency, `<Sequence><Stubborn out="{out}"/><Sleep msec="9000"/></Sequence>`))
	r.Emergency(true)
	r.Emergency(false)
	r.Run(1100 * time.Millisecond)
	r.Expect(bt.Running, "waiting for its last run to end")
	assert.Equal(t, inputs.Warn, r.Finding("leaves").Level)
	assert.Regexp(t, `leaf_test.go:\d+: Stubborn has not ended since it was halted`, r.Logged.String())
	r.Run(2 * time.Second)
	assert.Equal(t, "fresh", r.Get("out"))
}

func TestSleepOutsideALeafEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, leaf.Sleep(ctx, time.Microsecond))
	cancel()
	assert.ErrorIs(t, leaf.Sleep(ctx, time.Hour), context.Canceled)
}
