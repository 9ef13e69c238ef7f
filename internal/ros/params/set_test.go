package params_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros/params"
)

func newSet() *params.Set {
	return params.New(
		params.Decl{Name: "tick_rate", Default: 10.0, Description: "Ticks a second.", Range: &params.Range{Min: 0.1, Max: 1000}},
		params.Decl{Name: "port", Default: 0, Range: &params.Range{Max: 65535}, ReadOnly: true},
		params.Decl{Name: "until", Default: "stopped", Choices: []string{"stopped", "done"}},
		params.Decl{Name: "autostart", Default: true},
		params.Decl{Name: "limits.speed", Default: []float64{1}},
		params.Decl{Name: "blackboard", Family: true},
	)
}

func TestOverridesNeedNoNode(t *testing.T) {
	s := newSet()
	warnings, err := s.Apply([]params.Override{
		{Name: "tick_rate", Value: int64(20)},
		{Name: "port", Value: int64(8080)},
		{Name: "limits.speed", Value: []int64{1, 2}},
		{Name: "blackboard.goal.x", Value: 1.5},
		{Name: "blackboard.base", Value: "0;0;0"},
		{Name: "robot_radius", Value: 1.0, Origin: "a.yaml:6"},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{`a.yaml:6: ignored: there is no parameter "robot_radius"`}, warnings)
	warnings, err = s.Apply([]params.Override{{Name: "parts", Value: 1.0}})
	assert.NoError(t, err, "another node's parameter")
	assert.Contains(t, warnings[0], `did you mean "port"?`)
	for name, meant := range map[string]string{"tickrate": "tick_rate", "blakboard.goal": "blackboard.goal", "blackboard": "blackboard.<key>"} {
		_, err := s.Apply([]params.Override{{Name: name, Value: 1.0, Origin: "a.yaml:3"}})
		assert.EqualError(t, err, `a.yaml:3: there is no parameter "`+name+`"; did you mean "`+meant+`"?`)
	}
	assert.Equal(t, 20.0, s.Float("tick_rate"))
	assert.Equal(t, int64(8080), s.Int("port"))
	assert.Equal(t, "stopped", s.Text("until"))
	assert.True(t, s.Bool("autostart"))
	assert.Equal(t, []float64{1, 2}, s.Get("limits.speed"))
	assert.Equal(t, []string{"base", "goal.x"}, s.Keys("blackboard"))
	assert.Equal(t, params.Integer, s.Decls()[1].Type())
}

func TestEveryBadOverrideIsReportedWithItsOrigin(t *testing.T) {
	_, err := newSet().Apply([]params.Override{
		{Name: "tick_rate", Value: "fast", Origin: "a.yaml:3"},
		{Name: "port", Value: int64(70000), Origin: "-p port"},
	})
	assert.EqualError(t, err, `a.yaml:3: tick_rate must be of type double, not the string "fast"
-p port: port must be from 0 to 65535, not the integer 70000`)
}

func TestRefusalsGiveAReasonAndChangeNothing(t *testing.T) {
	for _, c := range []struct {
		name   string
		value  any
		reason string
	}{
		{"tick_rate", 0, "must be from 0.1 to 1000, not the integer 0"},
		{"tick_rate", math.NaN(), "must be from 0.1 to 1000"},
		{"tick_rate", nil, "cannot be deleted"},
		{"port", 1, "port is read-only"},
		{"until", "never", `must be one of stopped, done, not the string "never"`},
		{"until", true, "put it in quotes"},
		{"autostart", 1, "must be of type bool"},
		{"limits.speed", []string{"a"}, "must be of type double array"},
		{"blackboard.x", nil, "is not set"},
		{"blackboard.x", float32(1), "cannot hold"},
		{"blackboard.", 1, "no parameter"},
	} {
		s := newSet()
		before := s.Get(c.name)
		assert.ErrorContains(t, s.Put(c.name, c.value), c.reason)
		assert.Equal(t, before, s.Get(c.name))
	}
}

func TestWhatADumpHoldsCanBeSetAgain(t *testing.T) {
	s := newSet()
	assert.NoError(t, s.Put("port", 0))
	assert.NoError(t, s.Put("limits.speed", []bool{}), "an empty array has no type in YAML")
	assert.Equal(t, []float64{}, s.Get("limits.speed"))
}

func TestHooks(t *testing.T) {
	s := newSet()
	var heard []any
	s.Hook("blackboard", params.Hook{
		Check: func(_ string, value any) error {
			if value == "bad" {
				return errors.New("not a pose")
			}
			return nil
		},
		Changed: func(name string, _ any) { heard = append(heard, s.Get(name)) },
	})
	assert.NoError(t, s.Put("blackboard.goal", 1))
	assert.EqualError(t, s.Put("blackboard.goal", "bad"), "blackboard.goal: not a pose")
	assert.NoError(t, s.Put("blackboard.goal", "good"))
	assert.NoError(t, s.Put("blackboard.goal", nil))
	assert.Equal(t, []any{int64(1), "good", nil}, heard)
}

func TestFamiliesAreBounded(t *testing.T) {
	s := params.New(params.Decl{Name: "b", Family: true})
	for i := range 10_000 {
		require.NoError(t, s.Put(fmt.Sprint("b.", i), i))
	}
	assert.ErrorContains(t, s.Put("b.more", 1), "at most 10000")
	assert.NoError(t, s.Put("b.1", 2))
}

func TestFaultyDeclarationsPanic(t *testing.T) {
	assert.Panics(t, func() { params.New(params.Decl{Name: "a"}) })
	assert.Panics(t, func() { params.New(params.Decl{Name: "a", Default: 5, Range: &params.Range{Max: 1}}) })
	assert.Panics(t, func() { params.New(params.Decl{Name: "a", Default: 1}, params.Decl{Name: "a", Default: 1}) })
	assert.Panics(t, func() { newSet().Hook("absent", params.Hook{}) })
}
