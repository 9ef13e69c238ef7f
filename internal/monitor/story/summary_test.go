package story_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
)

func TestARecapKeepsThePresentHoweverOld(t *testing.T) {
	change := func(uid int, to string) *story.Entry {
		return &story.Entry{Kind: story.KindChange, UID: uid, Change: &story.Change{From: "IDLE", To: to}}
	}
	goal := func(id string, step ledger.EventKind) *story.Entry {
		return &story.Entry{Kind: story.KindGoal, Goal: &story.Goal{ID: id, Step: step}}
	}
	sample := func(values ...story.Value) *story.Entry {
		return &story.Entry{Kind: story.KindSample, Sample: &story.Sample{Values: values}}
	}
	present := []*story.Entry{
		{Kind: story.KindTree, Tree: &story.Tree{Nodes: []story.Node{{}, {Parent: 1}}}},
		{Kind: story.KindState, State: "running"},
		{Kind: story.KindNote, Stop: true},
		change(2, "RUNNING"), goal("open", ledger.Sent), change(1, "RUNNING"),
	}
	kept := story.Value{Key: "kept", Type: "int", Text: "1"}

	var s story.Summary
	for _, e := range present {
		s.Add(e)
		if e.Kind == story.KindState {
			s.Add(change(1, "FAILURE"))
			s.Add(sample(kept, story.Value{Key: "unset", Type: "int"}))
		}
	}
	s.Add(sample(story.Value{Key: "unset"}))
	for i := range 5000 {
		s.Add(goal(strconv.Itoa(i), ledger.Sent))
		s.Add(goal(strconv.Itoa(i), ledger.Ended))
	}

	recap := s.Recap(0)
	entries := recap.Recap.Entries
	require.Len(t, entries, len(present)+200+1)
	assert.Equal(t, present, entries[:len(present)])
	assert.Equal(t, []story.Value{kept}, entries[len(entries)-1].Sample.Values)

	var again story.Summary
	again.Add(recap)
	assert.Equal(t, recap, again.Recap(0), "a recap stands for the story")
}

func TestARecapHoldsOnlyTheLatestTree(t *testing.T) {
	var s story.Summary
	first := &story.Entry{Kind: story.KindTree, Level: story.Info, Text: "first", Tree: &story.Tree{}}
	second := &story.Entry{Kind: story.KindTree, Level: story.Info, Text: "second", Tree: &story.Tree{}}
	s.Add(first)
	s.Add(second)
	assert.Equal(t, []*story.Entry{{Kind: story.KindTree, Level: story.Info, Text: "first"}, second}, s.Recap(0).Recap.Entries)
	assert.NotNil(t, first.Tree, "an entry that was told is shared")
}

func TestUpdatesCrowdNothingOutOfARecap(t *testing.T) {
	var s story.Summary
	warning := &story.Entry{Kind: story.KindNote, Level: story.Warn}
	s.Add(warning)
	for i := range 500 {
		s.Add(&story.Entry{Kind: story.KindGoal, Goal: &story.Goal{ID: strconv.Itoa(i), Step: ledger.Sent}})
		s.Add(&story.Entry{Kind: story.KindGoal, Goal: &story.Goal{ID: strconv.Itoa(i), Step: ledger.Ended, Detail: ledger.Superseded}})
	}
	assert.Equal(t, []*story.Entry{warning}, s.Recap(0).Recap.Entries)
}
