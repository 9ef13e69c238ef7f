package rosactions_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestAReachedGoalGoesToItsOwnLeafOnAReload(t *testing.T) {
	const (
		a, b    = `<NavigateToGoal goal="1;0;0" resend="if_new"/>`, `<NavigateToGoal goal="2;0;0" resend="if_new"/>`
		ifLow   = `<Sequence><CheckBattery/>` + a + `</Sequence>`
		ifClear = `<Sequence><Inverter><CheckEmergency/></Inverter>` + a + `</Sequence>`
	)
	named := func(name, leaf string) string { return strings.Replace(leaf, " ", ` name="`+name+`" `, 1) }
	steps := func(leaves ...string) string { return `<Sequence>` + strings.Join(leaves, "") + `</Sequence>` }
	// The first goal has been reached when the tree is reloaded. Where it is in doubt whose that was, it is sent again.
	for name, c := range map[string]struct {
		before, after string
		want          []float64
	}{
		"unchanged":                    {a, a, nil},
		"renamed":                      {named("Here", a), named("There", a), nil},
		"another pose":                 {a, b, []float64{2}},
		"the same pose twice":          {steps(a, b, a), steps(a, b, a), []float64{2, 1}},
		"one name twice":               {steps(named("A", a), b, named("A", a)), steps(named("A", a), b, named("A", a)), []float64{2, 1}},
		"one of the two renamed":       {steps(a, b, a), steps(named("Out", a), b, a), []float64{1, 2, 1}},
		"reordered":                    {steps(named("Out", a), b, named("Back", a)), steps(named("Back", a), b, named("Out", a)), []float64{1, 2}},
		"a twin is put after it":       {steps(a, b), steps(a, b, a), []float64{2, 1}},
		"a named twin is put after it": {steps(a, b), steps(a, b, named("Back", a)), []float64{2, 1}},
		"a twin is put before it":      {steps(`<AlwaysSuccess/>`, a), steps(a, b, `<AlwaysSuccess/>`, a), []float64{1, 2, 1}},
		"it is gone, its twin left":    {steps(a, b, a), steps(b, a), []float64{2, 1}},
		"branches change places":       {`<Fallback>` + ifLow + ifClear + `</Fallback>`, `<Fallback>` + ifClear + ifLow + `</Fallback>`, []float64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			nav := r.Navigator()
			r.Battery(0.1)
			r.KeepRunning(c.before)
			nav.Finish(ros.GoalSucceeded, nil)
			r.Call("pause")
			r.Load(c.after)
			nav.Ending(ros.GoalSucceeded, leaftest.Moment, nil).Goals = nil
			r.Call("resume")
			r.Run(time.Minute)
			assert.Equal(t, c.want, nav.Xs())
		})
	}
}

func TestAReloadChangesAnActionsType(t *testing.T) {
	leaf := func(typeName string) string {
		return `<RosAction action="job" type="nav2_msgs/action/` + typeName + `"/>`
	}
	r := leaftest.New(t)
	job := r.Serve("job", "nav2_msgs/Wait")
	r.Load(leaf("Spin"))
	assert.Contains(t, r.Finding("server /job").Message, "nav2_msgs/action/Wait")

	r.Load(leaf("Wait"))
	assert.Equal(t, "available", r.Finding("server /job").Message)
	require.Len(t, job.Goals, 1)

	r.Load(leaf("Spin"))
	r.Run(time.Second)
	assert.Equal(t, ros.GoalCanceled, job.Last().State())
	assert.Len(t, job.Goals, 1, "a goal of the new type went to the old server")

	require.NoError(t, job.Close())
	job = r.Serve("job", "nav2_msgs/Spin")
	r.Run(time.Second)
	assert.Len(t, job.Goals, 1)
}

// A reload looks at goals on the loop, where a long path would hold up a stop.
func TestAReloadDoesNotReadTheGoalsThatAreSentAnewAnyway(t *testing.T) {
	const xml = `<Sequence>
		<RosSubscribe topic="plan" type="nav_msgs/Path" message="{path}" wait="100"/>
		<NavigateToGoal goal="1;0;0" resend="if_new"/><Sleep msec="100000"/><FollowPath path="{path}"/></Sequence>`
	reload := func(poses int) int {
		r := leaftest.New(t)
		nav := r.Navigator()
		r.KeepRunning(xml)
		r.Publish("plan", "nav_msgs/Path", rosmsg.Message{"poses": slices.Repeat([]rosmsg.Message{{}}, poses)})
		r.Run(time.Second)
		nav.Finish(ros.GoalSucceeded, nil)
		defer func() { assert.Len(t, nav.Goals, 1) }()
		return alloctest.Bytes(func() {
			r.Load(`<Sequence><NavigateToGoal goal="1;0;0" resend="if_new"/><Sleep msec="100000"/></Sequence>`)
		})
	}
	short := reload(1)
	assert.Less(t, reload(10_000)-short, 2<<20)
}
