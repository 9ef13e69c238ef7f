package leaffile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/executor"
	"bt_executor/internal/leaftest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/leaffile"
)

type msg = rosmsg.Message

// offline returns a registry as validation has it.
func offline(t *testing.T) *bt.Registry {
	registry, err := executor.Registry(leaftest.Types, nil)
	require.NoError(t, err)
	return registry
}

func register(registry *bt.Registry, name string, data []byte) error {
	return leaffile.Parse(name, data).Register(registry, leaftest.Types)
}

func validate(registry *bt.Registry, xml string) btxml.Diagnostics {
	_, problems := btxml.Load("test.xml", []byte(xml), btxml.Options{Registry: registry})
	return problems
}

const turnFile = `# Drehung, groß
version: 1
nodes:
  Turn:
    extends: RosAction
    set:
      action: spin
      type: nav2_msgs/action/Spin
      goal.time_allowance: {patience}
    ports:
      angle: {to: goal.target_yaw, default: 0.5}
  HalfTurn:
    extends: Turn
    set: {angle: 3.14}
`

func TestAFileAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(turnFile)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain": turnFile, "BOM": "\uFEFF" + turnFile, "CRLF": strings.ReplaceAll(turnFile, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "---\n" + turnFile + "...\n", "no version": strings.Replace(turnFile, "version: 1", "", 1),
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			r.Define(text)
			spin := r.Serve("spin", "nav2_msgs/Spin").Ending(ros.GoalSucceeded, 0, nil)
			r.Set("patience", 3)
			r.Start(`<Sequence><Turn/><Turn angle="2"/><HalfTurn/></Sequence>`)
			r.Run(time.Second)
			require.Len(t, spin.Goals, 3)
			for i, want := range []float32{0.5, 2, 3.14} {
				assert.Equal(t, want, spin.Goals[i].Goal["target_yaw"])
				assert.Equal(t, 3*time.Second, spin.Goals[i].Goal.Duration("time_allowance"))
			}
		})
	}
}

func TestAFileReplacesAShippedLeaf(t *testing.T) {
	r := leaftest.New(t)
	r.Define("nodes: {NavigateToPose: {extends: NavigateToPose, ports: {target_pose: goal, timeout: {ignored: true}}}}")
	nav := r.Navigator()
	r.Start(`<NavigateToPose target_pose="4;0;0" timeout="60"/>`)
	assert.Equal(t, []float64{4}, nav.Xs())
	assert.Equal(t, bt.Running, r.Status())
}

func TestFileErrors(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"version: 1", "version: 2", `nodes.yaml:2: the file has version "2"`},
		{"nodes:", "node:", `nodes.yaml:3: the file has no key "node"; did you mean "nodes"?`},
		{"  Turn:", "  Sequence:", "nodes.yaml:4: Sequence is built in"},
		{"  HalfTurn:", "  Turn:", `nodes.yaml:12: "Turn" is given twice, first on line 4`},
		{"  HalfTurn:", "  Half Turn:", `nodes.yaml:12: "Half Turn" cannot be the name of an XML element`},
		{"extends: RosAction", "extends: RosActoin", `nodes.yaml:5: Turn cannot extend "RosActoin"; did you mean "RosAction"?`},
		{"    extends: RosAction\n", "", "nodes.yaml:4: Turn needs extends:"},
		{"action: spin", "actoin: spin", `nodes.yaml:7: Turn: RosAction has no port "actoin"; did you mean "action"?`},
		{"action: spin", "action: a b", `nodes.yaml:7: Turn: action: `},
		{"      type: nav2_msgs/action/Spin\n", "", "nodes.yaml:4: Turn needs type: under set:"},
		{"goal.target_yaw", "goal.target_jaw", `nodes.yaml:11: port angle of Turn: nav2_msgs/action/Spin_Goal has no field "target_jaw"; did you mean "target_yaw"?`},
		{"default: 0.5", "default: half", `nodes.yaml:11: port angle of Turn: goal.target_yaw: expected a number`},
		{"default: 0.5", "defaultt: 0.5", `nodes.yaml:11: port angle has no key "defaultt"; did you mean "default"?`},
		{"default: 0.5", "type: double", `nodes.yaml:11: port angle of Turn has the type of goal.target_yaw`},
		{"to: goal.target_yaw, ", "", "nodes.yaml:11: port angle of Turn needs either to:"},
		{"to: goal.target_yaw, ", "to: frame, optional: true, ", "nodes.yaml:11: port angle of Turn: only a port for a field that is sent"},
		{"angle: {to", "name: {to", `nodes.yaml:11: Turn cannot have a port called "name"`},
		{"    ports:", "\tports:", "nodes.yaml:10: this line is indented with a tab"},
		{"action: spin", "action: spin: now", "nodes.yaml:7: this is not YAML"},
		{"groß", "groß\n# gro\xdf", "nodes.yaml:2: this line is not UTF-8"},
		{"    ports:", "\u00a0\u00a0\u00a0\u00a0ports:", "nodes.yaml:10: this line has a no-break space"},
		{"version: 1", "version:\u00a01", "nodes.yaml:2: this line has a no-break space"},
		{"version: 1", "types: {demo/msg/A: int32}", "nodes.yaml:2: "},
		{"version: 1", "a: 1\n---", "nodes.yaml:3: a second document"},
		{turnFile, "# nothing", "nodes.yaml:1: the file is empty"},
		{turnFile, strings.Repeat("#", 2<<20), "larger than 1 MiB"},
		{turnFile, "nodes: &a {<<: *a}", "nests deeper"},
	} {
		registry := offline(t)
		err := register(registry, "nodes.yaml", []byte(strings.Replace(turnFile, c.from, c.to, 1)))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestOneFaultInAFileGivesOneError(t *testing.T) {
	registry := offline(t)
	text := strings.Replace(turnFile, "action: spin", "action: a b", 1) + "  Nap: {extends: Wait}\n"
	err := register(registry, "nodes.yaml", []byte(text))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "\n", "HalfTurn only extends the faulty leaf")
	assert.NotNil(t, registry.Lookup("Nap"))
}

