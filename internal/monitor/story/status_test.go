package story_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
)

func TestNow(t *testing.T) {
	change := func(uid int, to, reason string) *story.Entry {
		return &story.Entry{Kind: story.KindChange, UID: uid, Change: &story.Change{To: to, Reason: reason}}
	}
	goal := func(step ledger.EventKind) *story.Entry {
		return &story.Entry{Kind: story.KindGoal, Goal: &story.Goal{ID: "0123456789", Step: step, Owner: "Drive", Action: "/go"}}
	}
	state := func(state, why string) *story.Entry { return story.StateEntry(time.Time{}, story.Info, state, why) }
	sample := func(s story.Sample) *story.Entry { return &story.Entry{Kind: story.KindSample, Sample: &s} }
	const moving = "error The robot may still be moving: goal 01234567 of Drive on /go is no longer wanted, and not known to have ended"
	type entries = []*story.Entry

	var s story.Summary
	for _, step := range []struct {
		entries entries
		want    []string
	}{
		{nil, []string{"No tree is loaded"}},
		{entries{
			{Kind: story.KindTree, Tree: &story.Tree{ID: "Main", Nodes: []story.Node{{Name: "Root"}, {Parent: 1, Name: "Drive"}}}},
			state("running", ""), change(2, "RUNNING", "3 m to go"), change(1, "RUNNING", ""), goal(ledger.Sent),
		}, []string{"Drive is running: 3 m to go"}},
		{entries{state("unresponsive", "silence")}, []string{"warn The robot may yet move: goal 01234567 of Drive on /go is no longer wanted, but its server may yet accept it", "error The executor is unresponsive: silence"}},
		{entries{goal(ledger.Accepted), sample(story.Sample{Reasons: map[int]string{2: "2 m to go"}})}, []string{"Drive is running: 2 m to go"}},
		{entries{change(2, "IDLE", ""), change(1, "SUCCESS", "an obstacle")}, []string{moving, "The tree succeeded: an obstacle"}},
		{entries{goal(ledger.CancelAsked), change(2, "RUNNING", "waiting"), change(1, "RUNNING", "")}, []string{moving, "Drive is running: waiting"}},
		{entries{goal(ledger.Ended), change(2, "IDLE", ""), change(1, "SUCCESS", "an obstacle"), sample(story.Sample{
			Reasons:  map[int]string{1: "an emergency"},
			Inputs:   []story.Input{{Topic: "/good"}, {Topic: "/scan", Problem: "stale"}},
			Problems: []story.Problem{{Name: "server /go", Text: "missing"}},
		})}, []string{"Nothing is running. The tree succeeded: an emergency", "warn server /go: missing", "warn input /scan: stale"}},
		{entries{sample(story.Sample{}), state("paused", "asked: twice")}, []string{"The executor is paused: asked: twice"}},
		{entries{change(1, "IDLE", "oops"), state("faulted", "oops"), sample(story.Sample{Problems: []story.Problem{{Name: "tree", Text: "oops"}}})}, []string{"error The executor is faulted: oops"}},
		{entries{state("finalized", "a signal"), {Kind: story.KindTree}}, []string{"The executor has shut down: a signal"}},
	} {
		for _, e := range step.entries {
			s.Add(e)
		}
		var now []string
		for _, sentence := range s.Status().Now(3) {
			now = append(now, strings.TrimSpace(string(sentence.Level)+" "+sentence.Text))
		}
		assert.Equal(t, step.want, now)
	}
}

func TestNowCountsWhatItLeavesOut(t *testing.T) {
	status := story.Status{Running: []story.Activity{{Name: "A"}, {Name: "B"}, {Name: "C"}, {Name: "D"}}}
	assert.Equal(t, []story.Sentence{{Text: "A is running"}, {Text: "B is running"}, {Text: "and 2 more"}}, status.Now(3))
}

func TestAnIdleExecutorSaysWhyOnce(t *testing.T) {
	failed := story.Status{State: story.Idle, StateReason: "navigation failed: Plan failed", Tree: "T", Result: "FAILURE", Reason: "Plan failed"}
	assert.Equal(t, []story.Sentence{{Text: "The executor is idle: navigation failed: Plan failed"}}, failed.Now(3))
	fresh := story.Status{State: story.Idle, Tree: "T", Result: "IDLE"}
	assert.Equal(t, []story.Sentence{{Text: "The executor is idle"}}, fresh.Now(3))
}
