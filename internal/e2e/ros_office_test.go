//go:build cgo && integration

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

var controllers = map[string][2]string{
	"DWB": {"dwb_critics", "dwb_core::DWBLocalPlanner"},
	"RPP": {"nav2_regulated_pure_pursuit_controller", "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"},
}

// How many metres short of its goal the robot may stop. At the stock figure it would never come near the charger's wall.
const stockTolerance, dockingTolerance = "0.25", "0.06"

// office is the shipped mission and all of Nav2, launched together, with a robot on its charger.
type office struct {
	*nav2
	launch *process
	goals  *ros.TopicWriter
}

// patientParameters is Nav2's stock file, with a navigator that a busy machine does not upset.
func patientParameters(t testing.TB) string {
	stock, err := os.ReadFile(installed("nav2_bringup") + "/share/nav2_bringup/params/nav2_params.yaml")
	require.NoError(t, err)
	return strings.Replace(string(stock), "default_server_timeout: "+stockTimeout, "default_server_timeout: "+longTimeout, 1)
}

// inOffice leaves Nav2 its stock parameters, but for the controller, its tolerance, the robot's first pose and the navigator's timeout.
func inOffice(t *testing.T, floor simrobot.Floor, tolerance string, arguments []string, body func(*testing.T, *office)) {
	need(t, "nav2_bringup", "nav2_amcl")
	everyWay(t, func(t *testing.T, outer *rosWorld) {
		for name, controller := range controllers {
			t.Run(name, func(t *testing.T) {
				need(t, controller[0])
				h := &rosWorld{world: soleWorld(t), program: outer.program}
				h.env = outer.env
				h.shadowInstall()
				h.writeMap(simrobot.Floor{Walls: floor.Walls})
				h.write("nav2.yaml", strings.NewReplacer(
					controllers["DWB"][1], controller[1],
					"xy_goal_tolerance: "+stockTolerance, "xy_goal_tolerance: "+tolerance,
					"scan_topic: scan", fmt.Sprintf("scan_topic: scan\n    set_initial_pose: true\n    initial_pose: {yaw: %f}", floor.Base.Yaw),
				).Replace(patientParameters(t)))
				o := &office{nav2: h.observeNav2(floor)}
				o.goals = o.base.advertise("bt_executor/goal", "geometry_msgs/msg/PoseStamped", ros.Reliable)
				o.launch = h.bringUp(2, append([]string{"bt_executor", "nav2.launch.py", "map:=" + h.dir + "/map.yaml", "nav2_params_file:=nav2.yaml"}, arguments...)...)
				body(t, o)
				room := o.base.now().leastRoom
				t.Logf("navigations: %v; the robot came within %.2f m of something", o.outcomes(), room)
				assert.Positive(t, room)
				o.launch.ctrlC() // Nav2's container can hang as it exits
				until(t, "the executor's clean exit", func() bool { return cleanExit.MatchString(o.launch.output()) })
			})
		}
	})
}

func (h *rosWorld) writeMap(floor simrobot.Floor) {
	const resolution = 0.025
	b := floor.Bounds()
	width, height := int(math.Round((b.Right-b.Left)/resolution)), int(math.Round((b.Top-b.Bottom)/resolution))
	image := fmt.Appendf(nil, "P5 %d %d 255\n", width, height)
	for i := range width * height {
		centre := simrobot.Pose{X: b.Left + (float64(i%width)+0.5)*resolution, Y: b.Top - (float64(i/width)+0.5)*resolution}
		image = append(image, map[bool]byte{true: 254}[floor.Clearance(centre) > 0])
	}
	h.write("map.pgm", string(image))
	h.write("map.yaml", fmt.Sprintf("{image: map.pgm, resolution: %v, origin: [%v, %v, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.25}", resolution, b.Left, b.Bottom))
}

func (o *office) sendTo(p simrobot.Pose) {
	o.base.loop.Do(func() { o.base.write(o.goals, rosmsg.Message{"pose": onMap(p)["pose"]}) })
}

// arrives waits for the nth navigation to succeed, which must be at a place.
func (o *office) arrives(n int, p simrobot.Pose) {
	o.t.Helper()
	require.Eventually(o.t, func() bool { return o.outcomes()["succeeded"] >= n }, 6*patience, 50*time.Millisecond, "no arrival at %v", p)
	o.awaitStill(500 * time.Millisecond)
	require.Less(o.t, o.base.now().DistanceTo(p), 0.4)
}

var navigatorActive = regexp.MustCompile(`\[(\d+\.\d+)\] \[bt_navigator\]: Creating bond`)

