package main

import (
	"testing"

	"bt_executor/app"
)

func TestScenarios(t *testing.T) {
	if app.Run([]string{"test", "scenarios.yaml"}, t.Output(), t.Output(), leaves...) != 0 {
		t.Fail()
	}
}

func TestAnEmergencyAlwaysStopsIt(t *testing.T) {
	if app.Run([]string{"verify", "charge.xml"}, t.Output(), t.Output(), leaves...) != 0 {
		t.Fail()
	}
}
