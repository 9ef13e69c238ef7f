package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"bt_executor/leaf"
)

type nearestPorts struct {
	To       leaf.Pose   `in:"to"`
	Among    []leaf.Pose `in:"among"`
	Pose     leaf.Pose   `out:"pose"`
	Distance float64     `out:"distance" doc:"Metres, in a straight line."`
}

func nearest(_ context.Context, p *nearestPorts) error {
	if len(p.Among) == 0 {
		return errors.New("there is nothing to pick from")
	}
	p.Pose = slices.MinFunc(p.Among, func(a, b leaf.Pose) int { return cmp.Compare(p.To.DistanceTo(a), p.To.DistanceTo(b)) })
	p.Distance = p.To.DistanceTo(p.Pose)
	return nil
}

type canReachPorts struct {
	Distance float64 `in:"distance"`
	Charge   float64 `in:"charge" doc:"From 0 to 1."`
	Range    float64 `in:"range" default:"100" doc:"Metres on a full battery."`
}

func canReach(_ context.Context, p *canReachPorts) (bool, error) {
	return p.Distance <= p.Charge*p.Range, nil
}

var ownParameters = leaf.Server{Name: "~/set_parameters_atomically", Type: "rcl_interfaces/srv/SetParametersAtomically"}

type setBasePorts struct {
	Pose leaf.Pose `in:"pose"`
}

func setBase(ctx context.Context, p *setBasePorts, call leaf.Call) error {
	const typeString = 4
	value := leaf.Message{"type": typeString, "string_value": fmt.Sprintf("%g;%g;%g", p.Pose.X, p.Pose.Y, p.Pose.Yaw)}
	response, err := call(ctx, leaf.Message{"parameters": []leaf.Message{{"name": "blackboard.base", "value": value}}})
	if err == nil && !response.Bool("result.successful") {
		return errors.New(response.Text("result.reason"))
	}
	return err
}

var navigator = leaf.Server{Name: "navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose"}

type approachPorts struct {
	Target leaf.Pose `in:"target"`
	Gap    float64   `in:"gap" default:"0.5" doc:"Metres to stop short."`
}

// A halt cancels the goal, and send then returns an error.
func approach(ctx context.Context, p *approachPorts, send leaf.Send) error {
	goal := p.Target
	goal.X -= p.Gap * math.Cos(goal.Yaw)
	goal.Y -= p.Gap * math.Sin(goal.Yaw)
	_, err := send(ctx, leaf.Message{"pose": goal})
	return err
}
