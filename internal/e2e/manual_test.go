//go:build cgo

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// notRun says, by how a command begins, why the manual's tests leave it out.
var notRun = map[string]string{
	"rosdep ": "it installs packages", "sudo apt ": "it installs packages",
	"colcon ": "it builds the workspace that make integration starts from",
	"docker ": "it needs a Docker engine", "docker/smoke ": "it needs a Docker engine",
	"go test ": "it is a test itself", "BT_CONFORMANCE_DIR=": "it needs the reader's own traces",
	"cp -r bt_executor/examples/go ": inTheExamples, "go mod edit ": inTheExamples, "go build": inTheExamples, "./my_robot ": inTheExamples,
	"export ": "the test has its own environment", "cd ": "the test has its own folder", "mkdir ": "the test has its own folder",
	"sudo useradd ": "it changes the machine", "sudo install ": "it changes the machine", "sudoedit ": "it changes the machine",
	"sudo systemctl ": "it needs a running systemd", "journalctl ": "it needs a running systemd",
	"ros2 bag ": "the project does not depend on rosbag2", "ssh ": "it needs a second machine", "jq ": "the project does not depend on jq",
}

const inTheExamples = "TestTheExamples runs it"

func isNotRun(line string) bool {
	for prefix := range notRun {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// needsROS matches the commands that TestROSManual runs.
var needsROS = regexp.MustCompile(`^ros2 (launch|run|param|topic|action) `)

// failsOnPurpose is the tutorial's lesson, which cli.TestTheTutorialGoesAsItSays follows through.
const failsOnPurpose = "bt_executor test patrol.yaml"

func TestTheManualsExamplesWork(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		t.Run(p.name, func(t *testing.T) {
			w := newWorld(t)
			w.furnish(binary, p.name)
			for _, e := range p.examples {
				w.tryExample(e)
			}
			for _, span := range regexp.MustCompile("`(?:bin/)?([^`\n]+)`").FindAllStringSubmatch(p.prose, -1) {
				w.tryMention(span[1])
			}
		})
	}
}

func (w *world) tryExample(e example) {
	switch {
	case e.language == "": // a drawing, or a sample of output with its own times and ids
	case e.language == "sh":
		for _, line := range e.commands() {
			w.tryCommand(line)
		}
	case e.language == "console":
		w.tryTranscript(e)
	case e.language == "python" && e.file != "":
		w.validates(e, e.file)
	case e.language == "go":
		w.tryGo(e)
	case e.language == "xml":
		w.tryTree(e)
	case e.language == "yaml" && strings.Contains(e.text, "\nnodes:"):
		w.write("leaves.yaml", e.text)
		w.validates(e, "leaves.yaml")
	case e.language == "yaml" && strings.Contains(e.text, "\nscenarios:"):
		w.tryScenarios(e)
	case (e.language == "yaml" || e.language == "csv") && e.file != "":
		w.write("list.xml", `<ForEach file="`+e.file+`" item="{row}"><NavigateToGoal goal="{row.pose}"/></ForEach>`)
		w.validates(e, "list.xml")
	default:
		w.t.Errorf("%s: nothing checks this %s block:\n%s", e.section, e.language, e.text)
	}
}

var makeTarget = regexp.MustCompile(`^(?:\w+=\S+ )*make ([a-z-]+)`)

// tryMention checks a command in a sentence, where it may have placeholders and so cannot be run.
func (w *world) tryMention(code string) {
	if strings.HasPrefix(code, "bt_executor ") {
		w.parses(code)
	} else if makeTarget.MatchString(code) {
		w.tryCommand(code)
	}
}

func (w *world) tryCommand(line string) {
	is := func(pattern string) bool {
		return regexp.MustCompile("^bt_executor(" + pattern + ")").MatchString(line)
	}
	switch {
	case is(` (validate|verify|test|nodes|version)\b`):
		assert.Equal(w.t, line == failsOnPurpose, w.typed(line).exitCode() != 0, line)
	case is(`$| --ros-args| sim\b| navigator\b`) && !is(`.*--help`):
		p := w.launchTyped(line)
		p.signal(syscall.SIGINT)
		assert.Contains(w.t, []int{0, exitInterrupted}, p.exitCode(), line)
	case is(" "): // it needs a running node or a recording, or does not end by itself
		w.parses(line)
	case makeTarget.MatchString(line): // it would build, or run these tests
		makefile, err := os.ReadFile(checkout + "/Makefile")
		require.NoError(w.t, err)
		assert.Contains(w.t, string(makefile), "\n"+makeTarget.FindStringSubmatch(line)[1]+":", line)
	case !needsROS.MatchString(line) && !isNotRun(line):
		w.t.Errorf("nothing runs this; have it run, or say in notRun why not: %s", line)
	}
}

// launchTyped starts the executor or the simulated robot, and waits until it is up.
func (w *world) launchTyped(line string) *process {
	p, up := w.typed(line), regexp.MustCompile(`the executor is (starting|running|idle)|the robot is ready`)
	until(w.t, line, func() bool { return up.MatchString(p.output()) })
	return p
}

// parses checks that a line's command and flags exist, which they must before --help is obeyed.
func (w *world) parses(line string) {
	command, _, _ := strings.Cut(line, " | ")
	args := strings.Fields(command)[1:]
	if i := slices.Index(args, "--ros-args"); i >= 0 {
		args = args[:i]
	}
	p := w.run(append(args, "--help")...)
	assert.Zero(w.t, p.exitCode(), line)
}

// tryTranscript runs the lines after a $, which must print the others.
func (w *world) tryTranscript(e example) {
	var script, printed string
	for line := range strings.Lines(e.text) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			script += command
		} else {
			printed += line
		}
	}
	shell := start(w.t, w.command("bash", "-c", script))
	shell.exitCode()
	assert.Equal(w.t, printed, shell.output(), e.section)
}

