package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func underStop(work string) string {
	return "<ReactiveFallback><CheckEmergency/>" + work + "</ReactiveFallback>"
}

func withOrder(main, order string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree><BehaviorTree ID="Job">` + order + `</BehaviorTree></root>`
}

func TestVerifyReplaysEachKindOfStory(t *testing.T) {
	skipUnderRace(t)
	const (
		door    = `<Condition ID="DoorOpen"/>`
		hot     = `<RosCondition name="Hot" topic="t" type="std_msgs/Float64" expression="data > 50"/>`
		warm    = `<RosCondition name="Warm" topic="t" type="std_msgs/Float64" expression="data > 30"/>`
		slowHot = `<RosCondition name="Hot" topic="t" type="std_msgs/Float64" expression="data > 50" hold="2s"/>`
		ask     = `<RosService service="ask" type="std_srvs/Trigger" response.success="{ok}"/>`
	)
	// Each tree is mended by putting a second text in the place of a first.
	for name, c := range map[string]struct {
		tree, fault, mend string
		args              []string
		want              string
	}{
		"a condition that is not ticked": {
			"<Fallback>" + door + "<Spray/></Fallback>", "Fallback", "ReactiveFallback", []string{"--allow-unknown", "--unguarded", "--never", "DoorOpen && running(Spray)"},
			"  violated    never DoorOpen && running(Spray)\n    DoorOpen && running(Spray) is true\n      tick 1   Spray started\n      tick 2   DoorOpen holds, but is not ticked\n               Spray runs on\n",
		},
		"an emergency of the user's own": {"<Fallback>" + door + "<Spin/></Fallback>", "Fallback", "ReactiveFallback", []string{"--allow-unknown", "--emergency", "DoorOpen"}, "drives while DoorOpen"},
		"no emergency condition":         {"<Spin/>", "<Spin/>", underStop("<Spin/>"), nil, "--emergency NAME. If the stop is elsewhere, say --unguarded"},
		"two conditions on one topic": {
			"<ReactiveFallback>" + hot + "<ReactiveSequence>" + warm + "<Spin/></ReactiveSequence></ReactiveFallback>", "> 50", "> 20",
			[]string{"--unguarded", "--never", "Warm && running(base)"}, "Warm succeeded",
		},
		"a condition that takes time": {"<Fallback>" + slowHot + "<Spin/></Fallback>", "Fallback", "ReactiveFallback", []string{"--emergency", "Hot"}, "Hot holds"},
		"two goals":                   {withOrder(underStop("<Parallel><Spin/><Spin/></Parallel>"), "<Wait/>"), "Parallel", "Sequence", nil, "both want base"},
		"a goal that moves without the resource": {
			withOrder(underStop(`<Parallel><Spin/><RosAction action="backup" type="nav2_msgs/action/BackUp"/></Parallel>`), "<Wait/>"), "Parallel", "Sequence", nil, "both want base",
		},
		"the branch of another emergency on the topic": {
			"<ReactiveFallback><Sequence>" + warm + "<ForceSuccess><Spin/></ForceSuccess></Sequence>" + hot + "</ReactiveFallback>", "<ReactiveFallback>", "<ReactiveFallback>" + hot,
			[]string{"--emergency", "Warm", "--emergency", "Hot"}, "drives while Hot",
		},
		"a message that drives": {
			`<Sequence><Wait/><RosPublish topic="cmd_vel" type="geometry_msgs/Twist" message.linear.x="1"/></Sequence>`, "<Wait/>", "<Inverter><Wait/></Inverter>",
			[]string{"--unguarded", "--never", "running(base)"}, "violated    never running(base)",
		},
		"a stop that takes time": {`<Fallback><CheckEmergency hold="2s"/><Spin/></Fallback>`, "Fallback", "ReactiveFallback", nil, "CheckEmergency holds"},
		"a mode": {
			`<Switch2 variable="{mode}" case_1="auto" case_2="test">` + underStop("<Wait/>") + "<Spin/><Wait/></Switch2>", "<Spin/>", underStop("<Spin/>"), nil, "Spin started",
		},
		"a tree that runs as an order": {
			withOrder(`<Fallback><Orders/><Sequence><Wait/><AlwaysSuccess/></Sequence></Fallback>`, "<Sequence><Sleep msec='60000'/></Sequence>"), "<Sleep msec='60000'/>", "<AlwaysSuccess/>",
			[]string{"--never", "running(Job)"}, "an order comes for Job",
		},
		"a text that a leaf writes": {
			`<Sequence><RosSubscribe topic="job" type="std_msgs/String" message.data="{job}"/><ScriptCondition code="job == 'dock'"/><Spin/></Sequence>`,
			"<Spin/>", underStop("<Spin/>"), nil, "Spin started",
		},
		"namesakes": {
			"<Fallback>" + underStop("<Spin/>") + "<Spin/></Fallback>", "<Spin/></Fallback>", underStop("<Spin/>") + "</Fallback>", nil, "Spin failed",
		},
		"timers": {
			`<Sequence><Timeout msec="300">` + underStop("<Wait/>") + `</Timeout><Sleep msec="20000"/><BackUp/></Sequence>`, "<BackUp/>", underStop("<BackUp/>"), nil, "the time of Sleep is up",
		},
		"a key that a leaf writes": {
			"<Sequence>" + ask + `<Script code="x := ok"/>` + underStop("<Wait/>") + "<Spin/></Sequence>", "<Spin/>", underStop("<Spin/>"), nil, "Spin started",
		},
		"an order": {
			withOrder(underStop("<Wait/>"), `<Parallel><Spin spin_dist="{far}"/><BackUp/></Parallel>`), "Parallel", "Sequence", nil, "an order comes for Job",
		},
		"a clean-up in a pause": {
			`<TryCatch catch_on_halt="true"><Sleep msec="60000"/><Wait name="Tidy"/></TryCatch>`, `catch_on_halt="true"`, "",
			[]string{"--never", "running(Tidy)"}, "~/pause is called",
		},
		"an instant action": {
			`<Sequence><Wait/><Script name="Fire" code="a := 1"/></Sequence>`, "<Wait/>", "<Inverter><Wait/></Inverter>", []string{"--never", "running(Fire)"}, "Fire succeeded",
		},
		"a script as a condition": {
			`<Sequence><Script code="armed := true"/><ScriptCondition name="Armed" code="armed"/><Wait/></Sequence>`, "<Wait/>", `<Script code="armed := false"/><Wait/>`,
			[]string{"--never", "Armed && running(Wait)"}, "Wait started",
		},
		"a key that a parameter sets": {
			`<Sequence><ScriptCondition code="speed > 7"/><Spin/></Sequence>`, "<Spin/>", underStop("<Spin/>"), nil, "Spin started",
		},
		"stuck": {
			`<Sequence><Wait/><Precondition if="false" else="RUNNING"><Wait/></Precondition></Sequence>`, `if="false"`, `if="true"`, nil, "can neither finish nor start over",
		},
		"an error": {`<Sequence><Wait/><Script code="a := 'x'"/><Script code="b := a * 2"/></Sequence>`, "'x'", "3", nil, "the tree meets an error: tree.xml:1: Script"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, assertCaught(t, t.TempDir(), c.tree, strings.ReplaceAll(c.tree, c.fault, c.mend), c.args...), c.want)
		})
	}
}

func assertVerifies(t *testing.T, args string, status int, wants ...string) {
	t.Helper()
	out, got := withoutROS(t, strings.Fields("verify "+args)...)
	assert.Equal(t, status, got, "%s\n%s", args, out)
	for _, want := range wants {
		assert.Contains(t, out, want, args)
	}
}

func TestVerifyCallsWhatDoesNotReplayPossible(t *testing.T) {
	skipUnderRace(t)
	const sensor = `<RosSubscribe topic="range" type="std_msgs/Float64" message.data="{x}"/><Script code="square := x * x"/><ScriptCondition code="square &lt; 0"/>`
	inFolderWith(t, map[string]string{
		"sensor.xml": "<Sequence>" + sensor + "<Spin/></Sequence>",
		"counter.xml": `<Sequence><Script code="n := 0"/><Repeat num_cycles="50"><Script code="n += 1"/></Repeat>` +
			`<ScriptCondition code="n &lt; 5"/><Spin/></Sequence>`,
		"never.xml": `<Sequence><RosCondition topic="t" type="std_msgs/Float64" expression="data * data &lt; 0"/>` +
			`<RosCondition topic="t" type="std_msgs/Float64" expression="data * data > 1"/><Spin/></Sequence>`,
		"nowhere.xml": `<Sequence><RosCondition topic="t" type="std_msgs/Float64" expression="data > 5 &amp;&amp; data &lt; 3"/><Spin/></Sequence>`,
		"both.xml":    "<Fallback><Sequence>" + sensor + "<Spin/></Sequence><Sequence><Sleep msec='9'/><BackUp/></Sequence></Fallback>",
	})
	assertVerifies(t, "sensor.xml --counterexample fault.yaml", 3, "sensor.xml: not proved", "possible    an emergency",
		"It rests on these guesses:\n      sensor.xml:1: ScriptCondition runs \"square < 0\"", "fault.yaml was not written")
	assert.NoFileExists(t, "fault.yaml")
	assertVerifies(t, "counter.xml", 3, "possible    an emergency", "Repeat counts to 50")
	assertVerifies(t, "never.xml", 3, "possible    an emergency")
	assertVerifies(t, "nowhere.xml", 3, "possible    an emergency")
	assertVerifies(t, "both.xml", 1, "BackUp (both.xml:1) drives")
	assertVerifies(t, "sensor.xml both.xml", 1)
}

func TestALimitProvesNothing(t *testing.T) {
	inFolderWith(t, map[string]string{"t.xml": underStop("<Sequence>" + strings.Repeat("<Spin/>", 40) + "</Sequence>")})
	assertVerifies(t, "t.xml --max-states 5", 3, "t.xml: not proved; the search stopped at the limit of 5 states", "not proved  an emergency")
	assertVerifies(t, "t.xml --max-time 1ns", 3, "the limit of 1ns")
	assertVerifies(t, "t.xml", 0)
}

func TestTheReportOfAProof(t *testing.T) {
	inFolderWith(t, map[string]string{"t.xml": "<Fallback><ForceSuccess><Wait/></ForceSuccess>\n<Sleep name='Nap' msec='1'/></Fallback>"})
	want := `: proved
  -           an emergency stops the robot: there is nothing to check, since no leaf drives
  -           no two goals want one resource at once: there is nothing to check, since no two leaves are known to share one
  proved      the tree can always finish or start over
  proved      no tick ends in an error
  These can never run:
    t.xml:2: Nap
  These were taken to give any result:
    Wait
`
	assertVerifies(t, "t.xml", 0, "t.xml"+want)
	assertVerifies(t, ".", 0, "."+want)
}

func TestTheReportNamesWhatMayDriveInAnEmergency(t *testing.T) {
	inFolderWith(t, map[string]string{"t.xml": "<ReactiveSequence><CheckEmergency/><Spin/></ReactiveSequence>"})
	assertVerifies(t, "t.xml", 0, "in its own branch:\n    t.xml:1: Spin, while CheckEmergency holds\n")
}

func TestALoopThatPublishesIsNotStuck(t *testing.T) {
	inFolderWith(t, map[string]string{
		"t.xml": `<Repeat num_cycles="-1"><Delay delay_msec="500"><ForceSuccess><RosPublish topic="beat" type="std_msgs/Empty"/></ForceSuccess></Delay></Repeat>`,
	})
	assertVerifies(t, "t.xml", 0)
}

func TestAFormulaThatIsTooHardIsNotProved(t *testing.T) {
	var checks, clauses string
	for i := range 30 {
		checks += fmt.Sprintf(`<Condition ID="A%d"/><Condition ID="B%[1]d"/>`, i)
		clauses += fmt.Sprintf("(A%d||B%[1]d)&&", i)
	}
	inFolderWith(t, map[string]string{"t.xml": underStop("<Spin/>" + checks)})
	assertVerifies(t, "t.xml --allow-unknown --never "+clauses+"!A29&&!B29", 3, "not proved; the search stopped at the limit of 65536 trials")
}

func TestVerifyCutsALongStoryShort(t *testing.T) {
	skipUnderRace(t)
	inFolderWith(t, map[string]string{"t.xml": "<Sequence>" + strings.Repeat("<Wait/>", 30) + strings.Repeat("<Sleep msec='100'/>", 30) + "<Spin/></Sequence>"})
	out, status := withoutROS(t, "verify", "t.xml")
	assert.Equal(t, 1, status, out)
	assert.Regexp(t, `(?s)\.\.\. \d+ more\n.*\.\.\. \d+ more steps\n.*tick 31 .*Spin started`, out)
	assert.Less(t, strings.Count(out, "\n"), 60)
}

func TestNeverFilesAsPeopleSaveThem(t *testing.T) {
	const rules = "# The rules\r\n\r\n  running(Wait) && running(\"a#b\")  # why\r\nCheckEmergency\u00a0&& running(base)"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rules)
	require.NoError(t, err)
	inFolderWith(t, map[string]string{
		"t.xml": underStop("<Sequence><Wait/><Spin name='a#b'/></Sequence>"), "plain": rules, "marked": "\ufeff" + rules, "wide": wide,
		"bad": "running(Wait)\na and b\n", "typo": "\n\nrunning(Wiat)", "empty": "# none\n",
	})
	for _, file := range []string{"plain", "marked", "wide"} {
		assertVerifies(t, "t.xml --never-file "+file, 0, `proved      never running(Wait) && running("a#b")`, "proved      never CheckEmergency && running(base)")
	}
	assertVerifies(t, "t.xml --never-file bad", 2, `bad:2: cannot read "a and b"`)
	assertVerifies(t, "t.xml --never-file typo", 2, `typo:3: in t.xml, the tree has no node or resource "Wiat"; did you mean "Wait"?`)
	assertVerifies(t, "t.xml --never-file empty", 2, "would check nothing")
	assertVerifies(t, "t.xml --never-file missing", 2, "missing")
}

func TestVerifyRefusesBadInput(t *testing.T) {
	files := map[string]string{"t.xml": "<Spin/>", "unknown.xml": "<Spray/>", "mine.yaml": "version: 1\nnodes: {Turn: {extends: Spin}}\n", "rules": "running(Spin)"}
	inFolderWith(t, files)
	for args, want := range map[string]string{
		"": "name the trees", "mine.yaml": "name the trees", "missing.xml t.xml": "missing.xml", "unknown.xml": `unknown.xml:1: unknown node "Spray"`,
		"t.xml --nope": "see bt_executor verify --help", "t.xml --max-time 5": "missing unit", "t.xml --max-states -1": "negative", "t.xml a:=b": "takes no --ros-args",
		"t.xml --never Spin": "--never: in t.xml", "t.xml --never a&b": "--never: cannot read", "t.xml --emergency Stop": `no condition "Stop"`,
		"t.xml --main-tree Other": "Other", "t.xml --nodes missing.yaml": "missing.yaml",
		"t.xml --counterexample t.xml": "not a tree", "t.xml mine.yaml --counterexample ./mine.yaml": "would be overwritten",
		"t.xml --never-file rules --counterexample rules": "would be overwritten", "t.xml --counterexample .": "is a folder",
		"t.xml --counterexample no/fault.yaml": "no such file", "t.xml --counterexample=": "is empty",
	} {
		assertVerifies(t, args, 2, want)
	}
	for name, text := range files {
		kept, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, text, string(kept))
	}
}

func TestACounterexampleFindsItsFilesFromWhereItIs(t *testing.T) {
	inFolderWith(t, map[string]string{"my tree.xml": "<Turn/>", "mine.yaml": "version: 1\nnodes: {Turn: {extends: Spin}}\n"})
	require.NoError(t, os.MkdirAll("out/deep", 0o755))
	require.NoError(t, os.Symlink("out/deep", "link"))
	for _, file := range []string{"link/fault.yaml", "out/fault.yaml", "out/fault.yaml"} {
		_, status := withoutROS(t, "verify", "my tree.xml", "mine.yaml", "--counterexample", file)
		assert.Equal(t, 1, status)
	}
	written, err := os.ReadFile("out/fault.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(written), "tree: \"../my tree.xml\"\n    nodes: [../mine.yaml]\n")
	t.Chdir("out")
	out, _ := withoutROS(t, "test", "fault.yaml", "deep/fault.yaml", "../link/fault.yaml")
	assert.Equal(t, 3, strings.Count(out, "expected never running(Turn)"), out)
}
