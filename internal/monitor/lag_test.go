package monitor_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/story"
)

// hurried is a virtual loop on which every step of a job uses up its slice.
type hurried struct {
	*loop.Virtual
	spent time.Duration
}

func (h *hurried) Now() time.Time {
	h.spent += time.Millisecond
	return h.Virtual.Now().Add(h.spent)
}

func TestAStoryThatLagsIsTheSameStory(t *testing.T) {
	play := func(r *rig) {
		r.load(`<Sequence>` + strings.Repeat(`<Check/>`, 100) + `</Sequence>`)
		r.load(mission)
		r.tick(r.event(ledger.Sent, 1, ""))
		// A graft gives the running leaf another UID.
		place := r.tree.Nodes()[navigateUID-2]
		r.tree.Attach(must(place.NewGraft(r.tree.Nodes()[1].Element())))
		r.SetTree(r.tree)
		r.Faulted("it is over")
		r.State("running", "an order came")
		r.answers["CheckEmergency"] = answer{bt.Success, "it is set"}
		r.tick(r.event(ledger.CancelAsked, 1, ""))
		r.load(`<Do/>`)
		r.tick(r.event(ledger.Ended, 1, "canceled"))
	}
	told := func(r *rig) (entries []story.Entry) {
		require.NoError(t, r.Close())
		for _, e := range r.entries {
			e.Time, e.Uptime, e.Goal = time.Time{}, 0, nil
			e.Text, _, _ = strings.Cut(e.Text, "; goal ended")
			entries = append(entries, e)
		}
		return entries
	}
	prompt, lagging := newRig(t, loop.NewVirtual(), nil, monitor.Options{}), newRig(t, &hurried{Virtual: loop.NewVirtual()}, nil, monitor.Options{})
	play(prompt)
	play(lagging)
	assert.Empty(t, lagging.entries, "the loop has had no turn")
	assert.Equal(t, told(prompt), told(lagging))
	assert.True(t, slices.ContainsFunc(lagging.entries, func(e story.Entry) bool { return e.Kind == story.KindGoal && e.UID == navigateUID+2 }))
}

func TestAStoryLagsOnlySoFar(t *testing.T) {
	told := 0
	r := newRig(t, &hurried{Virtual: loop.NewVirtual()}, nil, monitor.Options{OnEntry: func(story.Entry) { told++ }})
	r.load(`<Sequence>` + strings.Repeat(`<ForceSuccess><Flip/></ForceSuccess>`, 1000) + `</Sequence>`)
	for range 70 {
		r.tick()
	}
	assert.Greater(t, told, 70_000-1<<16)
	assert.Less(t, told, 10_000)
	assert.Zero(t, r.Dropped())
}