// tryScenarios takes a failed expectation, since the tutorial has one, but not a file that cannot be run.
func (w *world) tryScenarios(e example) {
	p := w.run("test", e.file)
	p.exitCode()
	assert.Regexp(w.t, `^(ok|FAIL) `, p.output(), e.section)
}

// tryTree puts around a block what its page leaves out.
func (w *world) tryTree(e example) {
	text, flags := e.text, ""
	switch {
	case strings.HasPrefix(text, "<include"):
		text = `<root BTCPP_format="4">` + text + `<BehaviorTree ID="Main"><AlwaysSuccess/></BehaviorTree></root>`
		for _, path := range []string{"parts/dock.xml", "share/my_robot/trees/recover.xml"} {
			require.NoError(w.t, os.MkdirAll(filepath.Join(w.dir, filepath.Dir(path)), 0o755))
			w.write(path, `<root><BehaviorTree ID="`+filepath.Base(path)+`"><AlwaysSuccess/></BehaviorTree></root>`)
		}
		w.env, flags = append(w.env, "AMENT_PREFIX_PATH="+w.dir), " --main-tree Main"
	case strings.HasPrefix(text, "<Script"):
		text = "<Sequence>" + text + "</Sequence>"
	case strings.HasPrefix(e.section, "docs/python.md"):
		flags = " my_leaves.py"
	case strings.Contains(text, "<TakePhoto"), strings.Contains(text, "<TooHot"): // which are the reader's own
		flags = " --allow-unknown"
	}
	file := cmp.Or(e.file, "example.xml")
	w.write(file, text)
	w.validates(e, file+flags)
}

// tryGo takes a block for right if it is part of a program that the tests build, whatever its indentation.
func (w *world) tryGo(e example) {
	source, err := os.ReadFile(checkout + "/leaf/example_test.go")
	require.NoError(w.t, err)
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	assert.Contains(w.t, words(string(source)), words(e.text), e.section)
}

func (w *world) validates(e example, args string) {
	p := w.typed("bt_executor validate " + args)
	assert.Zero(w.t, p.exitCode(), "%s:\n%s", e.section, e.text)
}

func TestTheManualsOrderIsCarriedOut(t *testing.T) {
	w := newWorld(t)
	w.furnish(binary, "docs/ros.md")
	lines := commandsOf(t, "docs/ros.md#orders")
	require.Len(t, lines, 4)
	robot := w.launchTyped(lines[0])
	w.launchTyped(lines[1])

	// In place of `ros2 action send_goal`, whose last words are the action, its type and the goal.
	words := w.words(lines[2])
	words = words[len(words)-3:]
	var goal rosmsg.Message
	require.NoError(t, yaml.Unmarshal([]byte(words[2]), &goal))
	caller := w.operator().client(words[0], words[1])
	caller.send(goal)
	caller.ends(ros.GoalSucceeded)
	robot.awaitOutput("to (1.00, 1.00)")
	assert.Zero(t, w.typed(lines[3]).exitCode())
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, sections := manual(t), map[string][]string{}
	for _, p := range pages {
		sections[p.name] = anchors(p.prose)
	}
	for _, p := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(p.prose, -1) {
			target := filepath.Join(filepath.Dir(p.name), cmp.Or(link[1], filepath.Base(p.name)))
			_, err := os.Stat(filepath.Join(checkout, target))
			assert.NoError(t, err, p.name)
			if link[2] != "" {
				assert.Contains(t, sections[target], link[2], "%s links to %s", p.name, target)
			}
		}
	}
}
