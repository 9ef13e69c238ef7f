package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// skipUnderRace is for a test whose name begins with TestVerify. It has one goroutine, and would take ten times as long.
func skipUnderRace(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("make test runs this without the race detector")
	}
}

// verifyFlags has what some shipped trees need, besides their own node files.
var verifyFlags = map[string]string{
	"config/navigator.xml":       "--unguarded", // as Nav2's are: whoever sends the goal stops the robot
	"examples/python/charge.xml": "../../examples/python/my_leaves.py",
	"examples/go/charge.xml":     "--allow-unknown", // its own tests verify it with its leaves
	// These are the scenarios' trees, some of whose leaves exist only as scripts.
	"config/scenarios/trees/depth.xml":      "--allow-unknown --emergency IsEmergency",
	"config/scenarios/trees/priorities.xml": "--allow-unknown --unguarded", // it only shows priorities, and no leaf of it is a robot's
}

// shippedTrees calls test with each, and the arguments that it needs.
func shippedTrees(t *testing.T, test func(t *testing.T, path string, args []string)) {
	found := 0
	for _, folder := range []string{"../../config", "../../examples"} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) != ".xml" || filepath.Base(path) == "package.xml" {
				return err
			}
			name := strings.TrimPrefix(path, "../../")
			args, nodes := strings.Fields(verifyFlags[name]), strings.TrimSuffix(path, ".xml")+".yaml"
			if _, err := os.Stat(nodes); err == nil {
				args = append(args, nodes)
			}
			found++
			t.Run(name, func(t *testing.T) { test(t, path, args) })
			return nil
		}))
	}
	require.Greater(t, found, len(verifyFlags))
}

func TestVerifyProvesEveryShippedTree(t *testing.T) {
	skipUnderRace(t)
	shippedTrees(t, func(t *testing.T, path string, args []string) {
		runs := [][]string{args}
		if filepath.Base(path) == "navigator.xml" {
			runs = append(runs, append([]string{"--main-tree", "ThroughPoses"}, args...))
		}
		for _, args := range runs {
			out, status := withoutROS(t, append([]string{"verify", path}, args...)...)
			assert.Zero(t, status, out)
			assert.NotContains(t, out, "can never run")
		}
	})
}

// guarded takes a tree apart at its first ReactiveFallback: what comes before, the emergency branch, the other branches, and the rest.
var guarded = regexp.MustCompile(`(?s)^(.*?)<ReactiveFallback>\s*(<Sequence name="Emergency">.*?</Sequence>|<IsEmergency/>)(.*?)</ReactiveFallback>(.*)$`)

// plants are made of those parts.
var plants = map[string]string{
	"two branches swapped":                 "$1<ReactiveFallback>$3$2</ReactiveFallback>$4",
	"Fallback for ReactiveFallback":        "$1<Fallback>$2$3</Fallback>$4",
	"a missing guard":                      "$1<ReactiveFallback>$3</ReactiveFallback>$4",
	"a guard under a sequence with memory": "$1<SequenceWithMemory><Inverter>$2</Inverter><ReactiveFallback>$3</ReactiveFallback></SequenceWithMemory>$4",
}

func TestVerifyCatchesPlantedFaults(t *testing.T) {
	skipUnderRace(t)
	planted := 0
	shippedTrees(t, func(t *testing.T, path string, args []string) {
		if strings.Contains(path, "scenarios") || filepath.Base(path) == "navigator.xml" {
			return
		}
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		original, folder := string(text), t.TempDir()
		require.Regexp(t, guarded, original)
		if filepath.Base(path) == "inspection.xml" {
			list, err := os.ReadFile(filepath.Join(filepath.Dir(path), "stations.csv"))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(folder, "stations.csv"), list, 0o600))
		}
		faulty := map[string]string{}
		for name, plant := range plants {
			faulty[name] = guarded.ReplaceAllString(original, plant)
		}
		if strings.Contains(original, "<CheckEmergency/>") {
			faulty["a missing condition"] = strings.Replace(original, "<CheckEmergency/>", "", 1)
		}
		for name, text := range faulty {
			flags := args
			if strings.Contains(path, "python") && name != "two branches swapped" { // Python is slow to start
				flags = []string{"--allow-unknown"}
			}
			planted++
			t.Run(name, func(t *testing.T) { assertCaught(t, folder, text, original, flags...) })
		}
	})
	assert.GreaterOrEqual(t, planted, 7*len(plants))
}

// assertCaught returns the report on a faulty tree. Its counterexample must fail on that, and pass on the mended one.
func assertCaught(t *testing.T, folder, faulty, mended string, args ...string) (report string) {
	t.Helper()
	tree, example := filepath.Join(folder, "tree.xml"), filepath.Join(t.TempDir(), "fault.yaml")
	require.NoError(t, os.WriteFile(tree, []byte(faulty), 0o600))
	report, status := withoutROS(t, append([]string{"verify", tree, "--counterexample", example}, args...)...)
	require.Equal(t, 1, status, report)
	written, err := os.ReadFile(example)
	require.NoError(t, err)

	out, status := withoutROS(t, "test", example)
	assert.Equal(t, 1, status, "%s%s", written, out)
	assert.NotRegexp(t, "(?m)^(ok|ERROR) ", out, string(written))

	require.NoError(t, os.WriteFile(tree, []byte(mended), 0o600))
	out, status = withoutROS(t, "test", example)
	assert.Zero(t, status, "%s%s%s", report, written, out)
	return strings.ReplaceAll(report, folder+"/", "")
}
