package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
)

// paced is a pipeline whose first child counts runs of 20 ms under a decorator.
func paced(name, ports string) string {
	return `<PipelineSequence><` + name + ` ` + ports + `><Sequence>` + count + `<Sleep msec="20"/></Sequence></` + name + `>` + forever + `</PipelineSequence>`
}

func TestEveryPacerRunsAtOnceForANewNavigation(t *testing.T) {
	for name, ports := range map[string]string{"DistanceController": `robot_base_frame="map"`, "SpeedController": `max_rate="0.1"`, "GoalUpdatedController": ""} {
		r := newRobot(t)
		r.Start(paced(name, ports))
		r.Run(time.Second)
		r.ran(1, name)
		r.outdate()
		r.ran(2, name)
		r.outdate()
		r.Run(30 * time.Millisecond)
		r.ran(3, name)
		r.Run(time.Second)
		r.ran(3, name)
		r.Set("goal", poseAt(1))
		assert.Equal(t, name != "DistanceController", r.Get("runs") == int64(4), name)
	}
}

func TestDistanceController(t *testing.T) {
	r := newRobot(t)
	r.Load(paced("DistanceController", `distance="2"`))
	r.Expect(bt.Failure, "DistanceController failed (the robot's pose is not known")
	r.standAt(5, 0)
	r.Tick()
	for _, step := range [][2]float64{{5, 1}, {6.9, 1}, {7.1, 2}, {9, 2}, {5, 3}} {
		r.standAt(step[0], 0)
		r.Run(150 * time.Millisecond)
		r.ran(int(step[1]), step)
	}
}

func TestSpeedControllerGoesByTheMeanSpeed(t *testing.T) {
	for _, c := range []struct{ a, b, period float64 }{{0, 0, 2}, {0.5, 0.5, 0.8}, {-3, -3, 0.5}, {1, -1, 2}} {
		r := newRobot(t)
		r.Start(paced("SpeedController", `min_rate="0.5" max_rate="2" min_speed="0.25" max_speed="0.75"`))
		for range 6 {
			r.drive(c.a, 50*time.Millisecond)
			r.drive(c.b, 50*time.Millisecond)
		}
		r.ran(2, "the first period is the shortest")
		r.Run(time.Duration(c.period*float64(time.Second)) - 200*time.Millisecond)
		r.ran(2, c)
		r.Run(150 * time.Millisecond)
		r.ran(3, c)
	}
}

func TestTimers(t *testing.T) {
	for _, timer := range []string{`<TimeExpired seconds="2"/>`, `<PathExpiringTimer seconds="2" path="{other}"/>`} {
		r := newRobot(t)
		r.Start(`<Sequence><Sleep msec="5000"/><ReactiveSequence><ForceSuccess><Sequence>` + timer + count + `</Sequence></ForceSuccess>` + forever + `</ReactiveSequence></Sequence>`)
		r.Run(6900 * time.Millisecond)
		r.ran(0, timer)
		r.Run(2200 * time.Millisecond)
		r.ran(2, timer)
	}
}

func TestAnotherPathRestartsItsTimer(t *testing.T) {
	r := newRobot(t)
	r.Set("path", pathAlong(1))
	r.Load(`<Sequence><PathExpiringTimer seconds="2" path="{path}"/>` + count + `</Sequence>`)
	for _, x := range []float64{2, 2} {
		r.Run(1500 * time.Millisecond)
		r.Set("path", pathAlong(x))
	}
	r.Expect(bt.Failure, "its period of 2s is not over")
	r.ran(0)
	r.Run(600 * time.Millisecond)
	r.ran(1)
}

func TestSingleTrigger(t *testing.T) {
	r := newRobot(t)
	r.Load(paced("SingleTrigger", ""))
	r.Run(time.Second)
	r.Expect(bt.Running, "")
	r.Tick()
	r.Expect(bt.Failure, "SingleTrigger has already run its child")
	r.ran(1)
	r.Tick()
	r.ran(2)
}