func TestLeafErrorsInATree(t *testing.T) {
	const spin = `<RosAction action="spin" type="nav2_msgs/Spin" `
	registry := offline(t)
	require.NoError(t, register(registry, "nodes.yaml", []byte("nodes: {Dock: {extends: RosAction, set: {action: dock, type: acme/action/Dock}}}")))
	for xml, want := range map[string]string{
		`<RosAction action="spin" type="nav2_msgs/action/Spinn"/>`:                     `did you mean "nav2_msgs/action/Spin"?`,
		`<RosAction action="spin" type="{t}"/>`:                                        "the type must be written out",
		`<RosAction type="nav2_msgs/Spin"/>`:                                           `needs the port "action"`,
		`<RosAction action="a b" type="nav2_msgs/Spin"/>`:                              `port "action"`,
		spin + `goal.target_jaw="1"/>`:                                                 `did you mean "target_yaw"?`,
		spin + `goal.target_yaw="1,5"/>`:                                               `port "goal.target_yaw"`,
		spin + `result.elapsed="{t}"/>`:                                                `no field "elapsed"`,
		spin + `success_if="took > 1"/>`:                                               `no field "took"`,
		spin + `wait_for_server="-1"/>`:                                                "not a time",
		`<Dock/>`:                                                                      "acme/action/Dock",
		`<Spin spin_dist="half"/>`:                                                     `port "spin_dist" of Spin: expected a number`,
		`<NavigateToGoal goal="1,2,3"/>`:                                               "with semicolons",
		`<NavigateToGoal goal="1,5;2;0"/>`:                                             "write decimals with a point",
		`<NavigateToGoal goal="1;nan;0"/>`:                                             "not a finite number",
		`<CheckBattery threshold="20"/>`:                                               "write 20% as 0.2",
		`<CheckBattery resume="0.1"/>`:                                                 "resume (0.1) must not be under threshold (0.2)",
		`<CheckObstacle field_of_view="90"/>`:                                          "radians",
		`<CheckObstacle on_no_data="stop"/>`:                                           "not one of success, failure, last",
		`<IsBatteryLow min_battery="20%"/>`:                                            `port "min_battery"`,
		`<IsBatteryLow min_battery="22" is_voltage="volts"/>`:                          `port "is_voltage"`,
		`<RosCondition topic="t" type="std_msgs/Bool" expression="dta"/>`:              `did you mean "data"?`,
		`<RosCondition topic="t" type="std_msgs/Bool" expression="data &&"/>`:          `port "expression"`,
		`<RosCondition topic="t" type="sensor_msgs/LaserScan" expression="ranges>1"/>`: "name one number",
	} {
		assert.ErrorContains(t, validate(registry, xml).Err(), want, xml)
	}
}