func TestROSOfficeMission(t *testing.T) {
	floor := simrobot.Office()
	box := simrobot.Obstacle{X: 1.8, Y: 0.5, Radius: 0.25}
	floor.Obstacles = []simrobot.Obstacle{box}
	farRoom, aisle := simrobot.Pose{X: 5.5, Y: 1.5}, simrobot.Pose{X: 6, Y: -0.5}
	inOffice(t, floor, dockingTolerance, []string{"goal:=5.5;1.5;0", "base:=0;0;3.14", "blackboard.patience:=3.0"}, func(t *testing.T, o *office) {
		o.arrives(1, farRoom) // off the charger, round the box and through the door
		var active float64
		_, err := fmt.Sscan(navigatorActive.FindStringSubmatch(o.launch.output())[1], &active)
		require.NoError(t, err)
		t.Logf("the goal was accepted %.2f s after the navigator became active", float64(o.list(navigation)[0].Stamp)/1e9-active)

		o.base.loop.Do(func() { o.base.floor.Remove(box) })
		o.base.setCharge(0.1)
		o.arrives(2, floor.Base)
		assert.InDelta(t, 0.35, floor.Clearance(o.base.now().Pose), 0.12)
		t.Logf("it docked %.2f m from the wall", floor.Clearance(o.base.now().Pose))
		o.base.setCharging(true)
		o.base.setCharge(0.4)
		o.sendTo(aisle)
		time.Sleep(5 * time.Second)
		assert.Equal(t, map[string]int{"succeeded": 2}, o.outcomes(), "it stopped on the way, or left the charger")
		assert.Empty(t, o.list("/backup"))

		o.base.setCharging(false)
		o.base.setCharge(1)
		until(t, "a metre's drive", func() bool { return o.base.now().X > 1 })
		cancelled, stepped := o.outcomes()["canceled"], time.Now()
		o.base.setObstacle(0.45)
		until(t, "the cancel", func() bool { return o.outcomes()["canceled"] > cancelled })
		t.Logf("the goal ended %v after someone stepped in", millis(time.Since(stepped)))
		o.arrives(3, aisle)
		assert.NotEmpty(t, o.list("/backup"))

		before := len(o.launch.output())
		o.base.loop.Do(func() { o.base.state.mast = true })
		o.sendTo(simrobot.Pose{X: 7.3, Y: -0.5})
		o.arrives(4, simrobot.Pose{X: 7.3, Y: -0.5})
		assert.NotContains(t, o.launch.output()[before:], "CheckObstacle succeeded", "the mast is inside Nav2's footprint")
	})
}

// tour sends the robot to random places. Walls must not stop it, unless one of Nav2's recoveries backs it at one.
func tour(t *testing.T, floor simrobot.Floor) {
	if !long {
		t.Skip("NOT TESTED: a tour takes long; set BT_STRESS=1")
	}
	inOffice(t, floor, stockTolerance, nil, func(t *testing.T, o *office) {
		random, b := rand.New(rand.NewPCG(1, 1)), floor.Bounds()
		for n := 1; n <= 10; {
			p := simrobot.Pose{X: b.Left + (b.Right-b.Left)*random.Float64(), Y: b.Bottom + (b.Top-b.Bottom)*random.Float64(), Yaw: 2 * math.Pi * random.Float64()}
			if floor.Clearance(p) > 0.35 {
				o.sendTo(p)
				o.arrives(n, p)
				n++
			}
		}
		for _, stop := range regexp.MustCompile(`.*halted.*later`).FindAllString(o.launch.output(), -1) {
			t.Log(stop)
			assert.Contains(t, stop, "m behind")
		}
	})
}

func TestROSTourOfTheOffice(t *testing.T) { tour(t, simrobot.Office()) }

// Nine pillars stand as close as those of Nav2's demo world.
func TestROSTourOfPillars(t *testing.T) {
	floor := simrobot.Office()
	floor.Walls = []simrobot.Wall{
		{Left: -0.6, Bottom: -0.6, Right: -0.5, Top: 4.1}, {Left: 4, Bottom: -0.6, Right: 4.1, Top: 4.1},
		{Left: -0.6, Bottom: -0.6, Right: 4.1, Top: -0.5}, {Left: -0.6, Bottom: 4, Right: 4.1, Top: 4.1},
	}
	for i := range 9 {
		x, y := 0.5+1.1*float64(i%3), 0.5+1.1*float64(i/3)
		floor.Walls = append(floor.Walls, simrobot.Wall{Left: x, Bottom: y, Right: x + 0.3, Top: y + 0.3})
	}
	tour(t, floor)
}
