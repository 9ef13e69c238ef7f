package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bt_executor/config"
	"bt_executor/internal/executor"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/verify"
)

// bigMission is the shipped guards over a round of stations, each with retries, a timeout, a door that may be shut, and a photo that may be skipped.
func bigMission(stations int) string {
	var round strings.Builder
	for i := range stations {
		fmt.Fprintf(&round, `<Sequence name="station %d">
			<Fallback>
				<RosCondition topic="door_%[1]d" type="std_msgs/msg/Bool" expression="data"/>
				<Timeout msec="30000"><RosService service="open_%[1]d" type="std_srvs/srv/Trigger"/></Timeout>
			</Fallback>
			<RetryUntilSuccessful num_attempts="3"><NavigateToGoal goal="%[1]d;0;0"/></RetryUntilSuccessful>
			<ForceSuccess><Parallel><Spin/><RosService service="take_photo" type="std_srvs/srv/Trigger"/></Parallel></ForceSuccess>
			<Sleep msec="500"/>
		</Sequence>`, i)
	}
	return strings.Replace(string(config.Mission), `<NavigateToGoal goal="{goal}" resend="if_new" wait_for_goal="true"/>`,
		"<SequenceWithMemory>"+round.String()+"</SequenceWithMemory>", 1)
}

// underGuard puts the main tree of a file under the emergency stop.
func underGuard(tree string) string {
	start := strings.Index(tree, "<BehaviorTree")
	start += strings.Index(tree[start:], ">") + 1
	return tree[:start] + "<ReactiveFallback><CheckEmergency/>" + strings.Replace(tree[start:], "</BehaviorTree>", "</ReactiveFallback></BehaviorTree>", 1)
}

// BenchmarkVerify also takes each tree in the folders of NAV2_TREES.
func BenchmarkVerify(b *testing.B) {
	registry, err := executor.Registry(rosmsg.Embedded(), nil)
	require.NoError(b, err)
	run := func(name, tree string, least int) {
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "tree.xml")
			require.NoError(b, os.WriteFile(path, []byte(tree), 0o644))
			var result *verify.Result
			for b.Loop() {
				result, err = verify.Run(path, verify.Options{Registry: registry})
				require.NoError(b, err)
			}
			require.Empty(b, result.Limit)
			require.Empty(b, result.Properties[verify.Stops].Violations)
			require.GreaterOrEqual(b, len(result.Tree.OwnNodes()), least)
			b.ReportMetric(float64(result.States), "states")
		})
	}
	run("mission", string(config.Mission), 0)
	run("300-nodes", bigMission(24), 300)
	run("navigator", underGuard(string(config.Navigator)), 0)
	for _, dir := range filepath.SplitList(os.Getenv("NAV2_TREES")) {
		paths, err := filepath.Glob(filepath.Join(dir, "*.xml"))
		require.NoError(b, err)
		for _, path := range paths {
			tree, err := os.ReadFile(path)
			require.NoError(b, err)
			run(filepath.Base(path), underGuard(string(tree)), 0)
		}
	}
}
