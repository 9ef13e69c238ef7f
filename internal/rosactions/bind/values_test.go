package bind_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/ros/rosmsg"
)

// published runs a tree, and returns the last message on the topic out, or nil.
func published(r *leaftest.Rig, typeName, xml string) (last msg) {
	_, err := r.Robot.Subscribe("out", typeName, ros.Reliable, func(m msg) { last = m })
	require.NoError(r, err)
	r.Start(xml)
	r.Run(time.Second)
	return last
}

func publish(typeName, ports string) string {
	return fmt.Sprintf(`<RosPublish topic="out" type="%s" %s/>`, typeName, ports)
}

func calling(main, sub string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>` + main +
		`</Sequence></BehaviorTree><BehaviorTree ID="Sub"><Sequence>` + sub + `</Sequence></BehaviorTree></root>`
}

func problems(t *testing.T, xml string) string {
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(t, err)
	_, found := btxml.Load("t.xml", []byte(xml), btxml.Options{Registry: registry})
	text := ""
	for _, d := range found {
		text += fmt.Sprintln(d)
	}
	return text
}

func expectProblems(t *testing.T, cases map[string]string) {
	for xml, want := range cases {
		if got := problems(t, xml); want == "" {
			assert.Empty(t, got, xml)
		} else {
			assert.Contains(t, got, want, xml)
		}
	}
}

func TestALiteralArrivesAsWritten(t *testing.T) {
	say := publish("std_msgs/String", `message.data="{v}"`)
	for _, text := range []string{"0042", "3.10", "1e3", "0x1F", "-0", "+49", "NaN", "18446744073709551615", "123456789012345678901234", `{"job id": 4}`, "{x: 1}"} {
		for _, xml := range []string{
			calling(`<SubTree ID="Sub" v='`+text+`'/>`, say),
			calling(`<SubTree ID="Sub" w='`+text+`'/>`, `<Script code="v := '' .. w"/>`+say),
			calling(`<SubTree ID="Sub" w='`+text+`'/>`, `<Script code="v := w"/>`+say),
			calling(`<SubTree ID="Sub" w='`+text+`'/>`, `<SetBlackboard output_key="v" value="{w}"/>`+say),
			calling(`<SetBlackboard output_key="v" value='`+text+`'/><SubTree ID="Sub" v="{v}"/>`, say),
			`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><SubTree ID="Sub"/></BehaviorTree><BehaviorTree ID="Sub">` + say +
				`</BehaviorTree><TreeNodesModel><SubTree ID="Sub"><input_port name="v" default='` + text + `'/></SubTree></TreeNodesModel></root>`,
		} {
			assert.Equal(t, text, published(leaftest.New(t), "std_msgs/String", xml).Text("data"), xml)
		}
	}
}

func TestALiteralIsStillANumber(t *testing.T) {
	xml := calling(`<SubTree ID="Sub" a="0042" b="3.10"/>`, `<Script code="x := a + b"/>`+publish("geometry_msgs/Point", `message.x="{x}" message.y="{a}"`))
	assert.Equal(t, msg{"x": 45.1, "y": 42.0, "z": 0.0}, published(leaftest.New(t), "geometry_msgs/Point", xml))
	xml = calling(`<SubTree ID="Sub" id="18446744073709551615"/>`, publish("std_msgs/UInt64", `message.data="{id}"`))
	assert.Equal(t, msg{"data": uint64(math.MaxUint64)}, published(leaftest.New(t), "std_msgs/UInt64", xml))
}

func TestAParameterKeepsItsSpellingInItsKey(t *testing.T) {
	r := leaftest.New(t)
	args, err := rosargs.Parse("bt_executor", []string{"-p", "blackboard.shelf:=0042"}, func(string) string { return "" })
	require.NoError(t, err)
	_, err = r.Params.Apply(args.Overrides)
	require.NoError(t, err)
	xml := `<Sequence><Script code="v := shelf .. '/' .. (shelf + 1)"/>` + publish("std_msgs/String", `message.data="{v}"`) + `</Sequence>`
	assert.Equal(t, "0042/43", published(r, "std_msgs/String", xml).Text("data"))
	assert.Equal(t, int64(0o42), r.Params.Get("blackboard.shelf"), "as rcl reads it")

	require.NoError(t, r.Params.Put("blackboard.shelf", int64(7)))
	assert.Equal(t, "7", r.Tree().Blackboard().Get("shelf").String())
}

func TestFramesAndQuaternions(t *testing.T) {
	const half = math.Sqrt2 / 2
	for _, c := range []struct {
		typ, ports string
		want       msg
	}{
		{"geometry_msgs/PoseStamped", `message.pose.position.x="0"`, msg{"header.frame_id": "map"}},
		{"geometry_msgs/PoseStamped", `message.pose="1;2;0" message.header.frame_id="odom"`, msg{"header.frame_id": "odom"}},
		{"geometry_msgs/PoseStamped", `message='json:{"__type": "geometry_msgs::msg::PoseStamped", "pose": {"position": {"x": 2}}}'`, msg{"header.frame_id": "map", "pose.position.x": 2.0}},
		{"geometry_msgs/PoseStamped", `message="{position: {x: 2}}"`, msg{"header.frame_id": "map", "pose.position.x": 2.0}},
		{"geometry_msgs/PoseWithCovarianceStamped", `message.pose.pose="0;camera;1;0;0;0;0;0;1"`, msg{"header.frame_id": "camera"}},
		{"geometry_msgs/PoseArray", `message.poses="0;odom;1;0;0;0;0;0;1|0;odom;2;0;0;0;0;0;1" frame="map"`, msg{"header.frame_id": "odom"}},
		{"geometry_msgs/PoseArray", `message="0;odom;1;0;0;0;0;0;1"`, msg{"header.frame_id": "odom", "poses[0].position.x": 1.0}},
		{"nav_msgs/Path", `message="0;odom;0;odom;1;0;0;0;0;0;1;0;odom;2;0;0;0;0;0;1"`, msg{"header.frame_id": "odom", "poses[1].pose.position.x": 2.0}},
		{"geometry_msgs/PointStamped", `message.point.x="1" frame="odom"`, msg{"header.frame_id": "odom"}},
		{"geometry_msgs/PoseWithCovarianceStamped", `message="{pose: {pose: 1;2;0}}"`, msg{"header.frame_id": "map", "pose.pose.position.y": 2.0}},
		{"geometry_msgs/PoseArray", `message.poses="1;0;0|2;0;0"`, msg{"header.frame_id": "map"}},
		{"nav_msgs/Path", `message.poses="1;0;0|2;0;0" message.header.frame_id="odom"`, msg{"poses[1].header.frame_id": "odom"}},
		{"nav_msgs/Path", `message.poses="0;odom;1;0;0;0;0;0;1"`, msg{"header.frame_id": "odom"}},
		{"nav_msgs/Path", `message.poses.0.pose.orientation.z="1"`, msg{"poses[0].header.frame_id": "map", "poses[0].pose.orientation.w": half}},
		{"geometry_msgs/TwistStamped", `message.twist.linear.x="1"`, msg{"header.frame_id": ""}},
		{"geometry_msgs/TwistStamped", `message.twist.linear.x="1" frame="base_link"`, msg{"header.frame_id": "base_link"}},
		{"nav_msgs/Odometry", `message="{twist: {twist: {linear: {x: 1}}}}"`, msg{"header.frame_id": ""}},
		{"geometry_msgs/Quaternion", `message.z="2" message.w="2"`, msg{"z": half, "w": half}},
		{"geometry_msgs/TransformStamped", `message.transform.rotation="{w: 0}"`, msg{"header.frame_id": "", "transform.rotation.w": 1.0}},
	} {
		m := published(leaftest.New(t), c.typ, publish(c.typ, c.ports))
		for path, want := range c.want {
			if got, _ := m.Get(path); want == half {
				assert.InDelta(t, want, got, 1e-12, c.ports)
			} else {
				assert.Equal(t, want, got, c.ports)
			}
		}
	}
}

func TestAPartOfAMessageKeepsItsFrame(t *testing.T) {
	const stamped = "geometry_msgs/PoseStamped"
	route := msg{"header": msg{"frame_id": "odom"}, "poses": []msg{{"position": msg{"x": 1.0}}}}
	for _, c := range [][2]string{
		{stamped, publish(stamped, `message="{route.poses[0]}"`)},
		{stamped, publish(stamped, `message.pose="{route.poses[0]}"`)},
		{stamped, `<ForEach items="{route.poses}" item="{p}">` + publish(stamped, `message="{p}"`) + `</ForEach>`},
		{stamped, `<LoopString queue="{route.poses}" value="{p}">` + publish(stamped, `message="{p}"`) + `</LoopString>`},
		{"nav_msgs/Path", publish("nav_msgs/Path", `message.poses="{route.poses}"`)},
		{"geometry_msgs/PoseArray", publish("geometry_msgs/PoseArray", `message.poses="{route}"`)},
	} {
		r := leaftest.New(t)
		r.Set("route", route)
		assert.Equal(t, "odom", published(r, c[0], c[1]).Text("header.frame_id"), c[1])
	}
	r := leaftest.New(t)
	assert.Nil(t, published(r, "geometry_msgs/PoseArray", publish("geometry_msgs/PoseArray", `message.poses="0;a;1;0;0;0;0;0;1|0;b;1;0;0;0;0;0;1"`)))
	r.Expect(bt.Failure, "one frame for all")
}

func TestKiltedsGoalsTakeAListOfPoses(t *testing.T) {
	require.NoError(t, leaftest.Types.Define("kilted/msg/Goals", "std_msgs/Header header\ngeometry_msgs/PoseStamped[] goals"))
	for _, poses := range []string{"1;0;0|2;0;0", "{list}", "{path}"} {
		r := leaftest.New(t)
		list := []msg{{}, {"pose": msg{"position": msg{"x": 2.0}}}}
		r.Set("list", list)
		r.Set("path", msg{"poses": list})
		m := published(r, "kilted/Goals", publish("kilted/Goals", `message="`+poses+`"`))
		assert.Equal(t, "map", m.Text("goals[1].header.frame_id"), poses)
		assert.Equal(t, 2.0, m.Float("goals[1].pose.position.x"), poses)
	}
}

func TestAnExpressionKnowsNestedConstantsAndTheLengthOfText(t *testing.T) {
	r := leaftest.New(t)
	r.KeepRunning(`<RosCondition topic="d" type="diagnostic_msgs/DiagnosticArray" expression="any(s in status: s.level == ERROR) &amp;&amp; len(header.frame_id) == 4"/>`)
	r.Publish("d", "diagnostic_msgs/DiagnosticArray", msg{"header": msg{"frame_id": "base"}, "status": []msg{{"level": 0}, {"level": 2}}})
	r.Run(time.Second)
	assert.Equal(t, bt.Success, r.Status())
}

func TestAPoseThatIsLeftOutGetsNoFrame(t *testing.T) {
	for _, ports := range []string{`goal.goal.pose.position.x="1"`, `goal="{goal: 1;0;0}"`} {
		r := leaftest.New(t)
		planner := r.Serve("plan", "nav2_msgs/ComputePathToPose")
		r.Start(`<RosAction action="plan" type="nav2_msgs/ComputePathToPose" ` + ports + `/>`)
		assert.Equal(t, "map", planner.Last().Goal.Text("goal.header.frame_id"), ports)
		assert.Empty(t, planner.Last().Goal.Text("start.header.frame_id"), ports)
	}
}

func TestAGoalThatIsSentAgainLosesItsStamps(t *testing.T) {
	for _, c := range []struct {
		frame string
		age   time.Duration
		kept  []bool // by each sending
	}{
		{"odom", time.Second, []bool{true, false}},
		{"base_1/map", time.Minute, []bool{false, false}},
		{"odom_combined", time.Minute, []bool{false, false}},
		{"velodyne", time.Minute, []bool{true, true}},
		{"robot1/base_link", time.Minute, []bool{true, true}},
		{"camera_color_optical_frame", time.Second, []bool{true, true}},
	} {
		r := leaftest.New(t)
		server, stamp := r.Serve("through", "nav2_msgs/NavigateThroughPoses"), rosmsg.Stamp(r.Loop.Now().Add(-c.age))
		pose := msg{"header": msg{"frame_id": c.frame, "stamp": stamp}}
		r.Set("poses", []msg{pose, pose})
		r.Load(`<RosAction action="through" type="nav2_msgs/NavigateThroughPoses" goal.poses="{poses}"/>`)
		r.Call("pause")
		r.Call("resume")
		r.Run(time.Second)
		require.Len(t, server.Goals, 2)
		for i, kept := range c.kept {
			want := msg{"frame_id": c.frame, "stamp": stamp}
			if !kept {
				want["stamp"] = rosmsg.Span(0)
			}
			assert.Equal(t, want, server.Goals[i].Goal.Sub("poses[1].header"), "sending %d", i+1)
		}
	}
}

func TestNumbersThatAreNotFinite(t *testing.T) {
	expectProblems(t, map[string]string{
		`<IsBatteryLow min_battery="nan"/>`:                                                   "min_battery",
		`<RosCondition topic="a" type="std_msgs/Float64" expression="data > l" var.l="nan"/>`: "is not a number",
		`<Spin spin_dist="nan"/>`:                                                             `t.xml:1: port "spin_dist" of Spin: target_yaw is NaN, which is not a finite number`,
		`<RosAction action="a" type="nav2_msgs/BackUp" goal="{speed: -.inf}"/>`:               "speed is -Inf, which is not",
		publish("geometry_msgs/Twist", `message.linear.x="inf"`):                              "x is +Inf, which is not",
		publish("std_msgs/Float64MultiArray", `message.data="1;nan"`):                         "warning: port \"message.data\" of RosPublish: NaN is published in data.1",
		publish("sensor_msgs/BatteryState", `message.percentage="nan"`):                       "",
		publish("sensor_msgs/LaserScan", `message="{ranges: [1, inf]}"`):                      "",
		publish("sensor_msgs/MagneticField", `message.magnetic_field.x="nan"`):                "",
	})
	r := leaftest.New(t)
	spin := r.Serve("spin", "nav2_msgs/Spin")
	r.Set("turn", math.NaN())
	r.Start(`<Spin spin_dist="{turn}"/>`)
	r.Expect(bt.Failure, "{turn}: target_yaw is NaN")
	assert.Empty(t, spin.Goals)

	assert.Nil(t, published(r, "std_msgs/Float64", publish("std_msgs/Float64", `message.data="{turn}"`)))
	r = leaftest.New(t)
	r.Set("charge", math.NaN())
	battery := published(r, "sensor_msgs/BatteryState", publish("sensor_msgs/BatteryState", `message.percentage="{charge}"`))
	assert.True(t, math.IsNaN(battery.Float("percentage")))
}

const readBattery = `<RosSubscribe topic="battery" type="sensor_msgs/BatteryState" wait="1" message.power_supply_status="{s}" message.present="{present}"/>`

func switchOn(key, first, second string) string {
	return fmt.Sprintf(`<Switch2 variable="{%s}" case_1="%s" case_2="%s"><AlwaysFailure/><AlwaysSuccess/><AlwaysFailure/></Switch2>`, key, first, second)
}

func TestSwitchCases(t *testing.T) {
	const charging, full = "POWER_SUPPLY_STATUS_CHARGING", "POWER_SUPPLY_STATUS_FULL"
	for _, xml := range []string{
		calling(readBattery+`<SubTree ID="Sub" state="{s}"/>`, switchOn("state", charging, full)),
		calling(`<SubTree ID="Sub" s="{got}"/><Script code="copy := got"/>`+switchOn("copy", charging, full), readBattery),
		calling(readBattery+`<SubTree ID="Sub" state="{s}" want="`+full+`"/>`, switchOn("state", charging, "{want}")),
		`<Sequence>` + readBattery + switchOn("s", charging, full) + `</Sequence>`,
		calling(`<RosSubscribe topic="battery" type="sensor_msgs/BatteryState" wait="1" message="{m}"/>`+switchOn("m.power_supply_status", charging, full), `<AlwaysSuccess/>`),
		`<root BTCPP_format="3"><BehaviorTree ID="Main"><Sequence>` + readBattery + switchOn("s", "1.000000", "4.000000") + `</Sequence></BehaviorTree></root>`,
		calling(readBattery+switchOn("present", "false", "true"), `<AlwaysSuccess/>`),
		calling(`<Script code="id := '1800000000000000002'"/>`+switchOn("id", "1800000000000000001", "1800000000000000002"), `<AlwaysSuccess/>`),
		`<BlackboardCheckInt value_A="1800000000000000002" value_B="1800000000000000002"><AlwaysSuccess/></BlackboardCheckInt>`,
	} {
		assert.Empty(t, problems(t, xml))
		r := leaftest.New(t)
		r.Publish("battery", "sensor_msgs/BatteryState", msg{"power_supply_status": 4, "present": true})
		r.KeepRunning(xml)
		for range 3 {
			r.Publish("battery", "sensor_msgs/BatteryState", msg{"power_supply_status": 4, "present": true})
			r.Run(100 * time.Millisecond)
		}
		assert.Equal(t, bt.Success, r.Status(), xml)
	}
}

func TestACaseThatCannotMatchIsFlagged(t *testing.T) {
	require.NoError(t, leaftest.Types.Define("demo/msg/Door", "uint8 OPEN=0\nuint8 SHUT=1\nuint8 state"))
	require.NoError(t, leaftest.Types.Define("demo/msg/Valve", "uint8 SHUT=0\nuint8 OPEN=1\nuint8 state"))
	read := func(typ, key string) string {
		return fmt.Sprintf(`<RosSubscribe topic="%s" type="demo/%[1]s" message.state="{%s}"/>`, typ, key)
	}
	inSequence := func(nodes string) string { return calling(nodes, `<AlwaysSuccess/>`) }
	expectProblems(t, map[string]string{
		inSequence(read("Door", "s") + switchOn("s", "OPEN", "SHUTT")):                                               `case_2 of Switch2 is "SHUTT", which is no constant of the field that {s} comes from, so it never matches; did you mean "SHUT"?`,
		inSequence(read("Door", "s") + switchOn("s", "closed", "0")):                                                 "never matches",
		inSequence(read("Door", "s") + `<Script code="c := s"/>` + switchOn("c", "OPEN", "SHUTT")):                   "never matches",
		inSequence(read("Door", "s") + `<Script code="c := s ? 'SHUTS' : 'x'"/>` + switchOn("c", "x", "SHUTS")):      "",
		inSequence(read("Door", "s") + read("Valve", "s") + switchOn("s", "OPEN", "7")):                              "use a key for each",
		inSequence(read("Door", "s") + read("Valve", "v") + switchOn("s", "OPEN", "7") + switchOn("v", "OPEN", "7")): "",
		inSequence(read("Door", "s") + switchOn("s", "1", "1.0")):                                                    "case_2 of Switch2 is the same as case_1",
	})
}

func TestALiteralThatItsSubtreeCannotUseIsFlagged(t *testing.T) {
	const set = `<Script code="shelf := 1"/><SubTree ID="Sub" p="shelf"/>`
	expectProblems(t, map[string]string{
		calling(set, `<NavigateToGoal goal="{p}"/>`):                           `to pass a key, write p="{shelf}"`,
		calling(set, publish("std_msgs/Int32", `message.data="{p}"`)):          `which RosPublish (line 1) cannot read`,
		calling(set, `<Sleep msec="{p}"/>`):                                    `which Sleep (line 1) cannot read`,
		calling(set, `<ScriptCondition code="p > 2"/>`):                        "is not a number",
		calling(set, `<NavigateToGoal goal="{p.pose}"/>`):                      "is not a pose",
		calling(set, `<Script code="x := p.position.x"/>`):                     "is not a pose",
		calling(set, `<Script code="q := p"/><NavigateToGoal goal="{q}"/>`):    "and not the key of that name",
		calling(set, switchOn("p", "1", "2")):                                  "and not the key of that name",
		calling(set, switchOn("p", "dock", "shelf")):                           "",
		calling(set, `<Spin error_code_id="{p}"/>`):                            "goes nowhere",
		calling(`<SubTree ID="Sub" p="inf"/>`, `<Spin spin_dist="{p}"/>`):      "not a finite number",
		calling(set, publish("std_msgs/String", `message.data="{p}"`)):         "",
		calling(set, `<ScriptCondition code="p == 'shelf'"/>`):                 "",
		calling(`<SubTree ID="Sub" p="1;2;0"/>`, `<ReturnToBase base="{p}"/>`): "",
	})
}
