package nav2_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
)

func TestPathActions(t *testing.T) {
	const local = `<TruncatePathLocal input_path="{path}" output_path="{out}" distance_forward="2" distance_backward="1.5" `
	for _, c := range []struct {
		xml, failure string
		want         []float64
	}{
		{xml: `<TruncatePath input_path="{path}" output_path="{out}" distance="1.5"/>`, want: []float64{0, 1, 2, 3, 4}},
		{xml: `<TruncatePath input_path="{path}" output_path="{out}" distance="99"/>`, want: []float64{0, 1}},
		{xml: `<TruncatePath input_path="7;0;0" output_path="{out}"/>`, want: []float64{7}},
		{xml: `<TruncatePath input_path="{none}" output_path="{out}"/>`},
		{xml: local + `/>`, want: []float64{2, 3, 4, 5}},
		{xml: local + `pose="0;0;0"/>`, want: []float64{0, 1, 2}},
		{xml: local + `pose="0;odom;-94;0;0;0;0;0;1"/>`, want: []float64{5, 6}},
		{xml: local + `robot_frame="arm"/>`, failure: `TF has no frame "arm"`},
		{xml: `<TruncatePathLocal input_path="3;0;0|4;0;3" pose="3;0;3" angular_distance_weight="1" distance_backward="0" output_path="{out}"/>`, want: []float64{4}},
		{xml: `<TruncatePathLocal input_path="{none}" output_path="{out}"/>`},
		{xml: `<ConcatenatePaths input_path1="8;0;0|9;0;0" input_path2="{path}" output_path="{out}"/>`, want: []float64{8, 9, 0, 1, 2, 3, 4, 5, 6}},
		{xml: `<ConcatenatePaths input_path1="{none}" input_path2="{none}"/>`, failure: "both paths are empty"},
		{xml: `<ConcatenatePaths input_path1="{path}" input_path2="0;odom;1;0;0;0;0;0;1"/>`, failure: `one path is in the frame "map", and the other in "odom"`},
		{xml: `<GetPoseFromPath path="{path}" index="7"/>`, failure: "a path of 7 poses has none with the index 7"},
		{xml: `<GetPoseFromPath path="{path}" index="-8"/>`, failure: "index -8"},
		{xml: `<GetPoseFromPath path="{none}"/>`, failure: "a path of 0 poses"},
	} {
		t.Run(c.xml, func(t *testing.T) {
			r := newRobot(t)
			r.Set("path", pathAlong(0, 1, 2, 3, 4, 5, 6))
			r.Load(`<Sequence>` + c.xml + `<Inverter><TransformAvailable child="a" parent="b"/></Inverter></Sequence>`)
			r.standAt(3.2, 1)
			r.Tick()
			r.Expect(bt.SuccessIf(c.failure == ""), c.failure)
			assert.Equal(t, c.want, r.xs("out", ".poses"))
			assert.Equal(t, c.failure == "", r.Get("out") != nil)
			assert.Equal(t, pathAlong(0, 1, 2, 3, 4, 5, 6), r.Get("path"), "the input is left alone")
		})
	}
}

func TestATruncatedPathFacesItsOldEnd(t *testing.T) {
	r := newRobot(t)
	r.Set("path", "{header: {frame_id: odom}, poses: [0;0;0, 1;0;0, 1;2;0]}")
	r.Set("distance", 1)
	r.Load(`<Sequence><TruncatePath input_path="{path}" distance="{distance}" output_path="{out}"/><GetPoseFromPath path="{out}" index="-1" pose="{end}"/></Sequence>`)
	assert.InDelta(t, math.Sin(math.Pi/4), r.message("end").Float("pose.orientation.z"), 1e-9)
	assert.Equal(t, "odom", r.message("end").Text("header.frame_id"))
	r.Set("path", "0;0;0|1;0;1")
	r.Tick()
	assert.InDelta(t, math.Sin(0.5), r.message("end").Float("pose.orientation.z"), 1e-9, "an end that stays keeps its heading")
}

func TestALimitedSearchFollowsAPathThatComesBack(t *testing.T) {
	r := newRobot(t)
	r.Set("path", pathAlong(0, 1, 2, 3, 2.1, 1.1, 0.1))
	r.Load(`<TruncatePathLocal input_path="{path}" output_path="{out}" distance_forward="0" distance_backward="0" max_robot_pose_search_dist="1.2"/>`)
	for _, step := range [][2]float64{{0.1, 0}, {1.1, 1}, {2.1, 2}, {3, 3}, {2, 2.1}, {1, 1.1}} {
		r.standAt(step[0], 0)
		r.Tick()
		assert.Equal(t, step[1:], r.xs("out", ".poses"))
	}
	r.Set("path", pathAlong(1, 2))
	r.Tick()
	assert.Equal(t, []float64{1}, r.xs("out", ".poses"))
}

func TestABadPathIsAnError(t *testing.T) {
	r := newRobot(t)
	r.Load(`<GetPoseFromPath path="{path}"/>`)
	assert.NoError(t, r.Tree().Blackboard().Set("path", pathAlong(0, math.NaN())))
	r.Run(11 * time.Second)
	assert.Contains(t, r.Finding("tree").Message, `{path} (port "path"): the position of pose 1 is not finite`)
}

func TestPathLongerOnApproach(t *testing.T) {
	r := newRobot(t)
	r.Start(`<ReactiveSequence><PathLongerOnApproach path="{path}"><Sleep name="wait" msec="5000"/></PathLongerOnApproach>` + forever + `</ReactiveSequence>`)
	waits := func(want bool, why string, xs ...float64) {
		t.Helper()
		if xs != nil {
			r.Set("path", pathAlong(xs...))
		}
		assert.Equal(t, want, r.Tree().Running()[0].Name() == "wait", why)
		assert.Len(t, r.Tree().Running(), 1, why)
	}
	waits(false, "the first path", 4, 0)
	waits(false, "far from the goal", 4, 9, 0)
	waits(false, "shorter", 2, 0)
	waits(true, "a detour", 2, 4, 0)
	waits(false, "the way is free again", 2, 0)
	waits(true, "a detour", 2, 4, 0)
	r.Run(5 * time.Second)
	waits(false, "it has waited")
	waits(false, "shorter", 2, 0)
	waits(false, "another end", 2, 9, 1)
	waits(false, "shorter", 2, 1)
	waits(true, "a detour", 2, 9, 1)
	r.outdate()
	waits(false, "a new navigation")
}
