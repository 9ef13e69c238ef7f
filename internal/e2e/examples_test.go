//go:build cgo

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/simrobot"
)

// This file takes examples/ as a user gets it: from a clone, and from the archive of make dist.

// sample is a built copy of an example.
type sample struct {
	program, dir string
	nodes        string // its file of leaves, if they are not in the program
}

func goSample(program, dir string) sample { return sample{program: program, dir: dir} }

func pythonSample(program, source string) sample {
	dir := filepath.Join(source, "examples/python")
	return sample{program, dir, filepath.Join(dir, "my_leaves.py")}
}

func (s sample) tree() string { return filepath.Join(s.dir, "charge.xml") }

// shell runs a script to its end, with args as $1 and so on, and returns what it printed.
func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "-"}, args...)...)
	cmd.Dir = dir
	// A hook's GIT_DIR would lead git to the checkout's own repository, and MAKEFLAGS has the variables of make test.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "MAKE") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, out)
	return string(out)
}

// published returns the URL of a repository with the checkout's files as they are now.
func published(t *testing.T) string {
	// go test repeats a test only for the files that its own process has looked at.
	require.NoError(t, filepath.WalkDir(checkout, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != checkout && strings.HasPrefix(d.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	}))
	origin := filepath.Join(t.TempDir(), "bt_executor.git")
	shell(t, checkout, `git init -q --bare "$1"
		export GIT_DIR=$1 GIT_WORK_TREE=$PWD
		git -c core.compression=0 add -A
		git -c user.name=test -c user.email=test@example.invalid -c gc.auto=0 -c maintenance.auto=false commit -q -m snapshot`, origin)
	return "file://" + origin
}

// copyGoExample is run in the folder that holds bt_executor.
const copyGoExample = `cp -r bt_executor/examples/go my_robot
	cd my_robot
	go mod edit -replace bt_executor=../bt_executor
`

func TestTheExamples(t *testing.T) {
	t.Parallel()
	// Go's build cache goes by path, so each is built in the same folder, and then moved.
	top := t.TempDir()
	stage, cloned, unpacked := filepath.Join(top, "my stage"), filepath.Join(top, "cloned"), filepath.Join(top, "unpacked")
	const build = "export GOWORK=off\n" + copyGoExample + "../bt_executor/.ci/with-fastdds go build\n"
	shell(t, top, `mkdir -p "$1/share" && cd "$1/share"
		git clone -q "$2"
		GOWORK=off make -C bt_executor dist
		`+build+`../bt_executor/.ci/with-fastdds go test -vet=off -ldflags=-w
		mv "$1" "$3"`, stage, published(t), cloned)
	shell(t, top, `mkdir "$1" && cd "$1"
		tar -xf "$2"/share/bt_executor/dist/*.tar.gz --strip-components=1
		cd share
		`+build+`mv "$1" "$3"`, stage, cloned, unpacked)

	t.Run("the archive", func(t *testing.T) {
		assert.Equal(t, "./share/bt_executor/examples/go/main_test.go\n",
			shell(t, unpacked, `find . -path ./share/my_robot -prune -o \( -name '*_test.go' -o -name testdata -o -name tests -o -name __pycache__ \) -print`))
		assert.Equal(t, "5.0\n", shell(t, unpacked, `PYTHONPATH=lib/python3/dist-packages:share/bt_executor/examples/python \
			python3 -B -c 'from my_leaves import *; print(Nearest(Pose(0, 0), [Pose(9, 0), Pose(3, 4)]).distance)'`))
	})
	for prefix, stock := range map[string]string{cloned: "share/bt_executor/bin/bt_executor", unpacked: "bin/bt_executor"} {
		own := filepath.Join(prefix, "share/my_robot")
		inGo := goSample(filepath.Join(own, "my_robot"), own)
		inPython := pythonSample(filepath.Join(prefix, stock), filepath.Join(prefix, "share/bt_executor"))
		for language, s := range map[string]sample{"go": inGo, "python": inPython} {
			t.Run(filepath.Base(prefix)+"/"+language, func(t *testing.T) {
				w := newWorld(t)
				w.checkOffline(s)
				robot := w.robot("/", "--world", "office")
				executor := w.runSample(s)
				chargesAfterAnEmergency(robot, executor, s)
				assert.Zero(t, executor.exitCode())
			})
		}
	}
}

func (w *world) runSample(s sample) *process {
	args := []string{"--ros-args", "-p", "tree:=" + s.tree(), "-p", "until:=done"}
	if s.nodes != "" {
		args = append(args, "-p", "nodes:=["+s.nodes+"]")
	}
	return start(w.t, w.command(s.program, args...))
}

// checkOffline runs the subcommands that need no robot.
func (w *world) checkOffline(s sample) {
	says := func(args ...string) string {
		if s.nodes != "" && args[0] != "test" {
			args = append(args, "--nodes", s.nodes)
		}
		p := start(w.t, w.command(s.program, args...))
		assert.Zero(w.t, p.exitCode(), args)
		return p.output()
	}
	assert.Contains(w.t, says("validate", s.tree()), "0 errors, 0 warnings")
	assert.Contains(w.t, says("test", filepath.Join(s.dir, "scenarios.yaml")), "3 passed")
	list, palette := says("nodes"), says("nodes", "--palette")
	for name, kind := range map[string]string{"Nearest": "Action", "CanReach": "Condition", "SetBase": "Action", "Approach": "Action"} {
		assert.Contains(w.t, list, "\n  "+name+" ")
		assert.Contains(w.t, palette, fmt.Sprintf("<%s ID=%q", kind, name))
	}
}

// chargesAfterAnEmergency follows charge.xml in the office, and stops it once on the way.
func chargesAfterAnEmergency(robot *robot, executor *process, s sample) {
	robot.await(driving(1))
	robot.do("emergency on")
	robot.await(stopped(1))
	executor.awaitOutput("Approach halted: CheckEmergency")
	if s.nodes != "" {
		executor.awaitOutput("beacon off")
	}
	robot.do("emergency off")
	robot.await(simrobot.Counts{Accepted: 2, Cancelled: 1, Succeeded: 1})
	robot.awaitOutput("succeeded: at (1.00, -0.80)")
}

func TestAKillLeavesNoPythonAndNoGoal(t *testing.T) {
	w := newWorld(t)
	w.write("charge.xml", "<Drive/>")
	w.write("leaves.py", `import os, subprocess, time
from bt_leaves import Action, leaf
@leaf
def Drive(navigate=Action("navigate_to_pose", "nav2_msgs/action/NavigateToPose")):
    print("pids", os.getpid(), subprocess.Popen(["sleep", "600"]).pid, "end")
    try:
        navigate(pose="1;0;0")
    finally:
        time.sleep(600)
`)
	robot, executor := w.robot("/", "--world", "office", "--speed", "0.01"), w.runSample(sample{binary, w.dir, "leaves.py"})
	robot.await(driving(1))
	executor.awaitOutput(" end")
	pids := regexp.MustCompile(`pids (\d+) (\d+) end`).FindStringSubmatch(executor.output())[1:]
	runs := func(pid string) bool { // A zombie has no command line.
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		return len(line) > 0
	}
	require.True(t, runs(pids[0]) && runs(pids[1]))

	executor.signal(syscall.SIGKILL)
	robot.await(stopped(1)) // by the guardian
	until(t, "Python and its child to end", func() bool { return !slices.ContainsFunc(pids, runs) })
}