func TestAConditionOfOnesOwnCanBeAGuard(t *testing.T) {
	registry := offline(t)
	const leaf = "version: 1\nnodes:\n  Leaf: {guard: true, extends: %s}"
	require.NoError(t, register(registry, "a.yaml", fmt.Appendf(nil, leaf, "RosCondition, set: {topic: bumper, type: std_msgs/Bool, expression: data}")))
	assert.Equal(t, `test.xml:1: warning: Leaf is not checked again while Spin (line 1) runs, so it cannot halt it; use ReactiveFallback instead of Fallback (line 1)`,
		validate(registry, `<Fallback><Leaf/><Spin/></Fallback>`)[0].String())
	assert.ErrorContains(t, register(registry, "a.yaml", fmt.Appendf(nil, leaf, "Spin")), "a.yaml:3: Leaf cannot be a guard, since it is no condition")
}

func TestAGuardThatCanHaltNothingIsFlagged(t *testing.T) {
	registry := offline(t)
	const clear = `<Inverter><CheckEmergency/></Inverter>`
	for xml, instead := range map[string]string{
		`<Fallback><CheckEmergency/><Spin/></Fallback>`:                                                                                   "ReactiveFallback",
		`<Fallback><Sequence><CheckBattery/><BackUp/></Sequence><Spin/></Fallback>`:                                                       "ReactiveFallback",
		`<Fallback><ReactiveFallback><CheckEmergency/><CheckObstacle/></ReactiveFallback><Spin/></Fallback>`:                              "ReactiveFallback",
		`<Fallback><ReactiveFallback><CheckEmergency/><Sequence><CheckBattery/><BackUp/></Sequence></ReactiveFallback><Spin/></Fallback>`: "ReactiveFallback",
		`<Sequence>` + clear + `<AlwaysSuccess/><Spin/></Sequence>`:                                                                       "ReactiveSequence",
		`<IfThenElse><CheckEmergency/><AlwaysSuccess/><Spin/></IfThenElse>`:                                                               "WhileDoElse",
		`<ReactiveFallback><CheckEmergency/><Sequence><CheckBattery/><BackUp/></Sequence><Spin/></ReactiveFallback>`:                      "",
		`<ReactiveSequence>` + clear + `<Spin/></ReactiveSequence>`:                                                                       "",
		`<Fallback>` + clear + `<Spin/></Fallback>`:                                                                                       "",
		`<Fallback><Spin/><CheckEmergency/></Fallback>`:                                                                                   "",
		`<Sequence><Fallback><Inverter><CheckBattery/></Inverter><BackUp/></Fallback><Spin/></Sequence>`:                                  "",
	} {
		if problems := validate(registry, xml); instead == "" {
			assert.Empty(t, problems, xml)
		} else if assert.Len(t, problems, 1, xml) {
			assert.Contains(t, problems[0].Message, "is not checked again while Spin (line 1) runs, so it cannot halt it; use "+instead+" instead", xml)
		}
	}
}

func TestErrorCodeWhereTheResultHasOne(t *testing.T) {
	r := leaftest.New(t)
	require.NoError(t, leaftest.Types.Define("demo/action/Go", "---\nuint16 error_code\n---"))
	r.Define("nodes: {Go: {extends: RosAction, set: {action: go, type: demo/action/Go}, ports: {error_code_id: {to: result.error_code, if_defined: true}}}}")
	r.Serve("go", "demo/Go").Ending(ros.GoalAborted, 0, msg{"error_code": 104})
	r.Start(`<Go error_code_id="{code}"/>`)
	assert.EqualValues(t, 104, r.Get("code"))
}

func TestADescribedLeafKeepsSuccessIf(t *testing.T) {
	for ports, want := range map[string]bt.Status{
		``:                                    bt.Failure,
		`success_if="message == 'ajar'"`:      bt.Success,
		`success_if="message == v" var.v="x"`: bt.Failure,
	} {
		r := leaftest.New(t)
		r.Define(`nodes: {Door: {extends: RosService, set: {service: door, type: std_srvs/Trigger, success_if: "message == 'open'"}}, Gate: {extends: Door}}`)
		r.Answering("door", "std_srvs/Trigger", msg{"success": true, "message": "ajar"})
		r.Start(`<Gate ` + ports + `/>`)
		r.Run(leaftest.Moment)
		assert.Equal(t, want, r.Status(), ports)
	}
}
