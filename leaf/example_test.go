package leaf_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"bt_executor/app"
	"bt_executor/leaf"
)

// play runs a scenario of testdata/examples.yaml, as `my_executor test` would, and prints its verdict.
func play(scenario string, leaves ...leaf.Leaf) {
	var out bytes.Buffer
	if app.Run([]string{"test", "testdata/examples.yaml", "--run", scenario}, &out, os.Stderr, leaves...) != 0 {
		fmt.Print(out.String())
	}
	verdict, _, _ := strings.Cut(out.String(), "\n")
	fmt.Println(verdict)
}

func ExampleAsync() {
	type nearestPorts struct {
		To      leaf.Pose   `in:"to" doc:"Where the robot is."`
		Among   []leaf.Pose `in:"among"`
		Nearest leaf.Pose   `out:"nearest"`
	}
	var nearest = leaf.Async("Nearest", func(_ context.Context, p *nearestPorts) error {
		if len(p.Among) == 0 {
			return errors.New("no charger is free")
		}
		p.Nearest = slices.MinFunc(p.Among, func(a, b leaf.Pose) int {
			return cmp.Compare(p.To.DistanceTo(a), p.To.DistanceTo(b))
		})
		return nil
	}).Doc("Picks the nearest of some poses.")

	play("the nearest charger", nearest)
	// Output: ok    testdata/examples.yaml: it drives to the nearest charger
}

func ExampleAction() {
	type turnPorts struct {
		Degrees float64 `in:"degrees"`
	}
	var spin = leaf.Server{Name: "spin", Type: "nav2_msgs/action/Spin"}
	var turn = leaf.Action("Turn", spin, func(ctx context.Context, p *turnPorts, send leaf.Send) error {
		_, err := send(ctx, leaf.Message{"target_yaw": math.Remainder(p.Degrees, 360) * math.Pi / 180})
		return err
	})

	play("the shorter way", turn)
	// Output: ok    testdata/examples.yaml: it turns the shorter way, until an emergency
}

func ExampleCondition() {
	type heatPorts struct {
		Celsius float64 `in:"celsius"`
		Limit   float64 `in:"limit" default:"80"`
	}
	var tooHot = leaf.Condition("TooHot", func(_ context.Context, p *heatPorts) (bool, error) {
		return p.Celsius > p.Limit, nil
	}).Guard()

	play("a hot motor", tooHot)
	// Output: ok    testdata/examples.yaml: a hot motor stops the robot
}

func ExampleService() {
	type lampPorts struct {
		Lux  float64 `in:"lux"`
		Said string  `out:"said"`
	}
	var lamp = leaf.Server{Name: "lamp", Type: "std_srvs/srv/SetBool"}
	var light = leaf.Service("LightIfDark", lamp, func(ctx context.Context, p *lampPorts, call leaf.Call) error {
		response, err := call(ctx, leaf.Message{"data": p.Lux < 50})
		p.Said = response.Text("message")
		return err
	})

	play("the lamp", light)
	// Output: ok    testdata/examples.yaml: it turns the lamp on in the dark
}
