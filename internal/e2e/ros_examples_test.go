//go:build cgo && integration

package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

func TestROSExampleInGo(t *testing.T) {
	source, err := filepath.Abs(checkout)
	require.NoError(t, err)
	// What colcon would install, but under a name that is not the package's.
	top := t.TempDir()
	prefix, dir := filepath.Join(top, "install"), filepath.Join(top, "my src/my_robot")
	s := goSample(filepath.Join(prefix, "lib/my_robot/pilot"), dir)
	said := shell(t, top, `mkdir -p "my src" install/share/ament_index/resource_index/packages
		touch install/share/ament_index/resource_index/packages/my_robot
		cd "my src"
		ln -s "$1" bt_executor
		`+copyGoExample+`../bt_executor/rclgo/build "$2"
		! grep rclgo go.mod go.sum && "$2" version`, source, s.program)
	assert.Regexp(t, `bt_executor \d+\.\d+\.\d+\ntransport: rclgo\n$`, said)

	asInstalled(t, func(t *testing.T, h *rosWorld) {
		h.env = append(h.env, "AMENT_PREFIX_PATH="+prefix+":"+os.Getenv("AMENT_PREFIX_PATH"))
		h.launchSample(s, "package:=my_robot", "executable:=pilot")
	})
}

func TestROSExampleInPython(t *testing.T) {
	asInstalled(t, func(_ *testing.T, h *rosWorld) {
		s := pythonSample(h.program, filepath.Join(installed("bt_executor"), "share/bt_executor"))
		h.launchSample(s, "nodes:="+s.nodes)
	})
}

func (h *rosWorld) launchSample(s sample, args ...string) {
	h.checkOffline(s)
	robot := h.robot("/", "--world", "office")
	launch := h.launch(append([]string{"bt_executor", "bt_executor.launch.py", "tree:=" + s.tree(), "until:=done"}, args...)...)
	chargesAfterAnEmergency(robot, launch, s)
	assert.Zero(h.t, launch.exitCode())
	assert.Regexp(h.t, cleanExit, launch.output())
}

// Its node reads the battery by itself, and messages pass as their classes in a port, a goal and a result.
const leavesOnRclpy = `import rclpy
from bt_leaves import Action, leaf
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState

rclpy.init()
node = rclpy.create_node("my_leaves")

@leaf
def ReadBattery() -> BatteryState:
    heard = rclpy.Future()
    subscription = node.create_subscription(BatteryState, "battery_state", heard.set_result, 1)
    rclpy.spin_until_future_complete(node, heard)
    node.destroy_subscription(subscription)
    return heard.result()

@leaf
def Advance(odom: Odometry, battery: BatteryState, go=Action("navigate_to_pose", "nav2_msgs/action/NavigateToPose")) -> None:
    assert type(odom) is Odometry and type(battery) is BatteryState
    goal = NavigateToPose.Goal()
    goal.pose.header.frame_id, goal.pose.pose = "map", odom.pose.pose
    goal.pose.pose.position.x += battery.percentage
    go(goal)
`

func TestROSPythonLeavesOnRclpy(t *testing.T) {
	asInstalled(t, func(t *testing.T, h *rosWorld) {
		h.write("on rclpy.py", leavesOnRclpy)
		h.write("rest.yaml", "version: 1\nnodes:\n  Locate:\n    extends: RosSubscribe\n    set: {topic: odom, type: nav_msgs/Odometry}\n    ports: {odom: message}\n")
		h.write("tree.xml", `<Sequence><ReadBattery result="{battery}"/><Locate odom="{odom}"/><Advance odom="{odom}" battery="{battery}"/><Sleep msec="600000"/></Sequence>`)
		h.env = append(h.env, "HOME="+h.dir)
		for _, nodes := range []string{"[~/on rclpy.py, 'rest.yaml']", "rest.yaml,~/on rclpy.py"} {
			launch := h.launch("bt_executor", "sim.launch.py", "namespace:=/", "tree:=tree.xml", "nodes:="+nodes)
			launch.awaitOutput("succeeded: at (1.00, 0.00)")
			endsCleanly(launch)
		}
		assert.Contains(t, shell(t, h.dir, `python3 -B -c 'import bt_leaves; print(bt_leaves.__file__)'`), installed("bt_executor"))
	})
}

const leafThatTours = `from bt_leaves import Action, Pose, leaf
@leaf
async def Tour(stops: list[Pose], go=Action("navigate_to_pose", "nav2_msgs/action/NavigateToPose", retry_rejected=60)) -> None:
    try:
        for stop in stops:
            await go(pose=stop)
    finally:
        print("the tour is over")
`

func TestROSPythonLeafThroughTheDoor(t *testing.T) {
	dir := t.TempDir()
	leaves, tree := filepath.Join(dir, "tour.py"), filepath.Join(dir, "tour.xml")
	require.NoError(t, os.WriteFile(leaves, []byte(leafThatTours), 0o600))
	require.NoError(t, os.WriteFile(tree, []byte(`<ReactiveFallback>
		<Sequence><CheckEmergency/><ExecuteEmergencyProtocol/></Sequence><CheckObstacle/>
		<Sequence><Tour stops="2;0.8;0|5.5;1.5;0"/><Sleep msec="600000"/></Sequence></ReactiveFallback>`), 0o600))
	inOffice(t, simrobot.Office(), stockTolerance, []string{"tree:=" + tree, "nodes:=" + leaves}, func(t *testing.T, o *office) {
		button := o.base.advertise("emergency_stop", "std_msgs/msg/Bool", ros.Latched)
		press := func(is bool) { o.base.loop.Do(func() { o.base.write(button, rosmsg.Message{"data": is}) }) }
		require.Eventually(t, func() bool { return o.base.now().X > 0.5 }, 6*patience, 50*time.Millisecond, "it leaves the charger at the wall")
		press(true)
		o.launch.awaitOutput("the tour is over")
		o.awaitStill(time.Second)
		assert.Less(t, o.base.now().X, 1.5)
		press(false)
		o.arrives(2, simrobot.Pose{X: 5.5, Y: 1.5})
	})
}
